#include "apps/service/served_run.h"

#include <unistd.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <filesystem>
#include <utility>

#include "apps/common/process.h"
#include "apps/service/advice.h"
#include "apps/service/run_lister.h"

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

class ServedRun final : public Observer {
 public:
  ServedRun(const RunRequest& request, RunInputs inputs, const RunOutputs& outputs)
      : request_(&request),
        label_(&request.label),
        input_(inputs.file.duplicate(request.label.file)),
        input_listing_(std::move(inputs.listing)),
        outputs_(&outputs),
        lister_(outputs.listing) {}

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
      add_notices();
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
  bool keeps_rows() const { return label_->is_dry_run || !loads_upload() || request_->keeps_rows; }

  Counts counts() const { return report_.loads.empty() ? Counts{} : report_.loads.front().counts; }

  RunOptions run_options() const {
    RunOptions options = request_->options;
    if (!label_->undoes.empty()) {  // Both would record the load a second time.
      options.changes.reset();
      options.log_table.reset();
    }
    if (keeps_rows()) options.changes_descriptor = outputs_->changes.descriptor();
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
    Report report = run_replay(replay, context);
    for (std::size_t i = 0; i < report.problems.size(); ++i) {  // No client has seen the changes file and its lines.
      marked_.problems[i].line = report.problems[i].line = source_of_line(input_, report.problems[i].line);
    }
    return report;
  }

  void began(std::span<const std::optional<Table>> tables) override {
    lister_.start_afresh();
    columns_.clear();
    if (tables.empty() || !tables.front()) return;
    for (const Column& column : tables.front()->columns) {
      if (!column.generated) columns_.push_back(column.name);
    }
  }

  void refused(const Problem& problem) override {
    if (loads_upload() && keeps_rows()) lister_.add_problem(in_page_terms(problem, columns_));
  }

  void rejected(const boost::json::object& record, std::span<const Problem> marked) override {
    std::vector<Problem> problems;
    for (const Problem& problem : marked) problems.push_back(in_page_terms(problem, columns_));
    if (keeps_rows()) lister_.add_reject(record, problems);
  }

  void committing() override {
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

  void add_notices() {
    if (!report_.error && loads_upload() && counts().records() == 0 && report_.notices.empty()) {
      add_notice({"empty-file"_code, "the file has no rows", {}, label_->file});
    }
    if (rejects_path_.empty()) return;
    if (std::error_code absent; report_.status == Status::Failed || counts().rejects == 0) {
      std::filesystem::remove(rejects_path_, absent);
      return;
    }
    report_.notices.push_back({"rejects-written"_code, "the rejected records are in " + rejects_path_});
  }

  void complete_listing() {
    const bool applies_upload = request_->preview && label_->undoes.empty();
    if (!report_.error && applies_upload) lister_.copy_rejects({*input_listing_, input_, List::Rejects});
    if (!lister_.has_problems()) {
      for (const Problem& problem : marked_.problems) lister_.add_problem(in_page_terms(problem, columns_));
    }
    ListingWriter& listing = lister_.finish();
    if (report_.error && report_.error != ErrorKind::Guard) outputs_->changes.clear();  // Only a guard sees them all.
    if (outputs_->changes.size() == 0 || report_.loads.empty() || !report_.loads.front().preview) return;
    listing.index(outputs_->changes, applies_upload ? ListReader(*input_listing_, input_, List::Changes).columns()
                                                    : ChangeLister(*report_.loads.front().preview).columns());
  }

  std::string appended_sha256() const {
    if (!label_->undoes.empty() || !request_->load.rules().appends()) return {};
    // There is none if the log table has made the load pass over its file.
    const boost::json::value digests = load_in(outputs_->changes)["sha256"];
    return digests.is_array() && !digests.get_array().empty() ? std::string(digests.at(0).as_string()) : "";
  }

  void describe_files(KeptRun& run) const {
    run.files_of = label_->id;
    run.list_sizes = lister_.sizes();
    run.appended_sha256 = appended_sha256();
    run.is_reversible =
        !report_.error && keeps_rows() && std::ranges::all_of(report_.loads, &LoadReport::is_reversible);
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
  std::string rejects_path_;
  Report report_;  ///< It spells options as flags.
  Report marked_;  ///< The messages of `report_`, with their options as marks.
};

}  // namespace

RunResult carry_out(const RunRequest& request, RunInputs inputs, const RunOutputs& outputs) {
  return ServedRun(request, std::move(inputs), outputs).run();
}

}  // namespace upsert
