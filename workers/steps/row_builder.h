// Turning one record into a row of a plan's stored values, or into its problems.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/plan/bounds.h"
#include "core/plan/file_traits.h"
#include "core/plan/key.h"
#include "core/rows/literals.h"
#include "formats/reading/sniffer.h"
#include "workers/steps/record_filter.h"

namespace upsert {

/// A cell that a file's path gives to each of its records.
struct ConstantCell {
  std::size_t column = 0;
  Cell::Kind kind = Cell::Kind::Null;
  std::string text;
  std::optional<std::size_t> own_field;  ///< A record that has this field does not get the cell.
};

/// Which of the plan's columns the fields of one file go to.
struct FieldRoutes {
  std::vector<FieldRoute> routes;
  bool is_json = false;  ///< The file's strings are JSON strings.
  std::vector<ConstantCell> constants;
  std::vector<TestedCell> tested;  ///< For each of the plan's tests.
};

class RowBuilder {
 public:
  /// `plan` must outlive the builder.
  explicit RowBuilder(const Plan& plan);

  /// Says how to read the records to come. `columns` has the plan's columns, and then one for each of its tests.
  void read_as(std::span<const ColumnReading> columns);

  enum class Result : std::uint8_t {
    Good,      ///< The match may still reject the record if one of its literals has a problem.
    BadValue,  ///< The key is valid, so the row can be a placeholder, which keeps a sync from deleting that key.
    BadKey,
    Skipped,     ///< The load does not take the record. It was not checked, and the row is not set.
    PassedOver,  ///< The same, but the row holds the record's group, which it brings into the scope.
    Asks,        ///< The record has raised `questions()`, and must be built again once they are answered.
  };

  /// Sets the kind, key, cells and literals of `row`, which are valid until the next call. Also sets `problems()`.
  Result build(const Record& record, const FieldRoutes& fields, Row& row);
  const std::vector<Problem>& problems() const { return problems_; }
  /// By their columns. They stand until the next `read_as`.
  std::map<std::size_t, Question> questions() const;

  /// Whether a key has had a time that a clock change repeats. Only a builder that sees all records can check those.
  bool has_repeated_hours() const { return !keys_in_repeated_hours_.empty(); }

  // These three describe the rows built so far.
  const PresenceTally& presence() const { return presence_; }
  bool has_literals() const { return has_literals_; }
  bool tells_null_from_empty() const { return tells_null_from_empty_; }
  /// The cells that were trimmed, in a load that has no match to count them.
  std::uint64_t trimmed() const { return trimmed_; }
  /// For each column, the cells of good rows that were rounded.
  const std::vector<std::uint64_t>& rounded() const { return rounded_; }

 private:
  bool convert_all(const Record& record, const FieldRoutes& fields, bool is_marker);
  Result build_group(const Record& record, const FieldRoutes& fields, Row& row);
  void start_record(const FieldRoutes& fields);
  void encode(Row& row);
  bool is_bare(const Record& record, const FieldRoutes& fields) const;
  bool is_unchanged(const Cell& cell, std::size_t column, const FieldRoutes& fields) const;
  bool refuse_placeholder(const Cell& cell, std::size_t column);
  bool marker_needs(const Cell& cell, std::size_t column) const;
  bool convert(const Cell& cell, std::size_t column, const FieldRoutes& fields);
  bool convert_constants(const Record& record, const FieldRoutes& fields);
  bool refuse_cell(const Cell& cell, std::size_t column, const Problem& problem, bool may_be_literal);
  void add_literal(const Cell& cell, std::size_t column);
  bool apply_column_rules(const Cell& cell, std::size_t column, const FieldRoutes& fields);
  void read_json_string(std::string_view text, std::size_t column);
  bool is_live(std::size_t column);
  bool is_in_scope(std::size_t column);
  bool is_own_time(std::size_t column) const { return plan_->has_own_times() && column == plan_->history->from; }
  bool has_problem(std::size_t column) const;
  void check_order(bool is_marker);
  bool check_bounds();
  RecordFilter::Result classify(const Record& record, const FieldRoutes& fields);
  void add_filters_problem();
  bool add_pending_problems();
  bool leave_id_to_table();
  Hint offer_base(std::size_t column) const;
  bool check_absent_key_fields();
  bool check_key();
  bool check_repeated_hour(std::span<const Value> key, std::int64_t instant);

  const Plan* plan_;
  bool assigns_keys_;
  bool keeps_literals_;
  bool filters_;
  RecordFilter filter_;
  std::vector<std::size_t> bounded_;  ///< The columns that have bounds.
  BoundsTest bounds_;
  std::vector<Converter> converters_;  ///< As the `columns` of `read_as`.
  std::vector<Value> constants_;
  std::vector<Value> json_constants_;  ///< The same, with NULL for the columns whose absence means that.
  bool has_null_markers_ = false;
  bool asks_ = false;
  std::vector<std::uint8_t> has_rules_;           ///< For each column, whether `apply_column_rules` has anything to do.
  std::vector<std::uint8_t> doubts_placeholder_;  ///< For each column, whether no option says what that text is.
  KeyEncoder keys_;
  ValueComparer comparer_;

  // The current record.
  std::vector<Value> values_;
  std::vector<Problem> problems_;
  /// The problems of the record's literals, with their columns.
  std::vector<std::pair<std::size_t, Problem>> pending_;
  std::optional<std::int64_t> repeated_instant_;
  std::vector<std::size_t> rounded_columns_;
  std::vector<Bytes> json_strings_;
  Bytes cells_;
  Bytes literals_;

  PresenceTally presence_;
  bool has_literals_ = false;
  bool tells_null_from_empty_ = false;
  std::uint64_t trimmed_ = 0;
  std::vector<std::uint64_t> rounded_;
  std::map<std::string, std::int64_t> keys_in_repeated_hours_;
};

}  // namespace upsert
