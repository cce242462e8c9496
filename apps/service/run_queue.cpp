#include "apps/service/run_queue.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "apps/common/terminal.h"
#include "core/base/problem.h"
#include "core/base/text.h"
#include "loader/reports/json_output.h"

namespace upsert {
namespace {

constexpr std::size_t kRunIdBytes = 8;

HttpResponse response_for(std::optional<ErrorKind> error, std::string json) {
  if (!error) return {HttpStatus::Ok, std::move(json)};
  switch (*error) {
    case ErrorKind::BadFile: return {HttpStatus::Unprocessable, std::move(json)};
    case ErrorKind::Guard: return {HttpStatus::Conflict, std::move(json)};
    case ErrorKind::NotReady:
      return {.status = HttpStatus::Unavailable, .body = std::move(json), .fields = retry_soon()};
    default: return {HttpStatus::Failed, std::move(json)};
  }
}

/// The label of a run that applies or undoes `earlier`, without saying which.
RunLabel label_after(const KeptRun& earlier, const ServedJob& job) {
  return {.load = job.find_load_for(earlier.label)->name,
          .table = earlier.label.table,
          .file = earlier.label.file,
          .target = earlier.label.target};
}

/// For a preview, those that have outdated it. For an undo that has not happened, those since its commit.
boost::json::array later_commits_json(const KeptRun& run, const NextStep& next, const RunStore& store) {
  const KeptRun* since = next.is_outdated ? &run : nullptr;
  const bool is_pending = run.status == Status::Failed || next.action == NextStep::Action::Apply;
  if (!run.label.undoes.empty() && is_pending) since = store.find(run.label.undoes);
  boost::json::array commits;
  if (since == nullptr) return commits;
  for (const KeptRun* commit : commits_since(*since, store))
    commits.emplace_back(boost::json::object{{"id", commit->label.id}, {"file", commit->label.file}});
  return commits;
}

}  // namespace

/// Holds a place in the queue for as long as it lives.
class RunQueue::Ticket final : public HttpTask {
 public:
  Ticket(RunQueue& queue, QueuedRun run) : queue_(&queue), run_(std::move(run)) { ++queue_->places_taken_; }
  Ticket(const Ticket&) = delete;
  Ticket& operator=(const Ticket&) = delete;
  ~Ticket() override { --queue_->places_taken_; }

  void take(std::string_view piece_of_body) override {
    if (run_.upload) run_.upload->write(piece_of_body);
  }

  void finish(HttpReply reply) override {
    run_.reply = std::move(reply);
    queue_->runs_.push_back(std::move(run_));
    queue_->start_those_that_can();
  }

