#include "apps/service/served_run.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <filesystem>
#include <utility>

#include "apps/common/process.h"
#include "apps/service/advice.h"
#include "apps/service/run_lister.h"
#include "loader/reports/json_output.h"
#include "loader/reports/render.h"
#include "loader/run/run.h"
#include "sources/sha256.h"

namespace upsert {
namespace {

/// An apply knows only the changes, and not what became of the upload's other records.
void take_counts_of(const boost::json::object& preview, boost::json::object& json) {
  const boost::json::object& previewed = preview.at("loads").at(0).as_object();
  boost::json::array& loads = json["loads"].as_array();
  if (loads.empty()) loads.emplace_back(previewed);  // The preview passed over its file.
  for (const auto& [name, count] : named_counts({})) {
    if (previewed.contains(name)) loads.front().as_object()[name] = previewed.at(name);
  }
  if (preview.contains("labels")) json["labels"] = preview.at("labels");
}

/// Nor does it know which of the table's rows the load counted, as within the groups of a bare scope.
void take_sizes_of(const boost::json::object& preview, LoadReport& load) {
  const auto size = [&](std::string_view name) {
    const boost::json::value& rows = preview.at("loads").at(0).at(name);
    return rows.is_null() ? std::nullopt : std::optional(rows.to_number<std::uint64_t>());
  };
  load.rows_before = size("rows_before");
  load.rows_after = size("rows_after");
}

class ServedRun final : public Observer {
 public:
  ServedRun(const RunRequest& request, RunInputs inputs, const RunOutputs& outputs)
      : request_(&request),
        label_(request.label),
        input_(inputs.file.duplicate(request.label.file)),
        input_listing_(std::move(inputs.listing)),
        outputs_(&outputs),
        lister_(outputs.listing),
        source_lines_(input_),
        questions_(request.load, request.answers) {}

