// Each kind of change is first tried in one attempt, which is all that a clean load costs. If one is refused, the
// changes that are left are put in order. A pass that is still refused is sifted: the database is asked which rows it
// would refuse, and the others are found by halving. Where the order may have missed what a row depends on, the row is
// retried for as long as each round makes progress.
#include "workers/steps/write.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "core/base/text.h"
#include "core/plan/history.h"
#include "core/plan/plan.h"
#include "core/rows/bad_rows.h"
#include "workers/steps/parking.h"
#include "workers/steps/refusal_wording.h"
#include "workers/steps/row_batch.h"
#include "workers/steps/write_order.h"

namespace upsert {
namespace {

/// Bounds the work on a long chain of dependencies that the catalog does not show.
constexpr int kMostRounds = 100;
constexpr std::size_t kLargestSift = 4096;
constexpr std::size_t kWorthForeseeing = 256;

/// One writer's share of some sorted changes. A share is one unbroken range, which keeps writers on different pages.
class WriterShare final : public RowStream {
 public:
  WriterShare(const StepContext& context, const SpoolRuns& runs, std::size_t share, std::size_t shares)
      : rows_(context.spool, runs),
        meter_(context),
        size_(count_rows(runs) * (share + 1) / shares - count_rows(runs) * share / shares) {
    for (std::uint64_t i = count_rows(runs) * share / shares; i > 0; --i) rows_.next();
  }

  const Row* next() override {
    if (taken_ == size_) return nullptr;
    ++taken_;
    meter_.tick();
    return last_ = rows_.next();
  }

  std::uint64_t size() const { return size_; }
  std::uint64_t left() const { return size_ - taken_; }
  const Row* last() const { return last_; }

 private:
  MergeReader rows_;
  ProgressMeter meter_;
  std::uint64_t size_;
  std::uint64_t taken_ = 0;
  const Row* last_ = nullptr;
};

/// Refused rows, ready to be reported.
class Refused {
 public:
  Refused(Spool& spool, const Plan& plan, TableWriter& writer)
      : plan_(&plan), writer_(&writer), bad_rows_(spool), counts_(plan.fan_out.count) {}

  void add(const Row& row, const Refusal& refusal, const Swap* swap = nullptr) {
    const bool has_record = !row.is_delete() || row.record > 0;
    if (has_record) {
      RefusedRecords& counts = counts_[plan_->fan_out.partition_of(row.hash)];
      constexpr std::array kCounts{&RefusedRecords::markers, &RefusedRecords::updates, &RefusedRecords::inserts};
      ++(counts.*kCounts.at(static_cast<std::size_t>(reported_operation(row))));
    }
    bad_rows_.add(
        has_record ? std::optional(row.record) : std::nullopt,
        swap != nullptr ? problem_of_swap(*plan_, row, *swap) : problem_of_refusal(*plan_, row, refusal, *writer_));
    ++size_;
    has_references_ |= refusal.cause() == Refusal::Cause::Reference;
  }

  std::uint64_t size() const { return size_; }

  void report_to(Written& written) {
    append_runs(written.bad_rows, bad_rows_.finish());
    written.references_were_refused |= has_references_;
    written.refused.resize(counts_.size());
    for (std::size_t i = 0; i < counts_.size(); ++i) written.refused[i] += counts_[i];
  }

 private:
  const Plan* plan_;
  TableWriter* writer_;
  BadRowWriter bad_rows_;
  std::vector<RefusedRecords> counts_;
  std::uint64_t size_ = 0;
  bool has_references_ = false;
};

/// What writing the other rows can do for one that has been refused.
enum class Prospect : std::uint8_t {
  None,
  Slim,  ///< The row is tried again, but meanwhile it counts towards the limit of refusals.
  Fair,
};

/// The rows that one round has set aside for the next.
struct Retries {
  Refused refused;
  std::vector<Pass> passes;
  std::uint64_t slim = 0;
};

std::vector<std::size_t> positions_of(std::span<const std::uint8_t> flags) {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (flags[i] != 0) positions.push_back(i);
  }
  return positions;
}

class Writing {
 public:
  Writing(const StepContext& context, Database& database, const Write& request)
      : context_(&context),
        database_(&database),
        request_(&request),
        writer_(database.writer(request.plan.write_spec(request.presence))),
        updated_(positions_of(request.updated_columns)),
        dependencies_(request.plan, updated_),
        refused_(context.spool, request.plan, *writer_),
        retries_(no_retries()) {}

