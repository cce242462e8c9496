#include "apps/service/served_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "dialects/registry.h"
#include "loader/options/job.h"
#include "loader/reports/json_output.h"
#include "loader/run/run.h"
#include "sources/output_file.h"

namespace upsert {
namespace {

/// Only the database knows which names mean one table. Taking two tables for one costs no more than a wait.
std::string loose_table_name(std::string_view table) {
  std::string name = ascii_lower(table.substr(table.rfind('.') + 1));
  std::erase(name, '"');
  return name;
}

}  // namespace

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
  const DatabaseInfo database = describe_database(job_.run.database);
  database_name_ = json_text(database.name);
  if (!database.path.empty())
    database_file_ = json_text(std::filesystem::weakly_canonical(std::filesystem::absolute(database.path)).string());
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

const LoadOptions* ServedJob::find_load_for(const RunLabel& earlier) const {
  if (!database_file_.empty() && !earlier.target.place.empty() && earlier.target.place != database_file_)
    return nullptr;
  const LoadOptions* found = nullptr;
  for (const LoadOptions& load : job_.loads) {
    if (loose_table_name(load.table) == earlier.table && (found == nullptr || load.name == earlier.load)) found = &load;
  }
  return found;
}

RunLabel label_for(const LoadOptions& load) {
  RunLabel label{.load = load.name, .table = loose_table_name(load.table)};
  std::vector<std::string>& scope = label.target.scope;
  for (const auto& [column, value] : load.scope) {
    label.target.values.emplace_back(json_text(column), json_text(value));
    scope.emplace_back(json_text(fmt::format("{}={}", column, value)));
  }
  for (const Condition& bound : load.scope_bounds) scope.emplace_back(json_text(bound.text()));
  for (const std::string& column : load.scope_groups) scope.emplace_back(json_text(column + " is in the file"));
  return label;
}

}  // namespace upsert
