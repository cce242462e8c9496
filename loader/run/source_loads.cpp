#include "loader/run/source_loads.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/nearest_name.h"
#include "core/base/text.h"
#include "dialects/registry.h"
#include "loader/options/job.h"
#include "loader/options/table_patterns.h"
#include "loader/options/users_sql.h"
#include "loader/planning/column_names.h"
#include "loader/run/side_reading.h"
#include "loader/run/source_columns.h"
#include "loader/run/source_filter.h"

namespace upsert {
namespace {

/// The loads of a job that name one source.
class SourceReader {
 public:
  SourceReader(const Job& job, const std::string& url, const Context& context)
      : job_(&job), target_has_schemas_(describe_database(job.run.database).has_schemas) {
    std::vector<std::string> named;
    for (std::size_t i = 0; i < job.loads.size(); ++i) {
      if (job.loads[i].from_db != url) continue;
      stated_.push_back(i);
      std::ranges::remove_copy_if(job.loads[i].from_tables, std::back_inserter(named), is_table_pattern);
    }
    const auto is_wanted = [&](const ListedTable& table) {
      return std::ranges::any_of(stated_,
                                 [&](std::size_t i) { return is_taken_by_pattern(job.loads[i], job.run, table); });
    };
    blame_source("from-db", [&] {
      source_.emplace(url, job.run, context).begin(named, is_wanted);
      for (const std::string& name : named) named_ids_.insert(source_->transaction().describe_existing(name).id);
    });
  }

  /// Finds the tables, and checks all that can be checked before a row is read.
  void expand() {
    for (const std::size_t stated : stated_) for_stated(stated, [&] { expand(stated); });
  }

  std::vector<JobLoad> read(SourceCopier& copier, Notices& notices) {
    SourceSavings savings(*source_, job_->run);
    for (const Pending& each : pending_) target_names_.insert(each.load.options.table);
    std::vector<JobLoad> loads;
    for (Pending& each : pending_) {
      for_stated(each.load.stated, [&] { read(each, savings, copier); });
      loads.push_back(std::move(each.load));
    }
    blame_source("from-db", [&] { source_->finish(); });
    savings.add_notices(notices);
    std::set<std::string> told;
    for (JobLoad& load : loads) {
      load.idle_ignores = ignored_.unmatched(ignored_names_[load.stated]);
      if (load.options.from_query) continue;  // Its columns are left out as a file's are, with the same notice.
      for (Notice notice : load.idle_ignores) {
        notice.message += ", so it has no effect";
        if (told.insert(notice.message).second) notices.push_back(std::move(notice));
      }
    }
    return loads;
  }

 private:
  struct Pending {
    JobLoad load;
    SourceTable table;  ///< Empty for a query that is yet to be opened.
  };

  void for_stated(std::size_t stated, const std::function<void()>& step) const try {
    step();
  } catch (Failure& failure) {
    if (job_->loads.size() > 1) failure.name_load(job_->loads[stated].label());
    throw;
  }

  void expand(std::size_t stated) {
    const LoadOptions& load = job_->loads[stated];
    if (load.from_query) {
      pending_.push_back({{stated, load}});
      return;
    }
    require_matches(load);
    std::vector<SourceTable> tables;
    blame_source("from-db", [&] { tables = tables_of(load); });
    validate_for_tables(*job_, load, tables.size());
    ignored_names_[stated] = IgnoredColumns::names_in(load, tables);
    for (const SourceTable& table : tables) {
      LoadOptions options = for_one_of(load, tables, table.table);
      options.from_tables = {table.table.name};
      options.is_of_pattern = table.table.excludes_heirs;
      options.mirrors_source = load.table.empty();
      if (options.mirrors_source) options.table = take_name(table.listed);
      if (tables.size() > 1) options.name.clear();
      pending_.push_back({{stated, std::move(options)}, table});
    }
  }