  Written run() {
    Changes pending = request_->changes;
    if (request_->expects_commit && request_->share == 0 && !pending.inserts.empty()) {
      SpoolReader inserts(context_->spool, pending.inserts);
      writer_->reserve_ids(inserts);
    }
    for (const Pass& pass : passes_of(pending)) {
      if (!write_whole(pass)) break;
      pending[pass.operation].clear();
      if (request_->share == 0) written_.changes[pass.operation] = pass.rows;
    }
    if (pending.rows() > 0 && !has_stopped()) write_in_order(pending);
    refused_.report_to(written_);
    return written_;
  }

 private:
  bool has_stopped() const { return written_.transaction_ended || written_.gave_up; }
  Retries no_retries() const { return {{context_->spool, request_->plan, *writer_}}; }
  WriterShare read(const SpoolRuns& runs) const { return {*context_, runs, request_->share, request_->shares}; }

  void write_in_order(const Changes& changes) {
    for (std::size_t i = 0; i < kOperations.size(); ++i)
      accepted_.emplace_back(context_->spool, context_->budget.sorter);
    std::vector<Pass> passes = order_writes(*context_, dependencies_, changes);
    // Without dependencies, the first pass is the very one that has just been refused.
    if (dependencies_.empty()) {
      sift(passes.front());
      passes.erase(passes.begin());
    }
    std::uint64_t left = UINT64_MAX;
    for (int round = 0;; ++round) {
      for (std::size_t i = 0; i < passes.size() && !has_stopped(); ++i) write(passes[i]);
      const std::uint64_t before = std::exchange(left, retries_.refused.size());
      if (left == 0 || left == before || round == kMostRounds || has_stopped()) break;
      passes = std::exchange(retries_, no_retries()).passes;
    }
    if (!written_.transaction_ended) retries_.refused.report_to(written_);
    for (const Operation operation : kOperations)
      append_runs(written_.changes[operation], accepted(operation).finish());
  }

  void write(const Pass& pass) {
    if (!pass.cycles.empty()) {
      write_cycles(pass.rows, pass.cycles);
    } else if (write_whole(pass)) {
      accept(pass.rows);
    } else if (!has_stopped()) {
      sift(pass);
    }
  }

  Sorter& accepted(Operation operation) { return accepted_.at(static_cast<std::size_t>(operation)); }
  void accept(const SpoolRuns& runs) {
    for (SpoolReader rows(context_->spool, runs); const Row* row = rows.next();) accepted(operation_of(*row)).add(*row);
  }

  Writes send(TableWriter& writer, Operation operation, RowStream& rows, std::uint64_t count, bool at_once = false) {
    Writes writes;
    switch (operation) {
      case Operation::Delete: writes[operation] = {count, writer.remove(rows)}; break;
      case Operation::Insert: writes[operation] = {count, writer.insert(rows)}; break;
      case Operation::Update: {
        SpoolWriter versions(context_->spool);
        VersionSplitter updates(request_->plan, rows, versions);
        writes[operation] = {count,
                             at_once ? writer.update_at_once(updated_, updates) : writer.update(updated_, updates)};
        if (const SpoolRuns runs = versions.finish(); !runs.empty()) {
          SpoolReader inserts(context_->spool, runs);
          writes += send(writer, Operation::Insert, inserts, count_rows(runs));
        }
      }
    }
    return writes;
  }

  std::optional<Refusal> attempt(const std::function<Writes()>& work) {
    Writes writes;
    std::optional<Refusal> refusal = database_->attempt([&] { writes = work(); });
    if (refusal) {
      broken_constraints_.insert(refusal->constraint());
    } else {
      written_.writes += writes;
    }
    return refusal;
  }

  std::optional<Refusal> attempt(Operation operation, RowStream& rows, std::uint64_t count) {
    std::optional<Refusal> refusal = attempt([&] { return send(*writer_, operation, rows, count); });
    if (refusal && refusal->cause() == Refusal::Cause::Uniqueness && operation == Operation::Insert &&
        request_->others_may_insert) {
      throw RetryableError(RetryPolicy::LockOutWriters, Failure(ErrorKind::NotReady, refusal->problems()));
    }
    return refusal;
  }

