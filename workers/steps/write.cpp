// Each kind of change is first tried in one attempt, which is all that a clean load costs. If the attempt is refused,
// its rows are sifted: retried in ever smaller batches to find the refused ones. A row that conflicted with another may
// pass once the rest are written (its parent comes later, or a later update frees a unique value), so such rows are
// retried for as long as each round makes progress.
#include <map>

#include "workers/steps/write.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/plan/history.h"
#include "core/plan/plan.h"
#include "core/rows/bad_rows.h"
#include "workers/steps/refusal_wording.h"
#include "workers/steps/row_batch.h"

namespace upsert {
namespace {

/// Bounds the work on a long chain of updates, each of which frees the unique value that the one before needs.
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

  void add(const Row& row, const Refusal& refusal) {
    const bool has_record = !row.is_delete() || row.record > 0;
    if (has_record) {
      RefusedRecords& counts = counts_[plan_->fan_out.partition_of(row.hash)];
      constexpr std::array kCounts{&RefusedRecords::markers, &RefusedRecords::updates, &RefusedRecords::inserts};
      ++(counts.*kCounts.at(static_cast<std::size_t>(reported_operation(row))));
    }
    bad_rows_.add(has_record ? std::optional(row.record) : std::nullopt,
                  problem_of_refusal(*plan_, row, refusal, *writer_));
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

class Writing {
 public:
  Writing(const StepContext& context, Database& database, const Write& request)
      : context_(&context),
        database_(&database),
        request_(&request),
        writer_(database.writer(request.plan.write_spec(request.presence))),
        refused_(context.spool, request.plan, *writer_) {
    for (std::size_t i = 0; i < request.updated_columns.size(); ++i) {
      if (request.updated_columns[i] != 0) updated_.push_back(i);
    }
  }

  Written run() {
    Changes pending = request_->changes;
    if (request_->expects_commit && request_->share == 0 && !pending.inserts.empty()) {
      SpoolReader inserts(context_->spool, pending.inserts);
      writer_->reserve_ids(inserts);
    }
    for (int round = 0; pending.rows() > 0 && !has_stopped(); ++round) {
      const std::uint64_t rows_before = pending.rows();
      Refused retryable(context_->spool, request_->plan, *writer_);
      for (const Operation operation : kOperations) {
        const SpoolRuns runs = std::exchange(pending[operation], {});
        others_are_pending_ = retryable.size() > 0;
        // In the first round, the spool runs merge into one sorted sequence. In later rounds, each run holds the rows
        // that were refused for one cause, and is tried separately.
        for (std::size_t i = 0; i < runs.size() && !has_stopped(); i += round == 0 ? runs.size() : 1) {
          append_runs(pending[operation], write(operation, round == 0 ? runs : SpoolRuns{runs[i]}, retryable));
        }
      }
      if ((round > 0 && pending.rows() == rows_before) || round == kMostRounds) {
        retryable.report_to(written_);
        break;
      }
    }
    refused_.report_to(written_);
    return written_;
  }

 private:
  bool has_stopped() const { return written_.transaction_ended || written_.gave_up; }

  /// Whether writing other rows of the load could make the database accept one that it has refused.
  bool may_pass_later(Operation operation, Refusal::Cause cause) const {
    const Table& table = request_->plan.table;
    if (cause == Refusal::Cause::Value) return false;
    if (!table.plain || others_are_pending_) return true;
    return cause == Refusal::Cause::Reference ? table.refers_to_itself() : operation != Operation::Insert;
  }

  WriterShare read(const SpoolRuns& runs) const { return {*context_, runs, request_->share, request_->shares}; }

  Writes send(Operation operation, RowStream& rows, std::uint64_t count) {
    Writes writes;
    switch (operation) {
      case Operation::Delete: writes[operation] = {count, writer_->remove(rows)}; break;
      case Operation::Insert: writes[operation] = {count, writer_->insert(rows)}; break;
      case Operation::Update: {
        SpoolWriter versions(context_->spool);
        VersionSplitter updates(request_->plan, rows, versions);
        writes[operation] = {count, writer_->update(updated_, updates)};
        if (const SpoolRuns runs = versions.finish(); !runs.empty()) {
          SpoolReader inserts(context_->spool, runs);
          writes += send(Operation::Insert, inserts, count_rows(runs));
        }
      }
    }
    return writes;
  }

  std::optional<Refusal> attempt(Operation operation, RowStream& rows, std::uint64_t count) {
    Writes writes;
    std::optional<Refusal> refusal = database_->attempt([&] { writes = send(operation, rows, count); });
    if (!refusal) {
      written_.writes += writes;
    } else if (refusal->cause() == Refusal::Cause::Uniqueness && operation == Operation::Insert &&
               request_->others_may_insert) {
      throw RetryableError(RetryPolicy::LockOutWriters, Failure(ErrorKind::NotReady, refusal->problems()));
    }
    return refusal;
  }

  /// Returns the rows to try again.
  SpoolRuns write(Operation operation, const SpoolRuns& runs, Refused& retryable) {
    WriterShare rows = read(runs);
    const std::optional<Refusal> refusal = attempt(operation, rows, rows.size());
    if (!refusal) {
      if (request_->share == 0) append_runs(written_.changes[operation], runs);
      return {};
    }
    // Tracing a refusal needs a single writer, which can see everything that has been written.
    if (request_->shares > 1) throw RetryableError(RetryPolicy::LockOutWriters, *refusal);
    // A new version is written as two rows, of which only one has the change's cells.
    if (refusal->cause() == Refusal::Cause::Value && operation != Operation::Delete && !request_->plan.history &&
        rows.size() >= kWorthForeseeing &&
        !std::exchange(has_foreseen_.at(static_cast<std::size_t>(operation)), true)) {
      const SpoolRuns rest = without_foreseen_refusals(runs);
      if (written_.gave_up) return {};
      if (count_rows(rest) < rows.size()) return write(operation, rest, retryable);
    }
    if (refusal->cause() != Refusal::Cause::Fatal) return sift(operation, runs, retryable);
    if (rows.last() == nullptr) throw Failure(*refusal);
    refused_.add(*rows.last(), *refusal);
    written_.transaction_ended = true;
    return {};
  }

  SpoolRuns without_foreseen_refusals(const SpoolRuns& runs) {
    SpoolWriter rest(context_->spool);
    WriterShare rows = read(runs);
    for (RowBatch batch; !written_.gave_up && batch.refill(rows, kLargestSift);) {
      std::map<std::size_t, Refusal> refusals;
      // If a constraint's expression fails, the batch is left to the sift.
      database_->attempt([&] {
        writer_->foresee_refusals(batch.rows(),
                                  [&](std::size_t i, const Refusal& refusal) { refusals.emplace(i, refusal); });
      });
      for (std::size_t i = 0; i < batch.rows().size() && !written_.gave_up; ++i) {
        const auto found = refusals.find(i);
        found == refusals.end() ? rest.add(batch.rows()[i]) : refused_.add(batch.rows()[i], found->second);
        written_.gave_up = refused_.size() > request_->max_traced_refusals;
      }
    }
    return rest.finish();
  }

  SpoolRuns sift(Operation operation, const SpoolRuns& runs, Refused& retryable) {
    SpoolWriter accepted(context_->spool);
    // Kept separate by cause, so that rows which pass only together, as in a swap, are retried without the others.
    SpoolWriter clashing(context_->spool);
    SpoolWriter dangling(context_->spool);
    const auto attempt_some = [&](std::span<const Row> some) {
      SpanStream stream(some);
      std::optional<Refusal> refusal = attempt(operation, stream, some.size());
      if (refusal && refusal->cause() == Refusal::Cause::Fatal) throw Failure(*refusal);
      if (!refusal) std::ranges::for_each(some, [&](const Row& row) { accepted.add(row); });
      return refusal;
    };
    std::size_t refusals = 0;
    const auto set_aside = [&](const Row& row, const Refusal& refusal) {
      const bool tries_again = may_pass_later(operation, refusal.cause());
      (tries_again ? retryable : refused_).add(row, refusal);
      if (tries_again) (refusal.cause() == Refusal::Cause::Uniqueness ? clashing : dangling).add(row);
      ++refusals;
      written_.gave_up = refused_.size() > request_->max_traced_refusals;
      return !written_.gave_up;
    };

    WriterShare rows = read(runs);
    std::size_t size = kLargestSift / 16;
    for (RowBatch batch; !written_.gave_up && batch.refill(rows, size);) {
      refusals = 0;
      isolate_refusals<Row>(batch.rows(), attempt_some, set_aside);
      // The batch size settles at about the distance between two bad rows.
      size = std::clamp<std::size_t>(refusals == 0 ? size * 2 : size / (refusals + 1), 1, kLargestSift);
    }
    append_runs(written_.changes[operation], accepted.finish());
    SpoolRuns again = clashing.finish();
    const SpoolRuns orphans = dangling.finish();
    append_runs(again,
                operation == Operation::Delete ? orphans : order_parents_first(*context_, request_->plan, orphans));
    return again;
  }

  const StepContext* context_;
  Database* database_;
  const Write* request_;
  std::unique_ptr<TableWriter> writer_;
  /// The columns that updates write. Leaving out the columns that no row alters spares their indexes and triggers.
  std::vector<std::size_t> updated_;
  Refused refused_;
  bool others_are_pending_ = false;  ///< Changes of an earlier kind are to be tried again.
  std::array<bool, kOperations.size()> has_foreseen_{};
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