 private:
  RunQueue* queue_;
  QueuedRun run_;
};

RunQueue::RunQueue(const ServedJob& job, const QueueSettings& settings, RunStore& store, HttpServer& server)
    : job_(&job), settings_(settings), store_(&store), server_(&server), metrics_(job.loads()) {}

std::unique_ptr<HttpTask> RunQueue::admit_load(const LoadOptions& load, const std::string& file_name, Answers answers,
                                               bool dry_run) {
  RunLabel label = label_for(load);
  label.file = file_name;
  label.is_dry_run = dry_run;
  return admit({.label = label, .answers = std::move(answers), .upload = File::temporary()});
}

std::unique_ptr<HttpTask> RunQueue::admit_apply(const std::string& id) {
  const KeptRun& preview = require(id, NextStep::Action::Apply);
  RunLabel label = label_after(preview, *job_);
  label.applies = id;
  label.undoes = preview.label.undoes;
  return admit({.label = label, .skips_conflicts = !preview.skipped.empty()});
}

std::unique_ptr<HttpTask> RunQueue::admit_undo(const std::string& id, bool dry_run, bool skips_conflicts) {
  RunLabel label = label_after(require(id, NextStep::Action::Undo), *job_);
  label.undoes = id;
  label.is_dry_run = dry_run;
  return admit({.label = label, .skips_conflicts = skips_conflicts});
}

std::unique_ptr<HttpTask> RunQueue::admit(QueuedRun run) {
  if (places_taken_ >= settings_.places) {
    metrics_.count_busy_refusal();
    throw unavailable("the queue is full");
  }
  run.label.id = random_hex(kRunIdBytes);
  run.label.database = job_->database_name();
  return std::make_unique<Ticket>(*this, std::move(run));
}

void RunQueue::discard(const std::string& id) {
  if (store_->get(id).is_discarded) return;
  if (is_busy_with(id)) throw HttpError(HttpStatus::Conflict, "this preview is being committed");
  if (!next_step_of(store_->get(id), *store_, *job_).is_outdated) require(id, NextStep::Action::Apply);
  store_->discard(id);
}

void RunQueue::stop() {
  std::erase_if(runs_, [](const QueuedRun& run) {
    run.child ? run.child->stop() : run.reply(unavailable("the service is stopping").response());
    return !run.child;
  });
}

const KeptRun& RunQueue::require(const std::string& id, NextStep::Action action) const {
  const KeptRun& run = store_->get(id);
  const NextStep next = next_step_of(run, *store_, *job_);
  if (next.action == action) return run;
  if (action == NextStep::Action::Apply) {
    throw HttpError(HttpStatus::Conflict,
                    "this run has no preview to apply: " +
                        (run.status == Status::DryRun ? next.why_none : "it is no clean dry run"));
  }
  throw HttpError(HttpStatus::Conflict, "this run cannot be undone: " +
                                            (run.status == Status::Committed ? next.why_none : "it is no commit"));
}

bool RunQueue::is_busy_with(const std::string& id) const {
  return std::ranges::any_of(runs_, [&](const QueuedRun& run) { return run.label.follows(id); });
}

std::string RunQueue::json_of(const KeptRun& run) const {
  const NextStep next = next_step_of(run, *store_, *job_);
  boost::json::object now{{"state", next.state}, {"next", nullptr}};
  if (next.action != NextStep::Action::None) now["next"] = next.action == NextStep::Action::Apply ? "apply" : "undo";
  if (!next.why_none.empty())
    now["why_none"] = spell_options(next.why_none, [](std::string_view name) { return std::string(name); });
  if (next.is_outdated) now["outdated"] = true;
  if (boost::json::array later = later_commits_json(run, next, *store_); !later.empty())
    now["later_commits"] = std::move(later);
  if (!next.followed_by.empty()) now["followed_by"] = next.followed_by;
  if (is_busy_with(run.label.id)) now["busy"] = true;
  if (store_->has_files(run)) {
    boost::json::object& lists = now["lists"].emplace_object();
    for (std::size_t i = 0; i < kListNames.size(); ++i) lists[kListNames.at(i)] = run.list_sizes.at(i);
  }
  // The two objects are joined as text, so that no report is parsed again.
  return run.json.substr(0, run.json.size() - 1) + ',' + serialise(now).substr(1);
}

void RunQueue::start_those_that_can() {
  std::set<std::string> busy_tables;
  for (const QueuedRun& run : runs_) {
    if (run.child) busy_tables.insert(run.label.table);
  }
  for (auto next = runs_.begin(); next != runs_.end() && busy_tables.size() < job_->parallel();) {
    const auto run = next++;
    if (busy_tables.contains(run->label.table)) continue;
    try {
      start(run);
      busy_tables.insert(run->label.table);
    } catch (const std::exception&) {
      run->reply(response_to_current_exception());
      runs_.erase(run);
    }
  }
}

// The earlier run is judged anew when its follower's turn comes, so that two requests cannot both apply or undo it.
void RunQueue::start(QueuedRuns::iterator run) {
  RunLabel& label = run->label;
  label.sequence = store_->next_sequence();
  RunRequest request{label,        job_->options(),      *job_->find_load(label.load),
                     run->answers, run->skips_conflicts, settings_.keeps_rows};
  if (store_->state()) request.state = store_->state()->path();
  const KeptRun* source = nullptr;
  if (!label.applies.empty()) source = &request.preview.emplace(require(label.applies, NextStep::Action::Apply));
  if (!label.undoes.empty()) source = &require(label.undoes, NextStep::Action::Undo);
  const RunInputs inputs = source != nullptr ? RunInputs::of(store_->open_files(*source))
                                             : RunInputs{*std::exchange(run->upload, std::nullopt)};
  run->outputs = store_->create_outputs(label.id);
  run->started = Report::Clock::now();
  run->child = std::make_unique<ChildRun>(request, inputs, *run->outputs, store_->state());
  run->child->when_ended(*server_, [this, run] {
    QueuedRun ended = std::move(*run);
    runs_.erase(run);
    conclude(std::move(ended));
    start_those_that_can();
  });
}

RunResult RunQueue::result_of(QueuedRun& run) const {
  try {
    return run.child->run_result();
  } catch (const std::exception& death) {
    // However a dry run ends, nothing has changed.
    RunResult result = RunResult::cut_off(
        run.label, run.started, run.label.is_dry_run ? ErrorKind::Internal : ErrorKind::CommitUnknown, death.what());
    try {
      if (store_->state()) save_run(store_->state()->path(), result.run);
    } catch (const Failure& failure) {  // What the run itself has saved is true too.
      result.log_line += fmt::format("; {}", failure.what());
    }
    return result;
  }
}

void RunQueue::conclude(QueuedRun run) {
  RunResult result = result_of(run);
  if (!job_->options().quiet) print(STDERR_FILENO, result.log_line + '\n');
  metrics_.count_run(run.label.load, result.figures);
  store_->add(std::move(result.run), *std::move(run.outputs));
  run.reply(response_for(result.figures.error, json_of(store_->runs().front())));
}

std::string random_hex(std::size_t bytes) {
  std::vector<unsigned char> random(bytes);
  if (::getentropy(random.data(), random.size()) != 0) throw_errno("get random bytes");
  return fmt::format("{:02x}", fmt::join(random, ""));
}

}  // namespace upsert
