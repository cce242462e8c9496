#include "workers/pool.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "workers/steps/slices.h"

#include "dialects/registry.h"
#include "workers/frames.h"
#include "workers/steps/cascades.h"
#include "workers/steps/define.h"
#include "workers/steps/match.h"
#include "workers/steps/select.h"
#include "workers/steps/split.h"
#include "workers/steps/write.h"
#include "workers/watchdog.h"

namespace upsert {
namespace {

/// Sets `attached` to the file that comes with the request, if there is one.
std::optional<Request> receive_request(const File& channel, std::optional<File>& attached) {
  FrameLength length = 0;
  int descriptor = -1;
  if (!receive_with_file(channel, {reinterpret_cast<char*>(&length), sizeof length}, descriptor)) return std::nullopt;
  attached.reset();
  if (descriptor >= 0) attached.emplace(descriptor, "the input");
  std::string body(length, '\0');
  if (channel.read(body) != length) return std::nullopt;
  return decode_request(body);
}

std::vector<File> inherited_spool(const Setup& setup) {
  std::vector<File> files;
  files.reserve(setup.spool_descriptors.size());
  for (const int descriptor : setup.spool_descriptors) files.emplace_back(descriptor, setup.spool_name);
  return files;
}

class Worker {
 public:
  Worker(const File& channel, const Setup& setup)
      : channel_(&channel), spool_(inherited_spool(setup), setup.own_spool, setup.budget.chunk) {}

  void serve(const Setup& setup) {
    respond(handle(setup));
    Watchdog watchdog(*channel_, [this] { return abandon(); });
    while (const std::optional<Request> request = receive_request(*channel_, attached_)) {
      if (!watchdog.start_work()) return;
      const Response response = answer(*request);
      watchdog.end_work();
      report_waits();
      respond(response);
      // Requests may be queued behind the one that failed, and must not run without it.
      if (std::holds_alternative<Error>(response)) return;
    }
  }

 private:
  void respond(const Response& response) const { channel_->write(encode_frame(response).view()); }

  void report_waits() {
    const double waited = database_ ? database_->seconds_waited() : 0;
    if (waited > waited_) respond(Waited{waited - waited_});
    waited_ = waited;
  }

  Response answer(const Request& request) {
    try {
      return std::visit([this](const auto& each) { return Response(handle(each)); }, request);
    } catch (const RetryableError& error) {
      return Error{error.kind(), error.problems(), error.policy()};
    } catch (const Failure& failure) {
      return Error{failure.kind(), failure.problems()};
    } catch (const std::exception& error) {
      return Error{ErrorKind::Internal, {{.code = "internal"_code, .message = error.what()}}};
    }
  }

  /// Runs on the watchdog's thread. Returns false if there is no connection, and so nothing to roll back.
  bool abandon() {
    if (!connected_) return false;
    spool_.abandon();
    database_->abandon();
    return true;
  }

  Database& target() { return as_target(*database_); }

  StepContext context() {
    return {spool_, budget_, [this](std::uint64_t rows) { respond(Progress{rows}); }};
  }

  Done handle(const Setup& setup) {
    budget_ = setup.budget;
    return {};
  }

  Done handle(const Connect& request) {
    database_ = connect(request.settings);
    read_only_ = request.settings.intent == Intent::Read;
    connected_ = true;
    return {};
  }

  DatabaseIdentity handle(const Identify& /*request*/) { return database_->identify(); }
  std::vector<std::string> handle(const ListTables& /*request*/) { return database_->catalog().table_names(); }
  std::vector<ListedTable> handle(const ListBaseTables& /*request*/) { return database_->catalog().list_tables(); }
  std::optional<Table> handle(const Describe& request) { return database_->catalog().describe(request.name); }
  Table handle(const Define& request) { return define(target(), request, read_only_); }
  std::vector<std::string> handle(const Sample& request) { return sample(target(), request); }
  SliceNotes handle(const SplitSlice& request) {
    return slices_->split(request, attached_.value().duplicate(request.name));
  }
  Split handle(const Normalise& request) { return normalise(context(), target(), request); }
  std::optional<Selected> handle(const Select& request) { return select(context(), target(), request); }
  ScanAdvice handle(const AdviseScan& request) { return advise_scan(target(), request); }
  bool handle(const ConfirmSnapshot& /*request*/) { return target().confirm_snapshot(); }
  Selected handle(const ScanRange& request) { return scan_range(context(), *std::exchange(joined_, nullptr), request); }
  Partitions handle(const ScanDigests& request) { return scan_digests(context(), target(), request); }
  Partitions handle(const DigestRecords& request) { return digest_records(context(), request); }
  Paired handle(const PairDigests& request) { return pair_digests(context(), request); }
  std::uint64_t handle(const CountRows& request) { return target().reader({request.table})->count_rows(); }
  Matched handle(const Match& request) { return match(context(), request); }
  std::vector<CascadeEffect> handle(const FindCascades& request) { return find_cascades(spool_, target(), request); }
  MissingPartitions handle(const FindMissingPartitions& request) {
    return find_missing_partitions(context(), target(), request);
  }
  Written handle(const Write& request) { return write(context(), target(), request); }
  std::optional<Problem> handle(const InsertRow& request) { return insert_row(target(), request); }
  std::string handle(const PrepareCommit& /*request*/) { return target().prepare_commit(); }
  CommitOutcome handle(const AskOutcome& request) { return target().outcome_of(request.token); }