  RunResult run() {
    try {
      save(RunResult::cut_off(label_, started_, ErrorKind::Terminated, "the service was stopped during this run").run);
    } catch (const std::exception& error) {
      return RunResult::cut_off(label_, started_, ErrorKind::Internal, error.what());
    }
    const OpenFileSource source(input_.duplicate(input_.name()));
    Context context = make_context(*this);
    context.sources = {&source};
    report_ = loads_upload() ? load(context) : replay(context);

    // The outcome stands, whatever goes wrong from here on.
    try {
      add_notices();
      complete_listing();
      note_database();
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
  bool keeps_rows() const { return label_.is_dry_run || !loads_upload() || request_->keeps_rows; }

  Counts counts() const { return report_.loads.empty() ? Counts{} : report_.loads.front().counts; }

  boost::json::object preview_json() const { return boost::json::parse(request_->preview.value().json).as_object(); }

  RunOptions run_options() const {
    RunOptions options = request_->options;
    if (!label_.undoes.empty()) {  // Both would record the load a second time.
      options.changes.reset();
      options.log_table.reset();
    }
    if (keeps_rows()) options.changes_descriptor = outputs_->changes.descriptor();
    if (label_.is_dry_run) {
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
      options.rejects = rejects_path_ = path.replace_extension(label_.id + path.extension().string());
    }

    Report report = run_job(job, context);
    // The engine blames a missing option for an upload of no known kind.
    if (report.error && !options.layout.format && report.problems.front().code == "unknown-format"_code) {
      report.error = ErrorKind::BadFile;
    }
    return report;
  }

  Report replay(const Context& context) {
    Replay replay{.run = run_options(),
                  .file = input_.name(),
                  .skip_conflicts = request_->skips_conflicts,
                  .same_database = true};
    replay.run.writers = 1;
    if (!label_.undoes.empty()) replay.direction = Direction::Undo;
    Report report = run_replay(replay, context);
    for (std::size_t i = 0; i < report.problems.size(); ++i)
      marked_.problems[i].line = report.problems[i].line = source_lines_.of_line(report.problems[i].line);
    if (request_->preview && !report.error && !report.loads.empty())
      take_sizes_of(preview_json(), report.loads.front());
    return report;
  }

  void began(std::span<const std::optional<Table>> tables) override {
    lister_.start_afresh();
    columns_.clear();
    skipped_.clear();
    if (tables.empty() || !tables.front()) return;
    label_.target.table = json_text(tables.front()->id);
    for (const Column& column : tables.front()->columns) {
      if (!column.generated) columns_.push_back(column.name);
    }
  }

  void refused(const Problem& problem) override {
    questions_.hear(problem);
    Problem listed = in_page_terms(problem, columns_);
    if (!loads_upload()) listed.line = source_lines_.of_line(problem.line);
    if (keeps_rows()) lister_.add_problem(listed);
    if (problem.code == "conflict-skipped"_code) skipped_ = sha256_of(skipped_ + std::to_string(problem.line));
  }

  void rejected(const boost::json::object& record, std::span<const Problem> marked) override {
    std::vector<Problem> problems;
    for (const Problem& problem : marked) {
      questions_.hear(problem);
      problems.push_back(in_page_terms(problem, columns_));
    }
    if (keeps_rows()) lister_.add_reject(record, problems);
  }

  // Only now is the table certain, since the job's `before` may change the search path.
  void committing() override {
    if (const std::string& own = request_->label.target.table; !own.empty() && own != label_.target.table) {
      throw Failure(ErrorKind::Guard, "other-database"_code,
                    fmt::format("the run was of table {}, and its name now stands for {}", own, label_.target.table));
    }
    if (request_->preview && request_->preview->skipped != skipped_) {
      throw Failure(ErrorKind::Guard, "conflict"_code, "the rows that this undo must skip are not those of its preview",
                    offer({"skip-conflicts"}, "preview it again, with {}"));
    }
    save(RunResult::cut_off(label_, started_, ErrorKind::CommitUnknown,
                            "the service was stopped while this run was committing")
             .run);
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
    if (const auto warning = loads_upload() ? questions_.conclude(marked_, input_) : std::nullopt) add_notice(*warning);
    if (!report_.error && loads_upload() && counts().records() == 0 && report_.notices.empty()) {
      add_notice({"empty-file"_code, "the file has no rows", {}, label_.file});
    }
    if (rejects_path_.empty()) return;
    if (std::error_code absent; report_.status == Status::Failed || counts().rejects == 0) {
      std::filesystem::remove(rejects_path_, absent);
      return;
    }
    report_.notices.push_back({"rejects-written"_code, "the rejected records are in " + rejects_path_});
  }

  void complete_listing() {
    const bool applies_upload = request_->preview && label_.undoes.empty();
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

  void note_database() {
    const boost::json::value identity = header_of(outputs_->changes)["database_identity"];
    if (identity.is_null()) return;
    label_.target.place = identity.at("place").as_string();
    label_.target.database = identity.at("name").as_string();
  }

  void describe_files(KeptRun& run) const {
    run.files_of = label_.id;
    run.list_sizes = lister_.sizes();
    run.skipped = skipped_;
    run.is_idle = !report_.error && counts().inserts + counts().changed + counts().deletes == 0;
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
    // The page lists all of these, and the report has only the first.
    std::erase_if(for_page.notices, [](const Notice& notice) { return notice.code == "conflict-skipped"_code; });

    boost::json::object json = report_json(report_, request_->options.show);
    if (loads_upload()) json["questions"] = questions_.json();
    for (const LoadReport& load : report_.loads)
      json["labels"] = {{"changed", count_label(load, "changed")}, {"deletes", count_label(load, "deletes")}};
    const bool shows_preview = request_->preview && !report_.error;
    if (shows_preview) take_counts_of(preview_json(), json);
    RunResult result = RunResult::render(label_, report_, std::move(json), for_page);
    if (shows_preview) result.run.html.loads = request_->preview->html.loads;
    return result;
  }

  const RunRequest* request_;
  RunLabel label_;
  File input_;
  std::optional<File> input_listing_;
  const RunOutputs* outputs_;
  Report::Clock::time_point started_ = Report::Clock::now();
  RunLister lister_;
  SourceLines source_lines_;  ///< For a replay, since no client has seen its changes file and that file's lines.
  Questions questions_;
  std::string skipped_;               ///< As in a KeptRun.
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
