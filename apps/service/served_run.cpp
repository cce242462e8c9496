#include "apps/service/served_run.h"

#include <unistd.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <filesystem>
#include <utility>

#include "apps/common/process.h"
#include "apps/service/advice.h"

#include "loader/records/changes_reader.h"
#include "loader/records/run_lister.h"
#include "loader/records/source_lines.h"
#include "loader/reports/render.h"
#include "loader/run/run.h"

namespace upsert {
namespace {

/// An apply knows only the changes, and not what became of the upload's other records.
void take_counts_of(const KeptRun& preview, boost::json::array& loads) {
  const boost::json::value previewed = boost::json::parse(preview.json).at("loads").at(0);
  if (loads.empty()) loads.push_back(previewed);  // The preview passed over its file.
  for (const auto& [name, count] : named_counts({})) {
    const boost::json::value* shown = previewed.as_object().if_contains(name);
    if (shown != nullptr) loads.front().as_object()[name] = *shown;
  }
}

class ServedRun final : public Reviewer {
 public:
  ServedRun(const RunRequest& request, RunInputs inputs, const RunOutputs& outputs)
      : request_(&request),
        label_(&request.label),
        input_(inputs.file.duplicate(request.label.file)),
        input_listing_(std::move(inputs.listing)),
        outputs_(&outputs),
        lister_(outputs.listing, [this](Problem problem) { return in_page_terms(std::move(problem), columns_); }) {}

  RunResult run() {
    try {
      save(RunResult::cut_off(*label_, started_, ErrorKind::Terminated, "the service was stopped during this run").run);
    } catch (const std::exception& error) {
      return RunResult::cut_off(*label_, started_, ErrorKind::Internal, error.what());
    }
    const OpenFileSource source(input_.duplicate(input_.name()));
    Context context = make_context(*this);
    context.sources = {&source};
    report_ = loads_upload() ? load(context) : replay(context);

    // The outcome stands, whatever goes wrong from here on.
    try {
      complete_listing();
      RunResult result = render();
      describe_files(result.run);
      save(result.run);
      return result;
    } catch (const std::exception& error) {
      add_notice({"rows-not-kept"_code, std::string("the service could not keep this run's rows: ") + error.what()});
      return render();
    }
  }

 private:
  bool loads_upload() const { return !input_listing_; }
  bool keeps_rows() const {
    return !request_->preview && (label_->is_dry_run || !loads_upload() || request_->keeps_rows);
  }

  Counts counts() const { return report_.loads.empty() ? Counts{} : report_.loads.front().counts; }

  RunOptions run_options() const {
    RunOptions options = request_->options;
    if (!label_->undoes.empty()) {  // Both would record the load a second time.
      options.changes.reset();
      options.log_table.reset();
    }
    if (label_->is_dry_run) {
      options.intent = Intent::DryRun;
      options.show = std::max(options.show, kReportedChanges);
      options.withholds_changes = std::exchange(options.changes, std::nullopt).has_value();
    }
    return options;
  }

  Report load(const Context& context) {
    Job job{run_options(), {with_answers(request_->load, request_->answers)}};
    LoadOptions& options = job.loads.front();
    options.files = {input_.name()};
    if (keeps_rows()) job.run.changes_descriptor = outputs_->changes.descriptor();
    // With one shared name, the next upload would replace rejects that nobody has read.
    if (options.rejects) {
      std::filesystem::path path = *options.rejects;
      options.rejects = rejects_path_ = path.replace_extension(label_->id + path.extension().string());
    }

    Report report = run_job(job, context);
    // The engine blames a missing option for an upload of no known kind.
    if (report.error && !options.layout.format && report.problems.front().code == "unknown-format"_code) {
      report.error = ErrorKind::BadFile;
    }
    return report;
  }

  Report replay(const Context& context) {
    Replay replay{.run = run_options(), .file = input_.name()};
    replay.run.writers = 1;
    if (!label_->undoes.empty()) replay.direction = Direction::Undo;
    if (label_->undoes.empty()) replay.run.changes_descriptor = outputs_->changes.descriptor();
    Report report = run_replay(replay, context);
    refer_to_upload(report);
    return report;
  }

  /// A replay counts the lines of the changes file, which no client has seen.
  void refer_to_upload(Report& report) {
    std::set<std::uint64_t> lines;
    for (const Problem& problem : report.problems) lines.insert(problem.line);
    std::map<std::uint64_t, std::uint64_t> sources = find_source_lines(input_, *input_listing_, lines);
    for (Report* each : {&report, &marked_}) {
      for (Problem& problem : each->problems) problem.line = sources[problem.line];
    }
    for (LoadReport& load : report.loads) {
      if (!load.preview) continue;
      for (Preview::Change& change : load.preview->changes) change.line = 0;
    }
  }

  void began(std::span<const std::optional<Table>> tables) override {
    lister_.start_afresh();
    columns_.clear();
    if (tables.empty() || !tables.front()) return;
    hides_columns_ = tables.front()->hides_columns;
    for (const Column& column : tables.front()->columns) {
      if (!column.generated) columns_.push_back(column.name);
    }
  }

  void previewed(Transaction& transaction, const Merge& merge, const Changes& changes) override {
    if (!keeps_rows() || lister_.has(List::Changes)) return;
    lister_.list_changes(transaction.pool(), merge, changes, loads_upload());
  }