  /// Writes all the rows of `pass`, or none. Returns which.
  bool write_whole(const Pass& pass) {
    WriterShare rows = read(pass.rows);
    const std::optional<Refusal> refusal = attempt(pass.operation, rows, rows.size());
    if (!refusal) return true;
    // Tracing a refusal needs a single writer, which can see everything that has been written.
    if (request_->shares > 1) throw RetryableError(RetryPolicy::LockOutWriters, *refusal);
    if (refusal->cause() == Refusal::Cause::Fatal) {
      if (rows.last() == nullptr) throw Failure(*refusal);
      refused_.add(*rows.last(), *refusal);
      written_.transaction_ended = true;
    }
    return false;
  }

  /// A cycle passes or fails as a whole, so it is the cycles that are halved.
  void write_cycles(const SpoolRuns& runs, std::span<const Cycle> cycles) {
    if (has_stopped()) return;
    if (!parking_) parking_.emplace(*database_, request_->plan, request_->presence);
    const std::vector<std::size_t> parked = parking_->columns_for(cycles);
    const std::vector<Pass> passes = by_operation(runs);
    std::optional<Refusal> refusal = attempt([&] { return send_together(*writer_, passes); });
    if (refusal && refusal->cause() != Refusal::Cause::Fatal && !parked.empty()) {
      refusal = attempt([&] { return send_parked(parked, passes); });
    }
    if (!refusal) {
      accept(runs);
    } else if (refusal->cause() == Refusal::Cause::Fatal) {
      throw Failure(*refusal);
    } else if (cycles.size() == 1) {
      const bool lacks_means = parked.empty() && refusal->cause() == Refusal::Cause::Uniqueness;
      note_swap(runs, {cycles.front().swapped, lacks_means ? std::nullopt : refusal});
      for (const Pass& pass : passes) sift(pass, Prospect::Slim);
    } else {
      SpoolReader rows(context_->spool, runs);
      for (const auto half : {cycles.first(cycles.size() / 2), cycles.subspan(cycles.size() / 2)}) {
        SpoolWriter some(context_->spool);
        for (const Cycle& cycle : half) {
          for (std::uint64_t i = 0; i < cycle.rows; ++i) some.add(*rows.next());
        }
        write_cycles(some.finish(), half);
      }
    }
  }

  std::vector<Pass> by_operation(const SpoolRuns& runs) const {
    std::vector<SpoolWriter> writers;
    writers.reserve(kOperations.size());
    for (std::size_t i = 0; i < kOperations.size(); ++i) writers.emplace_back(context_->spool);
    for (SpoolReader rows(context_->spool, runs); const Row* row = rows.next();) {
      writers[static_cast<std::size_t>(operation_of(*row))].add(*row);
    }
    return passes_of({writers[0].finish(), writers[1].finish(), writers[2].finish()});
  }

  Writes send_together(TableWriter& writer, const std::vector<Pass>& passes) {
    Writes writes;
    for (const Pass& pass : passes) {
      WriterShare rows = read(pass.rows);
      writes += send(writer, pass.operation, rows, rows.size(), true);
    }
    return writes;
  }

  /// With the unique values out of the way, only foreign keys are left, and those need new parents first.
  Writes send_parked(std::span<const std::size_t> columns, const std::vector<Pass>& passes) {
    if (const auto updates = std::ranges::find(passes, Operation::Update, &Pass::operation); updates != passes.end()) {
      SpoolReader rows(context_->spool, updates->rows);
      parking_->park(columns, rows);
    }
    return send_together(parking_->writer(), {passes.rbegin(), passes.rend()});
  }

  void note_swap(const SpoolRuns& runs, Swap swap) {
    if (swap.columns.empty()) return;
    const auto shared = std::make_shared<const Swap>(std::move(swap));
    for (SpoolReader rows(context_->spool, runs); const Row* row = rows.next();) {
      if (row->kind == RowKind::Update) refused_swaps_.emplace(row->record, shared);
    }
  }