  void require_matches(const LoadOptions& load) const {
    for (const std::string& name : load.from_tables) {
      if (is_table_pattern(name)) require_match("`from-table`"_msg, name, selects);
    }
    for (const std::string& name : load.excepted) require_match("`except`"_msg, name, names_table);
  }

  void require_match(std::string_view option, const std::string& name, decltype(&selects) matches) const {
    const std::vector<ListedTable>& tables = source_->tables();
    if (std::ranges::any_of(tables, [&](const ListedTable& table) { return matches(name, table); })) return;
    std::vector<std::string> names;
    names.reserve(tables.size());
    for (const ListedTable& table : tables)
      names.push_back(table.is_in_default_schema ? table.name : qualified_name(table));
    throw setup_error("no-table"_code,
                      fmt::format("{} {} matches no table of {}", option, in_quotes(name), source_->info().name),
                      {hint_at_nearest(name, names), names.empty() ? "" : "its tables are " + list_of_names(names)});
  }

  /// A table that any load names is no pattern's.
  std::vector<SourceTable> tables_of(const LoadOptions& load) {
    Transaction& source = source_->transaction();
    std::vector<SourceTable> tables;
    std::set<std::string> ids;
    for (const std::string& name : load.from_tables) {
      if (is_table_pattern(name)) continue;
      Table table = source.describe_existing(name);
      if (ids.insert(table.id).second) tables.push_back({listing_of(table), std::move(table)});
    }
    for (const ListedTable& listed : source_->tables()) {
      if (named_ids_.contains(listed.id) || !is_taken_by_pattern(load, job_->run, listed)) continue;
      tables.push_back({listed, source.describe_existing(listed.id)});
      tables.back().table.excludes_heirs = true;
    }
    return tables;
  }

  ListedTable listing_of(const Table& table) const {
    if (!source_->info().has_schemas) return {.id = table.id, .name = table.name};
    const bool is_qualified = table.name.starts_with(table.schema + '.');
    return {table.id, table.schema, table.name.substr(is_qualified ? table.schema.size() + 1 : 0)};
  }

  // A load finds its table whatever the letter case, so names that differ only in that would meet.
  std::string take_name(const ListedTable& table) {
    std::string name = target_has_schemas_ ? qualified_name(table) : table.name;
    const ListedTable& holder = taken_names_.try_emplace(ascii_lower(name), table).first->second;
    if (holder.id == table.id) return name;  // Whether two loads of one table fit together shows when they are planned.
    throw setup_error("same-name"_code,
                      fmt::format("tables {} and {} would both be loaded into {}", in_quotes(qualified_name(holder)),
                                  in_quotes(qualified_name(table)), in_quotes(name)),
                      "in a job, give one of them a load with a `table` of its own"_msg);
  }

  /// A load's table as it is before the lock. The first call asks for those of all the loads.
  const std::optional<Table>& target_of(const LoadOptions& load) {
    if (!targets_.empty()) return targets_.at(load.table);
    std::vector<Transaction::TableToLock> wanted;
    wanted.reserve(target_names_.size());
    for (const std::string& name : target_names_)
      wanted.push_back({name, true, [](const Table&) { return Lock::None; }});
    const bool creates = std::ranges::any_of(job_->loads, &LoadOptions::create);
    read_aside(job_->run.database, job_->run, {.creates = creates}, source_->transaction().context(),
               [&](Transaction& target) {
                 for (std::size_t i = 0; std::optional<Table> & table : target.lock_and_begin(wanted))
                   targets_[wanted[i++].name] = std::move(table);
               });
    return targets_.at(load.table);
  }

