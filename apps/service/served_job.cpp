#include "apps/service/served_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "dialects/registry.h"
#include "loader/options/job.h"
#include "loader/reports/json_output.h"
#include "loader/run/run.h"
#include "sources/output_file.h"

namespace upsert {

ServedJob::ServedJob(Job job, std::size_t parallel) : job_(std::move(job)), parallel_(parallel) {
  require_database(job_.run);
  if (job_.run.changes && !provide_folder(*job_.run.changes)) {
    throw setup_error(
        "bad-option"_code, fmt::format("`changes` \"{}\" is not a folder"_msg, *job_.run.changes),
        "a service needs one, in which each run gets a file of its own; end the path in / to have it made");
  }
  std::set<std::string> names;
  for (LoadOptions& load : job_.loads) {
    load.files = {"-"};
    validate({job_.run, {load}});
    if (load.name.empty()) load.name = load.table;
    if (!names.insert(load.name).second) {
      throw setup_error("bad-job-file"_code, fmt::format("two loads go by {}", in_quotes(load.name)),
                        "give each a name");
    }
  }
  database_name_ = json_text(describe_database(job_.run.database).name);
  if (parallel_ > 1) share_memory();
}

void ServedJob::share_memory() {
  if (!describe_database(job_.run.database).many_writers) {
    throw setup_error("conflicting-options"_code, "`parallel` needs PostgreSQL: SQLite has one writer at a time"_msg);
  }
  job_.run.memory = share_of_memory(job_.run, parallel_);
}

const LoadOptions* ServedJob::find_load(std::string_view name) const {
  const auto load = std::ranges::find(job_.loads, name, &LoadOptions::name);
  return load == job_.loads.end() ? nullptr : &*load;
}

}  // namespace upsert