  Prospect prospect_of(Operation operation, const Refusal& refusal) const {
    const Table& table = request_->plan.table;
    if (refusal.cause() == Refusal::Cause::Value) return Prospect::None;
    if (retries_.refused.size() > retries_.slim) return Prospect::Fair;
    const bool is_known =
        refusal.cause() == Refusal::Cause::Reference
            ? dependencies_.knows_references() && (operation != Operation::Delete || table.cascades.empty())
            : dependencies_.knows_uniqueness() ||
                  (operation == Operation::Insert && table.plain && !table.refers_to_itself());
    // A trigger's own write may be what was refused.
    if (!is_known || (!table.plain && writer_->columns_at_fault(refusal).empty())) return Prospect::Fair;
    return table.plain && retries_.slim == 0 ? Prospect::None : Prospect::Slim;
  }

  Prospect set_aside(const Row& row, const Refusal& refusal, Prospect least) {
    Prospect prospect = prospect_of(operation_of(row), refusal);
    if (refusal.cause() != Refusal::Cause::Value) prospect = std::max(prospect, least);
    const auto swap =
        refusal.cause() == Refusal::Cause::Uniqueness ? refused_swaps_.find(row.record) : refused_swaps_.end();
    (prospect == Prospect::None ? refused_ : retries_.refused)
        .add(row, refusal, swap == refused_swaps_.end() ? nullptr : swap->second.get());
    retries_.slim += prospect == Prospect::Slim ? 1 : 0;
    written_.gave_up = refused_.size() + retries_.slim > request_->max_traced_refusals;
    return prospect;
  }

  /// One pass on its way through `sift`.
  struct Sifting {
    Operation operation;
    Prospect least;
    bool foresees;
    // Kept separate by cause, so that rows which pass only together are retried without the others.
    SpoolWriter clashing;
    SpoolWriter dangling;
  };

  /// Returns whether to go on.
  bool refuse(Sifting& sifting, const Row& row, const Refusal& refusal) {
    if (set_aside(row, refusal, sifting.least) != Prospect::None) {
      (refusal.cause() == Refusal::Cause::Uniqueness ? sifting.clashing : sifting.dangling).add(row);
    }
    return !written_.gave_up;
  }

  /// Refuses those of `rows` that the database can judge without a write, and returns the others.
  std::vector<Row> drop_foreseen(Sifting& sifting, std::span<const Row> rows) {
    std::map<std::size_t, Refusal> refusals;
    if (sifting.foresees && !rows.empty()) {  // If a constraint's expression fails, the rows are left to the halving.
      database_->attempt([&] {
        writer_->foresee_refusals(rows, broken_constraints_,
                                  [&](std::size_t i, const Refusal& refusal) { refusals.emplace(i, refusal); });
      });
    }
    std::vector<Row> rest;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto found = refusals.find(i);
      if (found == refusals.end()) {
        rest.push_back(rows[i]);
      } else if (!refuse(sifting, rows[i], found->second)) {
        return {};
      }
    }
    return rest;
  }

  /// Writes those of `rows` that the database accepts, and returns how many it has refused.
  std::size_t halve(Sifting& sifting, std::span<const Row> rows) {
    const auto attempt_some = [&](std::span<const Row> some) {
      SpanStream stream(some);
      std::optional<Refusal> refusal = attempt(sifting.operation, stream, some.size());
      if (refusal && refusal->cause() == Refusal::Cause::Fatal) throw Failure(*refusal);
      if (!refusal) std::ranges::for_each(some, [&](const Row& row) { accepted(sifting.operation).add(row); });
      return refusal;
    };
    std::size_t refusals = 0;
    isolate_refusals<Row>(rows, attempt_some, [&](const Row& row, const Refusal& refusal) {
      ++refusals;
      return refuse(sifting, row, refusal);
    });
    return refusals;
  }

  /// An insert that clashes with another of its batch waits until that one is stored, when the clash can be foreseen.
  /// Returns the number of refusals that were not foreseen.
  std::size_t sift_batch(Sifting& sifting, std::span<const Row> batch) {
    const std::vector<Row> rows = drop_foreseen(sifting, batch);
    if (!sifting.foresees || sifting.operation != Operation::Insert || !request_->plan.table.plain ||
        request_->plan.table.refers_to_itself()) {
      return halve(sifting, rows);
    }
    const std::vector<bool> repeats = dependencies_.find_repeats(rows);
    std::vector<Row> first;
    std::vector<Row> waiting;
    for (std::size_t i = 0; i < rows.size(); ++i) (repeats[i] ? waiting : first).push_back(rows[i]);
    const std::size_t refusals = halve(sifting, first);
    return written_.gave_up ? refusals : refusals + halve(sifting, drop_foreseen(sifting, waiting));
  }

