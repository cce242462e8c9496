// The steps that merge a file's rows into a table, using the workers. The caller supplies the rows and decides what to
// refuse between the steps.
#pragma once

#include <functional>
#include <vector>

#include "loader/merge/transaction.h"
#include "workers/steps/verify.h"

namespace upsert {

class Merge;

/// The source of a merge's incoming rows: a load's files, or one section of a changes file.
class Feed {
 public:
  virtual ~Feed() = default;

  static constexpr std::uint64_t kRecordsPerReport = 4096;
  /// `split` calls this every `kRecordsPerReport` records, with the count so far and the fraction of the input read.
  using OnProgress = std::function<void(std::uint64_t records, double share)>;

  /// Writes the rows to the spool (the run's temporary files), in partitions. If the plan needs the server to convert
  /// values, the rows have no keys yet.
  virtual Split split(const Plan& plan, Pool& pool, const OnProgress& on_progress) = 0;

  // These two members may be called after `split`, for as long as the plan passed to it lives.

  virtual std::uint64_t records() const = 0;
  /// Returns `problem` with the file and cell of record number `record` filled in. An empty `record` means that the
  /// problem is about a stored row.
  virtual Problem locate(std::optional<std::uint64_t> record, Problem problem) const = 0;
  /// The remedy that leaves out the records from `first` to `last`. It is empty unless they end a file that has others.
  virtual Hint offer_footer(std::uint64_t /*first*/, std::uint64_t /*last*/) const { return {}; }
};

/// How the run's other merges affect this merge.
struct OtherMerges {
  bool has_children = false;   ///< A later merge's table refers to this merge's table.
  bool may_cascade = false;    ///< Another merge's deletes may cascade into other tables.
  bool may_overwrite = false;  ///< This table is to equal its source's, and another merge's triggers may write to it.
  bool takes_its_ids = false;  ///< Another merge looks up ids in this merge's table.
  std::vector<const Merge*> earlier;  ///< They must outlive this merge.
};

/// Call `split_and_select`, `match`, `write` until nothing is unwritten, and `verify`, in that order. The accessors
/// describe the steps done so far.
class Merge {
 public:
  /// Counts and sizes go into `report`. `report` and `transaction` must outlive the merge.
  Merge(Transaction& transaction, Plan plan, LoadReport& report, const OtherMerges& others, Limit max_rejects = {});

  /// Partitions the rows of the plan's base. Call it first, and go no further if it finds `bad_rows`.
  void split_base(Feed& base);
  /// Partitions the feed's rows and the table's, both at once.
  void split_and_select(Feed& feed);
  /// Compares the feed's rows with the stored rows, in all workers, to find the changes. Writes nothing to the table.
  void match();
  /// The kinds of change that may be written straight after the match. The rest wait for the run's other merges.
  std::vector<Operation> immediate_operations() const;
  /// Writes the unwritten changes of the given kinds. A read-only run only marks them as written.
  void write(const std::vector<Operation>& operations);
  /// Throws a Failure unless the database confirms every write.
  void verify();

  /// Puts the first of `changes`, which are the matched or the written ones, in the report: as many as the run shows.
  void preview(const Changes& changes) const;

  LoadReport& report() const { return *report_; }
  const Plan& plan() const { return plan_; }
  const FileTraits& traits() const { return file_.traits; }
  const Spool& spool() const { return transaction_->pool().spool(); }
  /// The feed's rows. They may be gone once the first change is written.
  const Partitions& records() const { return file_.partitions; }
  /// The table's rows, likewise.
  const Partitions& stored() const { return table_.partitions; }
  const Matched& matched() const { return matched_; }
  const Changes& unwritten() const { return unwritten_; }
  const Changes& written() const { return written_.changes; }

  /// Whether some records leave their ids to the table.
  bool has_new_rows() const { return count_rows(matched_.without_ids) > 0; }
  /// If so, and after the match: the table's greatest id before any write.
  std::int64_t greatest_stored_id() const { return greatest_stored_id_; }

  /// The bad rows that all the steps so far have found.
  const SpoolRuns& bad_rows() const { return bad_rows_; }
  std::uint64_t unreadable_keys() const { return file_.unreadable_keys + matched_.unreadable_keys; }
  std::uint64_t trimmed_cells() const { return file_.trimmed + matched_.trimmed; }
  bool rows_were_refused() const { return refused_.inserts > 0 || stored_rows_were_refused(); }
  bool stored_rows_were_refused() const { return refused_.updates + refused_.markers > 0; }
  bool ids_are_taken() const { return ids_are_taken_; }
  bool references_were_refused() const { return written_.references_were_refused; }
  /// There are so many bad rows that the run must fail, and the search for more has stopped.
  bool gave_up() const { return file_.gave_up || written_.gave_up; }
  /// A refusal has ended the transaction, so the run cannot go on whatever the limit on rejects.
  bool transaction_ended() const { return written_.transaction_ended; }

 private:
  void show_progress(std::string_view doing, std::optional<std::uint64_t> total);
  std::uint64_t max_traced_refusals() const;
  void avoid_ids_lost_by(const Merge& other);
  void foresee_ids_added_by(const Merge& other);
  void normalise();
  Selected select_again();
  std::vector<Matched> match_in_all_workers(const Partitions& stored, bool is_check);
  Match request_to_match(bool is_check) const;
  Matched match_without_ids(const std::vector<Matched>& results, bool is_check);
  void collect_matches();
  void write_shared(const Changes& changes, std::size_t writers);
  void discard_partitions();

  void match_again();

  Transaction* transaction_;
  bool deletes_wait_;
  const Plan plan_;
  LoadReport* report_;
  Limit max_rejects_;
  std::uint64_t records_ = 0;
  bool interfered_with_;  ///< Another merge's deletes may cascade into this table.
  bool ids_are_taken_;
  Proof proof_;
  LostIds lost_ids_;
  std::vector<SpoolRuns> pending_ids_;  ///< As in a Normalise.
  Split unconverted_;                   ///< What the feed gave, if the server must convert it.
  Split file_;
  Split base_;
  std::int64_t greatest_stored_id_ = INT64_MIN;
  Selected table_;
  Matched matched_;
  Changes unwritten_;
  Written written_;
  RefusedRecords refused_;
  SpoolRuns bad_rows_;
};

}  // namespace upsert
