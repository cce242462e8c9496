#include "apps/service/served_job.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "core/base/text.h"
#include "loader/options/job.h"
#include "loader/reports/render.h"
#include "loader/run/coordinator.h"
#include "loader/run/replay.h"
#include "sources/output_file.h"

namespace upsert {

ServedJob::ServedJob(Job job) : job_(std::move(job)) {
  require_database(job_.run);
  if (job_.run.changes && !provide_folder(*job_.run.changes)) {
    throw Failure(Exit::Setup, fmt::format("--changes \"{}\" is not a folder", *job_.run.changes),
                  "a service needs one, in which each run gets a file of its own; end the path in / to have it made");
  }
  std::set<std::string> names;
  for (LoadOptions& load : job_.loads) {
    load.files = {"-"};
    validate({job_.run, {load}});
    if (load.name.empty()) load.name = load.table;
    if (!names.insert(load.name).second) {
      throw Failure(Exit::Setup, fmt::format("two loads go by {}", in_quotes(load.name)), "give each a name");
    }
  }
}

Report ServedJob::load(const LoadOptions& load, const File& upload, const File* preview, const std::string& id) const {
  Job job{job_.run, {load}};
  job.loads.front().files = {upload.name()};
  job.run.open_input = &upload;
  if (preview != nullptr) {
    job.run.intent = Intent::Rehearse;
    job.run.show = std::max(job.run.show, kReportedChanges);
    job.run.changes.reset();
    job.run.open_changes = preview;
  }
  // Under the job's one name, the next upload would replace rejects that nobody has read.
  std::optional<std::string>& rejects = job.loads.front().rejects;
  if (rejects) {
    std::filesystem::path path = *rejects;
    rejects = path.replace_extension(id + path.extension().string());
  }

  Observer silent;
  Report report = run_job(job, silent);
  if (rejects && report.status != Status::Failed && report.loads.front().counts.rejects > 0) {
    report.notices.push_back("the rejected records are in " + *rejects);
  } else if (std::error_code absent; rejects) {
    std::filesystem::remove(*rejects, absent);
  }
  return report;
}

Report ServedJob::apply(const File& preview) const {
  Replay replay{.run = job_.run, .file = preview.name()};
  replay.run.open_input = &preview;
  replay.run.writers = 1;
  Observer silent;
  return run_replay(replay, silent);
}

}  // namespace upsert