  CheckedRows handle(const RunStatement& request) { return target().run_statement(request.statement, request.use); }

  Done handle(const ExpectTables& request) {
    database_->catalog().expect(request.names);
    return {};
  }

  bool handle(const JoinSnapshot& request) {
    joined_ = join_snapshot(request.settings, request.snapshot);
    return joined_ != nullptr;
  }

  Done handle(const StartSplit& request) {
    slices_ = std::make_unique<SliceSplitter>(request, spool_);
    return {};
  }

  Split handle(const FinishSplit& /*request*/) { return std::exchange(slices_, nullptr)->finish(); }

  Done handle(const RenewStatistics& request) {
    target().renew_statistics(request.table);
    return {};
  }

  Done handle(const Begin& request) {
    database_->begin(request.settings);
    return {};
  }

  Done handle(const Scan& request) {
    scan(*database_, request.spec, [this](ScannedRows batch) { respond(std::move(batch)); });
    return {};
  }

  std::vector<ValueCensus> handle(const CopyRows& request) {
    return copy_rows(context(), *database_, std::exchange(query_, nullptr).get(), request.spec, attached_.value());
  }

  bool handle(const MeasureLink& /*request*/) { return database_->has_slow_link(); }
  std::uint64_t handle(const AdviseDigests& request) { return advise_digests(*database_, request); }
  std::optional<Partitions> handle(const ScanTargetMarks& request) {
    return scan_target_marks(context(), other_, request);
  }
  Partitions handle(const ScanSourceMarks& request) { return scan_source_marks(context(), *database_, request.saving); }
  PairedMarks handle(const PairMarks& request) { return pair_marks(context(), request); }

  bool handle(const FetchWanted& request) {
    query_ = fetch_wanted(context(), *database_, request);
    return query_ != nullptr;
  }

  Table handle(const OpenQuery& request) {
    query_ = database_->open_query(request.statement);
    return {.columns = query_->columns(), .hides_rows = query_->may_hide_rows()};
  }

  Done handle(const Commit& /*request*/) {
    target().commit();
    return {};
  }

  Done handle(const Rollback& /*request*/) {
    database_->rollback();
    return {};
  }

  const File* channel_;
  std::optional<File> attached_;
  Spool spool_;
  std::unique_ptr<SliceSplitter> slices_;
  Budget budget_;
  std::unique_ptr<ReadableDatabase> database_;
  std::unique_ptr<QueryResult> query_;
  std::unique_ptr<Database> joined_;         ///< A connection in the holder's snapshot.
  std::unique_ptr<ReadableDatabase> other_;  ///< The target, in a worker that reads a source.
  bool read_only_ = false;
  double waited_ = 0;  ///< The seconds of waiting reported so far.
  std::atomic<bool> connected_ = false;
};

}  // namespace

int run_worker() {
  ::prctl(PR_SET_NAME, "upsert");  // If it was started as /proc/self/exe, `top` would call it "exe".
  // Standard output is the same socket. It stays open until the process exits, which is how the coordinator sees the
  // exit.
  const File channel(STDIN_FILENO, "the channel to the coordinator");
  try {
    channel.write(encode_greeting().view());
    std::optional<File> none;
    const std::optional<Request> first = receive_request(channel, none);
    if (const Setup* setup = first ? std::get_if<Setup>(&*first) : nullptr) Worker(channel, *setup).serve(*setup);
    ::shutdown(channel.descriptor(), SHUT_WR);  // A fork of the library's host may have a copy of this end too.
    return 0;
  } catch (const Failure&) {  // The channel broke, so there is nobody to tell.
    return 1;
  }
}

}  // namespace upsert