  void read(Pending& pending, SourceSavings& savings, SourceCopier& copier) {
    JobLoad& load = pending.load;
    SourceTable& source = pending.table;
    LoadOptions& options = load.options;
    if (options.from_query) {
      const UserStatement query = parse_users_sql("from-query", *options.from_query, job_->run.variables);
      blame_source("from-query", [&] { source.table = source_->transaction().ask(OpenQuery{query}); });
      ignored_names_[load.stated] = IgnoredColumns::names_in(options, {&source, 1});
    }
    const std::vector<std::string> ignored = ignored_.find(ignored_names_[load.stated], source);
    ScanSpec spec{.table = source.table, .columns = source.table.columns};
    if (!options.from_query) {  // A role need not be allowed to read what is ignored.
      std::erase_if(spec.columns, [&](const Column& column) { return std::ranges::count(ignored, column.name) > 0; });
      options.ignored.clear();
    }
    if (spec.columns.empty()) {
      throw setup_error("no-column"_code,
                        fmt::format("table {} has no column left to read", in_quotes(spec.table.name)),
                        options.is_of_pattern ? offer({"except", spec.table.name}, "leave it out with {}") : Hint());
    }
    // The user's SQL may make a missing table with any types.
    if (may_filter_at_source(options) && (target_of(options) || job_->run.before.empty()))
      spec.predicates = source_predicates(source_->transaction(), spec, options, target_of(options));
    load.placeholders = savings.spare_rows(spec, options, [&]() -> auto& { return target_of(options); });
    spec.table.address.clear();
    load.copy = copier.copy(*source_, options, spec);
  }

  const Job* job_;
  bool target_has_schemas_;
  std::vector<std::size_t> stated_;
  std::optional<SourceDatabase> source_;
  std::set<std::string> named_ids_;
  std::map<std::string, ListedTable> taken_names_;  ///< By the target's name, in lower case.
  std::vector<Pending> pending_;
  std::set<std::string> target_names_;
  std::map<std::string, std::optional<Table>> targets_;
  IgnoredColumns ignored_;
  std::map<std::size_t, std::vector<std::string>> ignored_names_;  ///< For each stated load.
};

}  // namespace

std::vector<JobLoad> expand_and_read_sources(const Job& job, const Context& context, Notices& notices) {
  std::vector<std::vector<JobLoad>> of_stated(job.loads.size());
  std::set<std::string> urls;
  SourceCopier copier(job.run, notices);
  for (std::size_t i = 0; i < job.loads.size(); ++i) {
    const std::optional<std::string>& url = job.loads[i].from_db;
    if (!url) of_stated[i].push_back({i, job.loads[i]});
    if (!url || !urls.insert(*url).second) continue;
    SourceReader reader(job, *url, context);
    reader.expand();
    for (JobLoad& load : reader.read(copier, notices)) of_stated[load.stated].push_back(std::move(load));
  }
  std::vector<JobLoad> loads;
  for (std::vector<JobLoad>& some : of_stated) std::ranges::move(some, std::back_inserter(loads));
  if (loads.empty()) throw setup_error("no-table"_code, "every table that `from-table` matches is left out"_msg);
  return loads;
}

void note_tables_gone(Transaction& target, const Job& job, std::span<const std::optional<Table>> loaded) {
  std::vector<LoadOptions> patterns;
  std::ranges::copy_if(job.loads, std::back_inserter(patterns), [](const LoadOptions& load) {
    return load.table.empty() && std::ranges::any_of(load.from_tables, is_table_pattern);
  });
  if (patterns.empty()) return;
  std::set<std::string> ids;
  for (const std::optional<Table>& table : loaded) ids.insert(table ? table->id : "");
  std::vector<std::string> gone;
  for (const ListedTable& table : target.ask(ListBaseTables{})) {
    const auto would_take = [&](const LoadOptions& load) { return could_have_copied(load, job.run, table); };
    if (!ids.contains(table.id) && std::ranges::any_of(patterns, would_take))
      gone.push_back(table.is_in_default_schema ? table.name : qualified_name(table));
  }
  if (gone.empty()) return;
  target.report().notices.push_back(
      {"tables-kept"_code, "not in the source, so left as they are: " + list_of_names(gone)});
}

}  // namespace upsert
