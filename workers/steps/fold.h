// What one key's records make of its row. They act one at a time, and only the net result is to be written. The fold
// knows no database, spool or count, so what it gives depends only on the row and the records.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/plan/file_traits.h"
#include "core/rows/row.h"
#include "workers/steps/version_order.h"

namespace upsert {

class Fold {
 public:
  /// The arguments must outlive the fold.
  Fold(const Plan& plan, const FileTraits& traits);

  /// What the table has for a key.
  enum class State : std::uint8_t {
    Missing,
    Live,
    Deleted,  ///< A row that a record brings back: one that is marked, or a version that may be reopened.
    Ended,    ///< A closed version. It knows the key's last version, but a record starts a new row.
  };

  /// `row` is empty if the key is Missing, and must stay valid until the next call.
  void start(std::span<const Value> row, State state);

  /// Lets a record or a marker act, unless it is older than the row. Returns false, having done nothing, if that cannot
  /// be told. The record must stay valid until `keep` or the next `start`.
  bool add(const Row& record);
  /// Deletes the row, as a sync does with one that no record names.
  void add_absence();
  /// Copies what the fold needs of the records so far.
  void keep();

  enum class Net : std::uint8_t {
    Skipped,  ///< No record has met a live row, and none is left.
    Unchanged,
    Insert,  ///< The new row may be deleted already, unless a delete removes it.
    Update,
    Delete,
    Amend,  ///< The row was deleted and still is, but has other values, such as a later version.
  };
  Net finish();

  std::span<const Value> first_row() const { return start_; }
  /// The row as the records leave it. Only an Insert may have absent values.
  std::span<const Value> row() const { return row_; }
  bool is_live() const { return state_ == State::Live; }
  /// The last record that had an effect. Its number is 0 if there is none.
  const Row& cause() const { return cause_; }
  VersionOrder& versions() { return versions_; }

  // The cells that a lossy dump has left alone, over all keys.
  std::uint64_t empty_texts_kept() const { return empty_texts_kept_; }
  std::uint64_t doubles_kept() const { return doubles_kept_; }

 private:
  // Each of these turns `given_` into the next row, and returns whether it has an effect.
  bool patch();
  bool restart();
  bool remove();

  void accept(const Row& cause);
  Value or_default(std::size_t column, const Value& value) const;
  bool differs(std::size_t column);
  bool differs_from_start();

  const Plan* plan_;
  const FileTraits* traits_;
  ValueComparer comparer_;
  VersionOrder versions_;
  std::vector<Value> constants_;
  std::uint64_t empty_texts_kept_ = 0;
  std::uint64_t doubles_kept_ = 0;

  // The current key.
  std::span<const Value> start_;
  State start_state_ = State::Missing;
  std::span<const Value> row_;  ///< Either `start_` or `changed_`.
  State state_ = State::Missing;
  bool has_met_live_row_ = false;
  bool has_effect_ = false;
  bool has_restarted_ = false;
  bool borrows_record_ = false;
  Row cause_;
  std::vector<Value> given_;
  std::vector<Value> changed_;
  Bytes kept_;
  Bytes spare_;
};

}  // namespace upsert
