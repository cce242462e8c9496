// The public header, used as a program would use the shared library.
#include <gmock/gmock.h>
#include <unistd.h>
#include <upsert/upsert.h>

#include <array>
#include <csignal>
#include <future>

#include "formats/arrow/c_data.h"
#include "tests/support/database.h"
#include "tests/support/upsert.h"

namespace upsert::test {
namespace {

using testing::HasSubstr;

/// A stream with one column `k`, built with no Arrow library. It gives the rows 1 and 2, and then ends with `ending`.
class TwoKeys {
 public:
  explicit TwoKeys(int ending = 0) : ending_(ending) {}

  ArrowArrayStream stream() {
    return {[](ArrowArrayStream* self, ArrowSchema* out) { return of(self).describe(*out); },
            [](ArrowArrayStream* self, ArrowArray* out) { return of(self).next(*out); },
            [](ArrowArrayStream* /*self*/) { return "the link dropped"; },
            [](ArrowArrayStream* self) {
              ++of(self).releases_;
              self->release = nullptr;
            },
            this};
  }

  int releases() const { return releases_; }

 private:
  static TwoKeys& of(ArrowArrayStream* self) { return *static_cast<TwoKeys*>(self->private_data); }

  int describe(ArrowSchema& out) {
    out = {.format = "+s", .n_children = 1, .children = fields_.data()};
    out.release = [](ArrowSchema* self) { self->release = nullptr; };
    return 0;
  }

  int next(ArrowArray& out) {
    out = {};
    if (std::exchange(is_done_, true)) return ending_;
    out = {.length = 2, .n_buffers = 1, .n_children = 1, .buffers = buffers_.data(), .children = columns_.data()};
    out.release = [](ArrowArray* self) { self->release = nullptr; };
    return 0;
  }

  int ending_;
  int releases_ = 0;
  bool is_done_ = false;
  std::array<std::int32_t, 2> keys_{1, 2};
  std::array<const void*, 2> buffers_{nullptr, keys_.data()};
  ArrowSchema field_{.format = "i", .name = "k"};
  ArrowArray column_{.length = 2, .n_buffers = 2, .buffers = buffers_.data()};
  std::array<ArrowSchema*, 1> fields_{&field_};
  std::array<ArrowArray*, 1> columns_{&column_};
};

Call::Report refusal_of(Call& call, const std::stop_token& stop = {}) {
  try {
    call.run(stop);
  } catch (const Call::Error& error) {
    EXPECT_EQ(error.what(), error.report().summary);
    return error.report();
  }
  ADD_FAILURE() << "the call succeeded";
  return {};
}

class Library : public DatabaseTest {
 protected:
  Library() { db.execute("create table t (k integer primary key)"); }

  Call call_of(const std::string& command) const {
    Call call(command);
    call.set("db", db.url()).set("table", "t");
    return call;
  }

  Call load_of(std::string_view text, std::string_view name = "in.csv") const {
    Call call = call_of("load");
    call.add_file(folder.write(name, text));
    return call;
  }

  std::size_t row_count() { return db.rows("select * from t").size(); }

