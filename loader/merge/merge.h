// The steps that bring a file's rows and a table together, each carried out by the workers. What the rows are and what
// may be refused along the way is the caller's business.
#pragma once

#include <functional>
#include <vector>

#include "loader/merge/transaction.h"
#include "workers/steps/verify.h"

namespace upsert {

/// The file's side of a merge.
class Feed {
 public:
  virtual ~Feed() = default;

  static constexpr std::uint64_t kRecordsPerReport = 4096;
  /// Is to be called every `kRecordsPerReport` records, with their number and the share of the input that they make up.
  using OnProgress = std::function<void(std::uint64_t records, double share)>;

  /// Spools the rows. If the plan needs the server, they have no keys yet.
  virtual Split split(const Plan& plan, Spool& spool, const OnProgress& on_progress) = 0;

  // These are known after the split, for as long as its plan lives.

  virtual std::uint64_t records() const = 0;
  /// `problem` with the file and the cell of record number `record`. Without a record, it is about a stored row.
  virtual Problem locate(std::optional<std::uint64_t> record, Problem problem) const = 0;
};

/// How the other merges of a run bear on one.
struct OtherMerges {
  bool has_children = false;  ///< A later one's table refers to this one's.
  bool may_cascade = false;   ///< Another's deletes may reach into other tables.
};

/// Call `split_and_select`, `match`, `write` until nothing is unwritten, and `verify`, in that order. An accessor tells
/// of the steps so far.
class Merge {
 public:
  /// Counts and sizes go into `report`. It and `transaction` must outlive the merge.
  Merge(Transaction& transaction, Plan plan, LoadReport& report, OtherMerges others, Limit max_rejects = {});

  /// The coordinator splits the file while the connection's worker selects the table.
  void split_and_select(Feed& feed);
  void match();
  /// The kinds of change that may be written straight after the match. The rest wait for the run's other merges.
  std::vector<Operation> due_at_once() const;
  /// Writes those kinds of change, unless it has done so before. A run that only reads takes them as written.
  void write(const std::vector<Operation>& operations);
  /// Throws a Failure unless all that was written has arrived.
  void verify();

  /// Puts the first `most` of `changes`, which are the matched or the written ones, in the report.
  void preview(const Changes& changes, std::size_t most) const;

  LoadReport& report() const { return *report_; }
  const Plan& plan() const { return plan_; }
  const FileTraits& traits() const { return file_.traits; }
  const Matched& matched() const { return matched_; }
  const Changes& unwritten() const { return unwritten_; }
  const Changes& written() const { return written_.changes; }

  /// From all the steps so far.
  const SpoolRuns& bad_rows() const { return bad_rows_; }
  std::uint64_t unreadable_keys() const { return file_.unreadable_keys + matched_.unreadable_keys; }
  std::uint64_t trimmed_cells() const { return file_.trimmed + matched_.trimmed; }
  bool updates_were_refused() const { return refused_.updates > 0; }
  bool references_were_refused() const { return written_.references_were_refused; }
  /// There are so many bad rows that the run must fail, and the search for more has stopped.
  bool gave_up() const { return file_.gave_up || written_.gave_up; }
  /// A refusal has ended the transaction, so the run cannot go on whatever the limit on rejects.
  bool transaction_ended() const { return written_.transaction_ended; }

 private:
  void show_progress(std::string_view doing, std::optional<std::uint64_t> total);
  std::uint64_t most_traced() const;
  Selected select_with_records();
  std::vector<Matched> match_in_all_workers(const Partitions& stored);
  void write_shared(const Changes& changes, std::size_t writers);
  void discard_partitions();

  void match_again();

  Transaction* transaction_;
  bool deletes_wait_;
  const Plan plan_;
  LoadReport* report_;
  Limit max_rejects_;
  std::uint64_t records_ = 0;
  bool interfered_with_;  ///< Other writes of the run may reach into this table.
  Proof proof_;
  Split file_;
  Selected table_;
  Matched matched_;
  Changes unwritten_;
  Written written_;
  RefusedRecords refused_;
  SpoolRuns bad_rows_;
};

}  // namespace upsert
