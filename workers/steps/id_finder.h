// Turning a column's natural keys into the ids of another table's rows, a batch at a time.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/values/conversion.h"
#include "workers/steps/key_index.h"
#include "workers/steps/lost_ids.h"
#include "workers/steps/server_forms.h"
#include "workers/steps/step_context.h"

namespace upsert {

/// Remembers the rows that it has read, as far as memory allows. If the other table fits, and the file has many rows,
/// that table is read once and whole. Otherwise each batch asks for the keys that are not yet known.
class IdFinder {
 public:
  /// Serves the plan's `column`, for `expected_rows` rows in all, and uses up to `memory` bytes. `database` and `plan`
  /// must outlive the finder, and so must `spool`. The `pending` keys and ids count as rows of the other table.
  IdFinder(Database& database, const Plan& plan, std::size_t column, IdSet lost, const Spool& spool, SpoolRuns pending,
           std::uint64_t expected_rows, std::size_t memory);

  std::size_t column() const { return column_; }

  /// `values` holds the batch's rows one after another.
  void ask(std::span<const Value> values, std::size_t row_size);

  struct Answer {
    std::uint32_t matches = 0;  ///< Rows whose ids are lost do not count.
    Value id;                   ///< That of the match, or if there is none, that of such a row.
  };

  /// The answer for a row of the batch, whose value must have content. Valid until the next batch.
  Answer answer(std::size_t row);

  /// Says that `natural_key` has no match, or several.
  Problem problem_with(const Value& natural_key, const Answer& answer) const;

 private:
  struct Matches {
    std::uint32_t matches = 0;
    bool is_counting = false;  ///< The rows that are being read may add to the matches.
  };

  bool prefers_look_up(std::uint64_t keys) const;
  void take_keys(std::span<const Value> values, std::size_t row_size);
  std::string_view key_of(const Value& compared);
  std::string_view key_of_row(std::size_t row) const;
  void look_up_missing();
  void scan();
  void remember(std::span<const Value> stored, bool only_if_wanted);
  void remember_pending(bool only_if_wanted);
  Value stored_form_of(const Value& id);

  Database* database_;
  const PlanColumn* target_;
  std::size_t column_;
  IdSet lost_;
  const Spool* spool_;
  SpoolRuns pending_;
  std::size_t memory_;
  ScanSpec source_;  ///< Reads the natural key and the id.
  std::unique_ptr<TableReader> reader_;
  std::vector<ServerForms> forms_;
  ValueComparer comparer_;
  Converter converter_;

  KeyIndex<Matches> known_;  ///< An entry's row holds the id.
  std::size_t known_bytes_ = 0;
  bool prefers_scan_;
  bool knows_all_ = false;

  // The current batch.
  std::vector<Value> sought_;
  std::vector<Value> compared_;  ///< The same, folded if the server folds them.
  Bytes keys_;
  std::vector<std::size_t> key_ends_;
  Bytes key_;
  Bytes cell_;
  std::string converted_id_;
};

}  // namespace upsert
