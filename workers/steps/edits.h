// Loading an edited file against its base, which is the file as it was before the edits.
//
// The two files are compared key by key, and each difference is checked against the table. What is left is the input of
// an ordinary match, so versions, soft deletes, stamps and guards need know nothing of a base.
//
//   The base   The file    It is a conflict if the table              Otherwise the match gets
//   has it     repeats it  never                                      nothing
//   has it     edits it    lacks it, or has a third value in a cell   a record of only the edited cells
//   lacks it   has it      has it with other values                   the record
//   has it     lacks it    has changed it, and the load is a sync     the stored row, which a sync deletes
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "workers/steps/conflict_list.h"
#include "workers/steps/key_index.h"
#include "workers/steps/match_policy.h"
#include "workers/steps/new_rows.h"
#include "workers/steps/partitions.h"

namespace upsert {

class EditFinder {
 public:
  /// Counts and conflicts go into `result`, whose live rows are only those that the base has. The arguments must
  /// outlive the finder.
  EditFinder(const StepContext& context, const Match& request, MatchPolicy& policy, Matched& result);

  /// Returns the records and stored rows that are still to be matched. They have no literals and no repeated records.
  Piece reduce(Piece piece);

  /// Completes the result.
  void finish();

 private:
  enum class State : std::uint8_t {
    Settled,  ///< Nothing is to be written for the key.
    Edited,
    New,
    Conflict,
  };
  struct Notes {
    State state = State::Settled;
    bool has_live_row = false;
  };
  using Entry = KeyIndex<Notes>::Entry;

  void index_base(const SpoolRuns& base);
  void index_records(const SpoolRuns& records);
  void take_new_row(const Row& record);
  State classify(const Row& record);
  void review(const Row& stored, Entry* entry);
  void review_missing(const Row& stored, bool is_live);
  void check_edit(Entry& entry, const Row& stored);
  void check_new_key(Entry& entry, const Row& stored);
  bool may_delete(const Row& base, const Row& stored);
  SpoolRuns records_to_match();
  void refuse(Entry& entry, const ConflictList::Explain& explain);

  std::optional<Row> base_of(const Row& row);
  void note_id(const Row& row);
  void decode_edit(const Row& record, const Row& base);
  bool differs_from_base(std::size_t column);
  bool is_edited(std::size_t column);
  bool agrees(std::size_t column, const FileTraits& file, const Value& written, const Value& held);
  /// Fills `clashes_` with the compared columns for which `test` holds, and returns whether there are any.
  template <typename Test>
  bool find_clashes(Test test);
  std::string describe_clashes(std::span<const Value> row) const;

  const StepContext* context_;
  const Plan* plan_;
  const FileTraits* file_traits_;
  const FileTraits* base_traits_;
  MatchPolicy* policy_;
  Matched* result_;
  ValueComparer comparer_;
  ConflictList conflicts_;
  NewRowCollector new_rows_;

  // The current piece.
  KeyIndex<> base_;
  KeyIndex<Notes> file_;
  SpoolWriter stored_;
  bool has_new_keys_ = false;

  // The current key.
  std::vector<Value> was_;
  std::vector<Value> given_;
  std::vector<Value> held_;
  std::vector<std::size_t> clashes_;
  Bytes cells_;
};

}  // namespace upsert
