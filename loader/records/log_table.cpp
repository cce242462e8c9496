#include "loader/records/log_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <map>
#include <set>
#include <sstream>
#include <tuple>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/calendar.h"
#include "core/values/comparer.h"
#include "core/values/conversion.h"
#include "core/values/time_spelling.h"
#include "loader/planning/column_names.h"
#include "loader/planning/readings.h"
#include "loader/reports/json_output.h"
#include "sources/remote_name.h"

namespace upsert {
namespace {

namespace json = boost::json;

constexpr std::string_view kFlag = "`log-table`"_msg;
constexpr std::array<std::string_view, 4> kIdentityColumns{"table_schema", "scope", "set_values", "sources"};

struct LogValue {
  std::string name;
  Type type = Type::Text;
  std::optional<std::string> text;
  bool is_required = true;  ///< Optional columns are skipped if the table lacks them.
};

Cell::Kind cell_kind_of(Type type) {
  if (type == Type::Text) return Cell::Kind::Quoted;
  return type == Type::Instant ? Cell::Kind::Time : Cell::Kind::Number;
}

/// The scope as canonical JSON, which is the same however its values were spelt.
std::string scope_json(const LoadIdentity& identity) {
  ValueComparer comparer(identity.scope.timezone);
  std::map<std::string, json::value> values;
  for (const std::string& condition : identity.conditions) values[std::string(json_text(condition))] = true;
  for (const Predicate& predicate : identity.scope.predicates) {
    if (predicate.equals.empty()) continue;
    const Column& column = identity.scope.columns[predicate.column];
    const Value value = comparer.canonical(column.type, decode_cell(predicate.equals));
    values[column.name] = value.is_null() ? json::value() : json::value(json_text(to_text(value)));
  }
  return serialise(json::object(values.begin(), values.end()));
}

std::vector<LoggedFile> version_1_files(const std::string& names, const std::string& digests) {
  std::vector<LoggedFile> files;
  std::istringstream words(digests);
  for (std::string digest; words >> digest;) files.push_back({.file = {names, digest}, .is_version_1 = true});
  return files;
}

std::int64_t end_of(const std::string& started, const std::string& seconds) {
  const ClockTime start = parse_clock_time(started).value_or(ClockTime{});
  return start.micros - start.offset.value_or(0) +
         static_cast<std::int64_t>(std::clamp(parse_double(seconds).value_or(0), 0.0, 1e9) * kMicrosPerSecond);
}

std::string joined(const Delivery& delivery, std::string DeliveredFile::* member) {
  std::string text;
  for (const DeliveredFile& file : delivery.files) {
    if (!(file.*member).empty()) text += (text.empty() ? "" : " ") + without_version(file.*member);
  }
  return std::string(json_text(text));
}

/// A table's name shows its schema only if the search path would not find it.
bool is_named(const Table& table, std::string_view name) {
  const std::string prefix = table.schema + '.';
  const auto bare = [&](std::string_view each) { return each.starts_with(prefix) ? each.substr(prefix.size()) : each; };
  return bare(name) == bare(table.name);
}

}  // namespace

LoadIdentity identity_of(const Plan& plan) {
  LoadIdentity identity{plan.scan_spec(), plan.conditions, plan.rules.deletes_missing_rows()};
  std::erase_if(identity.scope.predicates, [&](const Predicate& each) { return !plan.has_stated_scope(each.column); });
  return identity;
}

/// One row of the log.
struct LogTable::LoggedLoad {
  std::vector<LoggedFile> entries;
  std::optional<std::string> scope;  ///< Not known in version 1.
  std::int64_t end = 0;
};

LogTable::LogTable(Transaction& transaction, std::string name)
    : transaction_(&transaction), name_(std::move(name)), table_(transaction.describe(name_)) {}

bool LogTable::has_version_2_columns() const {
  const ColumnNames names(*table_);
  return std::ranges::all_of(kIdentityColumns,
                             [&](std::string_view name) { return names.find(std::string(name)).has_value(); });
}

void LogTable::pass_over_logged(const LoadIdentity& identity, Delivery& delivery, const FolderTest& counts) const {
  if (identity.is_sync) {
    pass_over_repeated_sync(identity, delivery, counts);
    return;
  }
  std::map<std::string, std::vector<LoggedFile>> entries;  // Only those that have the digest of a delivered file.
  for (const DeliveredFile& file : delivery.files) entries.try_emplace(file.sha256);
  read_loads(identity, [&](const LoggedLoad& load) {
    for (const LoggedFile& entry : load.entries) {
      if (const auto equal = entries.find(entry.file.sha256); equal != entries.end()) equal->second.push_back(entry);
    }
  });
  std::set<std::tuple<std::string, std::string, FolderValues>> earlier;
  for (DeliveredFile& file : delivery.files) {
    if (file.sha256.empty()) continue;
    std::vector<LoggedFile>& equal = entries.at(file.sha256);
    // Version 1 entries of other names go last, so that others decide the matter before an ambiguous one can throw.
    std::ranges::partition(equal, [&](const LoggedFile& entry) { return !entry.is_version_1 || entry.names(file); });
    file.is_loaded = earlier.emplace(file.sha256, file.sheet, folder_values(file.name, counts)).second &&
                     std::ranges::none_of(equal, [&](const LoggedFile& entry) {
                       return holds(entry, identity, delivery, file, counts);
                     });
  }
}

void LogTable::pass_over_repeated_sync(const LoadIdentity& identity, Delivery& delivery,
                                       const FolderTest& counts) const {
  std::multimap<std::string, LoggedFile> latest;
  for (LoggedFile& entry : read_latest(identity)) latest.emplace(entry.file.sha256, entry);
  if (latest.size() != delivery.files.size()) return;
  for (const DeliveredFile& file : delivery.files) {
    const auto [first, end] = latest.equal_range(file.sha256);
    const auto same = std::find_if(
        first, end, [&](const auto& each) { return holds(each.second, identity, delivery, file, counts); });
    if (same == end) return;
    latest.erase(same);
  }
  for (DeliveredFile& file : delivery.files) file.is_loaded = false;
}

std::multimap<std::string, DeliveredFile> LogTable::files_by_version(const LoadIdentity& identity,
                                                                     const std::string& mode) const {
  std::multimap<std::string, DeliveredFile> files;
  if (identity.is_sync) {
    for (const LoggedFile& entry : read_latest(identity)) {
      if (entry.is_of_mode(mode)) files.emplace(version_in(entry.file.name), entry.file);
    }
    return files;
  }
  std::map<std::pair<std::string, std::string>, LoggedFile> latest;
  read_files(identity, mode, [&](const LoggedFile& entry) {
    if (!is_remote(entry.file.name)) return;
    LoggedFile& known = latest.try_emplace({without_version(entry.file.name), entry.file.sheet}, entry).first->second;
    if (entry.end >= known.end) known = entry;
  });
  for (const auto& [name, entry] : latest) files.emplace(version_in(entry.file.name), entry.file);
  return files;
}

std::int64_t LogTable::read_files(const LoadIdentity& identity, const std::string& mode,
                                  const std::function<void(const LoggedFile&)>& visit) const {
  const std::string scope = scope_json(identity);
  std::int64_t others_end = std::numeric_limits<std::int64_t>::min();
  read_loads(identity, [&](const LoggedLoad& load) {
    const bool has_scope = load.scope.value_or(scope) == scope;
    for (const LoggedFile& entry : load.entries) {
      if (has_scope && entry.is_of_mode(mode)) {
        visit(entry);
      } else if (!entry.was_passed_over && (has_scope || scope == "{}" || load.scope == "{}")) {
        others_end = std::max(others_end, load.end);
      }
    }
  });
  return others_end;
}

/// The files of the latest row for the load's table and scope. A version 1 row serves only a load that has no scope.
std::vector<LoggedFile> LogTable::read_latest(const LoadIdentity& identity) const {
  const std::string scope = scope_json(identity);
  std::optional<LoggedLoad> latest;
  read_loads(identity, [&](const LoggedLoad& load) {
    if (load.scope.value_or("{}") == scope && (!latest || load.end >= latest->end)) latest = load;
  });
  return latest ? latest->entries : std::vector<LoggedFile>();
}

/// Shows `visit` each row for the load's table, whatever its scope.
void LogTable::read_loads(const LoadIdentity& identity, const std::function<void(const LoggedLoad&)>& visit) const {
  if (!table_) return;
  const ColumnNames names(*table_);
  std::vector<std::string_view> wanted{"table_name", "files", "sha256", "started"};
  if (has_version_2_columns()) {
    wanted.insert(wanted.end(), kIdentityColumns.begin(), kIdentityColumns.end());
    if (names.find("seconds")) wanted.emplace_back("seconds");
  }
  ScanSpec log{.table = *table_};
  for (const std::string_view name : wanted)
    log.columns.push_back(table_->columns[names.require(std::string(name), kFlag)]);

  transaction_->scan(log, [&](std::span<const Value> values) {
    const auto text = [&](std::string_view name) {
      const auto column = static_cast<std::size_t>(std::ranges::find(wanted, name) - wanted.begin());
      return column < values.size() ? to_text(values[column]) : "";
    };
    const bool is_version_1 = text("sources").empty();
    const bool is_of_table = is_version_1 ? text("table_name") == identity.scope.table.name
                                          : text("table_schema") == identity.scope.table.schema &&
                                                is_named(identity.scope.table, text("table_name"));
    if (!is_of_table) return;
    LoggedLoad load{is_version_1 ? version_1_files(text("files"), text("sha256")) : parse_sources(text("sources")),
                    is_version_1 ? std::nullopt : std::optional(text("scope")),
                    end_of(text("started"), text("seconds"))};
    for (LoggedFile& entry : load.entries) {
      entry.scope = text("scope");
      entry.set_values = text("set_values");
      entry.end = load.end;
    }
    visit(load);
  });
}

/// Whether `entry`, which has the same digest as `file`, shows that the file is already loaded.
bool LogTable::holds(const LoggedFile& entry, const LoadIdentity& identity, const Delivery& delivery,
                     const DeliveredFile& file, const FolderTest& counts) const {
  if (!entry.is_version_1) {
    if (entry.file.sheet != file.sheet || entry.scope != scope_json(identity) || !entry.is_of_mode(delivery.mode))
      return false;
    return entry.names(file) || (entry.set_values == delivery.set_values &&
                                 folder_values(entry.file.name, counts) == folder_values(file.name, counts));
  }
  if (!entry.names(file) && !folder_values(file.name, counts).empty()) return false;
  if (entry.names(file) ||
      std::ranges::all_of(identity.scope.predicates, [](const Predicate& each) { return each.equals.empty(); }))
    return true;
  std::string statements = "give the log table the columns that tell:";
  for (const std::string_view column : kIdentityColumns) {
    statements += fmt::format(" ALTER TABLE {} ADD {} text;", table_->id, column);
  }
  Hint hint = statements;
  if (has_version_2_columns()) {
    if (!scope_has_rows(identity)) return false;  // The file cannot have been loaded into a scope that has no rows.
    hint = offer(left_out("log-table"),
                 "this scope has rows already; if the file is not among them, load it once without {}");
  }
  throw Failure(ErrorKind::Guard,
                Problem{"unclear-resend"_code,
                        "the log table holds these very bytes under another name, and does not say for which "
                        "scope, so this may be a file that was sent again, or a new one",
                        hint, file.name});
}

bool LogTable::scope_has_rows(const LoadIdentity& identity) const {
  bool has_rows = false;
  transaction_->scan(identity.scope, [&](std::span<const Value>) { has_rows = true; });
  return has_rows;
}

void LogTable::add(const LoadIdentity& identity, const Delivery& delivery, const Counts& counts) {
  Report& report = transaction_->report();
  report.stop_clock();
  std::vector<LogValue> values{{"started", Type::Instant, to_text(instant_of(report.started))},
                               {"table_name", Type::Text, identity.scope.table.name},
                               {"files", Type::Text, joined(delivery, &DeliveredFile::name)},
                               {"sha256", Type::Text, joined(delivery, &DeliveredFile::sha256)}};
  for (const auto& [name, count] : named_counts(counts))
    values.push_back({std::string(name), Type::Integer, std::to_string(count), name != "markers"});
  // A version 1 table may have a column of the user's own under one of the newer names.
  if (can_learn()) {
    std::optional<std::string> changes = report.changes_file;
    if (changes && !is_remote(*changes)) changes = std::filesystem::absolute(*changes);
    if (changes) changes = std::string(json_text(*changes));
    values.insert(values.end(), {{"table_schema", Type::Text, identity.scope.table.schema},
                                 {"scope", Type::Text, scope_json(identity)},
                                 {"set_values", Type::Text, delivery.set_values},
                                 {"sources", Type::Text, sources_json(delivery, identity.is_sync)},
                                 {"seconds", Type::Real, fmt::format("{:.3f}", report.seconds), false},
                                 {"changes_file", Type::Text, changes, false}});
  }
  if (!table_) {
    Define definition{name_};
    for (const LogValue& value : values) definition.columns.push_back({value.name, {.type = value.type}});
    table_ = transaction_->ask(definition);
  }

  const ColumnNames names(*table_);
  std::erase_if(values, [&](const LogValue& value) { return !value.is_required && !names.find(value.name); });
  follow_stored_spellings(*transaction_, *table_, std::array{names.require("started", kFlag)}, {});
  ScanSpec log{.table = *table_};
  Bytes cells;
  for (const LogValue& each : values) {
    const Column& column = log.columns.emplace_back(table_->columns[names.require(each.name, kFlag)]);
    Converter converter(column, {});
    Value value = Value::null();
    if (each.text && !converter.convert({cell_kind_of(each.type), *each.text}, value)) {
      throw setup_error("bad-log-table"_code,
                        fmt::format("{}: column {}: {}", kFlag, in_quotes(column.name), converter.problem().message));
    }
    append_cell(cells, value);
  }
  if (const std::optional<Problem> refusal = transaction_->ask(InsertRow{log, std::string(cells.view())})) {
    throw Failure(ErrorKind::Setup, about(fmt::format("{}: the database refuses the row", kFlag), *refusal));
  }
}

}  // namespace upsert