  Scratch folder;
};
ON_BOTH_ENGINES(Library);

TEST_P(Library, ReportsInEveryFormAndPrintsNothing) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const Call::Report report = load_of("k\n1\n2\n2\n").set("dry_run").run();
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(report.status, "dry-run");
  EXPECT_EQ(report.loads.at(0).inserts, 2);
  EXPECT_EQ(report.loads.at(0).duplicates, 1);
  EXPECT_THAT(report.summary, HasSubstr("t selects:3 inserts:2"));
  EXPECT_THAT(report.json, HasSubstr(R"("inserts":2)"));
  EXPECT_THAT(report.html, HasSubstr("<article"));
  EXPECT_EQ(row_count(), 0);
}

TEST_P(Library, CountsTheRecordsThatDelete) {
  load_of("k\n1\n2\n").run();
  const Call::Report report = load_of("k\n1\n3\n").set("mode", "delete").run();
  EXPECT_EQ(report.loads.at(0).selects, 2);
  EXPECT_EQ(report.loads.at(0).markers, 1);
  EXPECT_EQ(report.loads.at(0).skipped, 1);
  EXPECT_EQ(row_count(), 1);
}

TEST_P(Library, RefusesAWrongCall) {
  const auto expect_refusal = [](Call& call, std::string_view message) {
    const Call::Report report = refusal_of(call);
    EXPECT_EQ(report.exit, 2);
    EXPECT_THAT(report.summary, HasSubstr(message));
  };
  Call unknown("merge");
  expect_refusal(unknown, "no command \"merge\"");
  expect_refusal(load_of("k\n1\n").set("jason"), "no option \"jason\"");
  expect_refusal(load_of("k\n1\n").set("dry-run", "false"), "`dry-run` is on or off");
  expect_refusal(load_of("k\n1\n").set("wait", "soon").spell_options([](auto) { return "WAIT"; }), "WAIT \"soon\"");
  expect_refusal(Call("undo").set("db", db.url()), "undo takes 1 file, and was given 0");
  TwoKeys keys;
  ArrowArrayStream stream = keys.stream();
  expect_refusal(Call("apply").add_stream(stream), "cannot read a stream");
  EXPECT_EQ(keys.releases(), 1);
  EXPECT_EQ(row_count(), 0);
}

TEST_P(Library, ReadsAStreamOnceForAnyNumberOfRuns) {
  TwoKeys keys;
  ArrowArrayStream stream = keys.stream();
  Call call = call_of("load");
  call.add_stream(stream);
  EXPECT_EQ(stream.release, nullptr);
  EXPECT_EQ(call.run().loads.at(0).inserts, 2);
  EXPECT_EQ(call.run().loads.at(0).unchanged, 2);
  EXPECT_EQ(keys.releases(), 1);
}

TEST_P(Library, NeverLoadsPartOfAStream) {
  TwoKeys keys(EIO);
  ArrowArrayStream stream = keys.stream();
  Call call = call_of("load");
  EXPECT_THAT(refusal_of(call.add_stream(stream, "keys")).summary,
              HasSubstr("keys: the stream failed after 2 rows: the link dropped"));
  EXPECT_THAT(refusal_of(call).summary, HasSubstr("already been used"));
  EXPECT_EQ(row_count(), 0);
}

TEST_P(Library, RollsBackWhenAskedToStopOrWhenTheListenerThrows) {
  std::stop_source stop;
  std::string keys = "k\n";
  for (int key = 0; key < 20'000; ++key) keys += std::to_string(key) + '\n';
  Call call = load_of(keys);
  call.on_progress([&](const Call::Progress& progress) {
    EXPECT_EQ(progress.table, "t");
    stop.request_stop();
  });
  EXPECT_EQ(refusal_of(call, stop.get_token()).exit, 130);
  call.on_progress([](const Call::Progress&) { throw std::runtime_error("enough"); });
  EXPECT_EQ(refusal_of(call).problems.at(0).message, "enough");
  EXPECT_EQ(row_count(), 0);
}

TEST_P(Library, GivesCodesAndRemediesThatAProgramCanFollow) {
  Call call = load_of("k,extra\n\"1,000\",x\n", "ids.csv");
  const Call::Problem problem = refusal_of(call).problems.at(0);
  EXPECT_EQ(problem.code, "ambiguous-number");
  const Call::Remedy::Option option = problem.remedies.at(0).options.at(0);
  EXPECT_THAT(option, testing::FieldsAre("decimal-point", std::nullopt, Call::Remedy::Use::Give));
  const Call::Report report = call.set(option.name).run();
  EXPECT_EQ(report.loads.at(0).inserts, 1);
  EXPECT_EQ(report.notice_details.at(0).code, "columns-skipped");
}

TEST_P(Library, RunsOnSeveralThreads) {
  std::vector<std::future<Call::Report>> runs;
  for (const std::string key : {"1", "2", "3", "4"}) {
    runs.push_back(std::async([call = load_of("k\n0\n" + key + "\n", key + ".csv")]() mutable { return call.run(); }));
  }
  std::uint64_t inserts = 0;
  for (auto& run : runs) inserts += run.get().loads.at(0).inserts;
  EXPECT_EQ(inserts, 5);
}

TEST_P(Library, AClosedPipeIsAnErrorAndLeavesTheSignalsAsTheyWere) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const File writing_end(ends[1], "the pipe");
  ::close(ends[0]);
  const auto handler = std::signal(SIGPIPE, SIG_DFL);
  Call call = call_of("export");
  EXPECT_THAT(refusal_of(call.set("to", "/dev/fd/" + std::to_string(ends[1]))).summary, HasSubstr("Broken pipe"));
  EXPECT_EQ(std::signal(SIGPIPE, handler), SIG_DFL);
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  EXPECT_EQ(sigismember(&blocked, SIGPIPE), 0);
}

}  // namespace
}  // namespace upsert::test