  void merged(Transaction& transaction, const Merge& merge) override {
    if (!keeps_rows()) return;
    lister_.note_why_rejected(transaction.pool().spool(), merge.bad_rows());
    if (!label_->is_dry_run) merge.preview(merge.written());
  }

  void refused(const Spool& spool, const SpoolRuns& bad_rows, const Feed& feed) override {
    if (loads_upload() && keeps_rows()) lister_.list_problems(spool, bad_rows, feed);
  }

  void committing(const Report& /*report*/) override {
    KeptRun run = RunResult::cut_off(*label_, started_, ErrorKind::CommitUnknown,
                                     "the service was stopped while this run was committing")
                      .run;
    run.appended_sha256 = appended_sha256();
    save(run);
  }

  void ended(const Report& report) override {
    marked_ = {.error = report.error, .notices = report.notices, .problems = report.problems};
  }

  void save(const KeptRun& run) const {
    if (request_->state) save_run(*request_->state, run);
  }

  void add_notice(const Notice& notice) {
    report_.notices.push_back(notice);
    marked_.notices.push_back(notice);
  }

  void complete_listing() {
    if (report_.error && !lister_.has(List::Problems)) {
      // Only a guard's refusal comes with all the changes.
      if (report_.error != ErrorKind::Guard) lister_.start_afresh();
      lister_.list_problems(marked_.problems);
    }
    if (report_.error) outputs_->changes.clear();
    if (!report_.error && loads_upload() && counts().records() == 0 && report_.notices.empty()) {
      add_notice({"empty-file"_code, "the file has no rows", {}, label_->file});
    }
    if (rejects_path_.empty()) return;
    if (std::error_code absent; report_.status == Status::Failed || counts().rejects == 0) {
      std::filesystem::remove(rejects_path_, absent);
      return;
    }
    report_.notices.push_back({"rejects-written"_code, "the rejected records are in " + rejects_path_});
    if (keeps_rows()) lister_.list_rejects(*list_parts({rejects_path_}, {}).front().open());
  }

  std::string appended_sha256() const {
    if (request_->preview) return request_->preview->appended_sha256;
    if (!request_->load.rules().appends() || outputs_->changes.size() == 0) return {};
    const ChangesReader changes(outputs_->changes);
    // Neither is there if the log table has made the load pass over its file.
    if (changes.sections().empty() || changes.sections().front().delivery.files.empty()) return {};
    return changes.sections().front().delivery.files.front().sha256;
  }

  void copy_listing() const {
    std::vector<char> buffer(std::size_t{256} << 10U);
    for (std::uint64_t at = 0, count = 0; (count = input_listing_->read_at(at, buffer)) > 0; at += count) {
      outputs_->listing.write({buffer.data(), count});
    }
  }

  void describe_files(KeptRun& run) const {
    run.files_of = label_->id;
    run.list_sizes = lister_.sizes();
    run.appended_sha256 = appended_sha256();
    // Only with the job's own `changes` does the engine refuse to delete a row that it cannot record whole.
    run.is_reversible =
        !report_.error && (keeps_rows() || request_->preview) &&
        (!hides_columns_ || counts().deletes == 0 || request_->options.changes || request_->load.soft_delete);
    if (request_->preview && !report_.error) {
      // An apply has the rows of its preview, but its own record of what it wrote.
      label_->undoes.empty() ? copy_listing() : void(run.files_of = request_->preview->files_of);
      run.list_sizes = request_->preview->list_sizes;
    }
    for (const File* file : {&outputs_->listing, &outputs_->changes}) {
      if (request_->state && ::fsync(file->descriptor()) != 0) throw_errno("write " + file->name());
    }
  }

  RunResult render() const {
    Report for_page = report_;
    for_page.problems.clear();
    for_page.notices.clear();
    for (const Problem& problem : marked_.problems) for_page.problems.push_back(in_page_terms(problem, columns_));
    std::ranges::transform(marked_.notices, std::back_inserter(for_page.notices), without_option_advice);

    boost::json::object json = report_json(report_, request_->options.show);
    if (loads_upload()) json["questions"] = questions_json(request_->load, request_->answers, marked_, input_);
    const bool shows_preview = request_->preview && !report_.error;
    if (shows_preview) take_counts_of(*request_->preview, json["loads"].as_array());
    RunResult result = RunResult::render(*label_, report_, std::move(json), for_page);
    if (shows_preview) result.run.html.loads = request_->preview->html.loads;
    return result;
  }

  const RunRequest* request_;
  const RunLabel* label_;
  File input_;
  std::optional<File> input_listing_;
  const RunOutputs* outputs_;
  Report::Clock::time_point started_ = Report::Clock::now();
  RunLister lister_;
  std::vector<std::string> columns_;  ///< Those of the table that a file may fill.
  bool hides_columns_ = false;
  std::string rejects_path_;
  Report report_;  ///< It spells options as flags.
  Report marked_;  ///< The messages of `report_`, with their options as marks.
};

}  // namespace

RunResult carry_out(const RunRequest& request, RunInputs inputs, const RunOutputs& outputs) {
  return ServedRun(request, std::move(inputs), outputs).run();
}

}  // namespace upsert