  /// Inserts free no values, so all of them can be judged before any is written, and the good ones take one attempt.
  void sift_at_once(Sifting& sifting, WriterShare& inserts) {
    const std::uint64_t left = inserts.left();
    SpoolWriter kept(context_->spool);
    for (RowBatch batch; !has_stopped() && batch.refill(inserts, kLargestSift);) {
      for (const Row& row : drop_foreseen(sifting, batch.rows())) kept.add(row);
    }
    const Pass rest{Operation::Insert, kept.finish()};
    if (!has_stopped() && count_rows(rest.rows) < left && write_whole(rest)) {
      accept(rest.rows);
    } else {
      sift_in_batches(sifting, rest.rows, false);
    }
  }

  /// Only the constraints that have refused a row are foreseen. A batch without surprises shows that those are enough.
  void sift_in_batches(Sifting& sifting, const SpoolRuns& runs, bool may_finish_at_once) {
    WriterShare rows = read(runs);
    std::size_t size = kLargestSift / 16;
    for (RowBatch batch; !has_stopped() && batch.refill(rows, size);) {
      const std::size_t refusals = sift_batch(sifting, batch.rows());
      if (may_finish_at_once && refusals == 0 && size >= kWorthForeseeing) {
        sift_at_once(sifting, rows);
        return;
      }
      // The batch size settles at about the distance between two bad rows that were not foreseen.
      size = std::clamp<std::size_t>(refusals == 0 ? size * 2 : size / (refusals + 1), 1, kLargestSift);
    }
  }

  /// Writes the rows of `pass` that the database accepts. One that conflicts with another has at `least` this prospect.
  void sift(const Pass& pass, Prospect least = Prospect::None) {
    // A new version is written as two rows, of which only one has the change's cells.
    const bool foresees =
        pass.operation != Operation::Delete && !request_->plan.history && count_rows(pass.rows) >= kWorthForeseeing;
    Sifting sifting{pass.operation, least, foresees, SpoolWriter(context_->spool), SpoolWriter(context_->spool)};
    sift_in_batches(sifting, pass.rows, foresees && pass.operation == Operation::Insert);
    for (const SpoolRuns& again : {sifting.clashing.finish(), sifting.dangling.finish()}) {
      if (!again.empty()) retries_.passes.push_back({pass.operation, again});
    }
  }

  const StepContext* context_;
  Database* database_;
  const Write* request_;
  std::unique_ptr<TableWriter> writer_;
  /// The columns that updates write. Leaving out the columns that no row alters spares their indexes and triggers.
  std::vector<std::size_t> updated_;
  Dependencies dependencies_;
  std::optional<Parking> parking_;
  std::set<std::string> broken_constraints_;
  std::map<std::uint64_t, std::shared_ptr<const Swap>> refused_swaps_;  ///< By the records of their rows.
  std::vector<Sorter> accepted_;  ///< For each operation, the rows that were not written in their plain order.
  Refused refused_;
  Retries retries_;
  Written written_;
};

}  // namespace

std::optional<Problem> insert_row(Database& database, const InsertRow& request) {
  const ScanSpec& rows = request.rows;
  // Behind a trigger or a view, the database's count proves nothing.
  const auto size = [&] { return rows.table.plain ? 0 : database.reader(rows)->count_rows(); };
  const std::uint64_t size_before = size();
  const std::unique_ptr<TableWriter> writer = database.writer({rows, Presences(rows.columns.size(), Presence::Always)});
  const Row row{.kind = RowKind::Insert, .cells = request.cells};
  SpanStream stream({&row, 1});
  std::uint64_t inserted = 0;
  if (const auto refusal = database.attempt([&] { inserted = writer->insert(stream); }))
    return refusal->problems().front();
  if (inserted == 1 || size() != size_before) return std::nullopt;
  throw Failure(ErrorKind::Internal, "read-back-mismatch"_code,
                fmt::format("read-back mismatch: table {} did not take its row", in_quotes(rows.table.name)));
}

Written write(const StepContext& context, Database& database, const Write& request) {
  return Writing(context, database, request).run();
}

}  // namespace upsert
