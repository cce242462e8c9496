#include "loader/records/log_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <filesystem>
#include <map>
#include <set>
#include <sstream>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/rows/bad_rows.h"
#include "core/values/comparer.h"
#include "core/values/conversion.h"
#include "loader/planning/column_names.h"
#include "loader/planning/readings.h"
#include "loader/reports/json_output.h"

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
std::string scope_json(const Plan& plan) {
  ValueComparer comparer(plan.timezone);
  std::map<std::string, json::value> values;
  for (const PlanColumn& column : plan.columns) {
    if (!column.scoped) continue;
    const Value value = comparer.canonical(column.type(), decode_cell(column.constant));
    values[column.name()] = value.is_null() ? json::value() : json::value(json_text(to_text(value)));
  }
  return serialise(json::object(values.begin(), values.end()));
}

std::string normal_name(std::string_view name) {
  return std::string(json_text(std::filesystem::path(name).lexically_normal().string()));
}

std::string sources_json(const Delivery& delivery) {
  json::array sources;
  for (const DeliveredFile& file : delivery.files) {
    if (!file.is_loaded) continue;
    json::object source{{"file", normal_name(file.name)}, {"sha256", file.sha256}};
    if (!file.sheet.empty()) source["sheet"] = json_text(file.sheet);
    sources.emplace_back(std::move(source));
  }
  return serialise(sources);
}

std::vector<DeliveredFile> parse_sources(const std::string& text) {
  std::vector<DeliveredFile> files;
  try {
    const json::value sources = json::parse(text);
    for (const json::value& source : sources.as_array()) {
      const json::value* sheet = source.as_object().if_contains("sheet");
      files.push_back({std::string(source.at("file").as_string()), std::string(source.at("sha256").as_string()),
                       sheet != nullptr ? std::string(sheet->as_string()) : ""});
    }
  } catch (const std::exception&) {
    throw Failure(ErrorKind::Setup,
                  fmt::format("{}: a row's sources, {}, are not as upsert wrote them", kFlag, in_quotes(text)));
  }
  return files;
}

std::string joined(const Delivery& delivery, std::string DeliveredFile::* member) {
  std::string text;
  for (const DeliveredFile& file : delivery.files) {
    if (!(file.*member).empty()) text += (text.empty() ? "" : " ") + file.*member;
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

/// A file that an earlier load of the same table has logged.
struct LogTable::Entry {
  DeliveredFile file;  ///< In version 1, `file.name` holds all the load's file names, separated by spaces.
  bool is_version_1 = false;
  std::string scope;
  std::string set_values;

  bool names(const DeliveredFile& other) const {
    if (!is_version_1) return file.name == normal_name(other.name);
    const std::string normal = normal_name(other.name);
    return std::ranges::any_of(std::array{other.name, normal, "./" + normal}, [&](const std::string& name) {
      return (' ' + file.name + ' ').find(' ' + name + ' ') != std::string::npos;
    });
  }
};

LogTable::LogTable(Transaction& transaction, std::string name)
    : transaction_(&transaction), name_(std::move(name)), table_(transaction.ask(Describe{name_})) {}

bool LogTable::has_version_2_columns() const {
  const ColumnNames names(*table_);
  return std::ranges::all_of(kIdentityColumns,
                             [&](std::string_view name) { return names.find(std::string(name)).has_value(); });
}

void LogTable::pass_over_logged(const Plan& plan, Delivery& delivery) const {
  std::multimap<std::string, Entry> entries;
  for (Entry& entry : table_ ? read_entries(plan, delivery) : std::vector<Entry>())
    entries.emplace(entry.file.sha256, entry);
  std::set<std::pair<std::string, std::string>> earlier;
  for (DeliveredFile& file : delivery.files) {
    if (file.sha256.empty()) continue;
    std::vector<const Entry*> equal;
    for (auto [next, end] = entries.equal_range(file.sha256); next != end; ++next) equal.push_back(&next->second);
    // Entries with the file's own name go first: they decide the matter before an ambiguous entry can throw.
    std::ranges::partition(equal, [&](const Entry* entry) { return entry->names(file); });
    file.is_loaded =
        earlier.emplace(file.sha256, file.sheet).second &&
        std::ranges::none_of(equal, [&](const Entry* entry) { return holds(*entry, plan, delivery, file); });
  }
}

/// Reads only the entries for the plan's table whose digest matches one of the delivery's files.
std::vector<LogTable::Entry> LogTable::read_entries(const Plan& plan, const Delivery& delivery) const {
  const ColumnNames names(*table_);
  std::vector<std::string_view> wanted{"table_name", "files", "sha256"};
  if (has_version_2_columns()) wanted.insert(wanted.end(), kIdentityColumns.begin(), kIdentityColumns.end());
  Plan log{.table = *table_};
  for (const std::string_view name : wanted)
    log.columns.push_back({table_->columns[names.require(std::string(name), kFlag)]});
  std::set<std::string> digests;
  for (const DeliveredFile& file : delivery.files) digests.insert(file.sha256);

  std::vector<Entry> entries;
  std::vector<Value> values;
  const SpoolRuns runs = all_runs(transaction_->ask(Select{log}).value().partitions);
  for (SpoolReader rows(transaction_->pool().spool(), runs); const Row* row = rows.next();) {
    decode_cells(row->cells, values);
    const auto text = [&](std::string_view name) {
      const auto column = static_cast<std::size_t>(std::ranges::find(wanted, name) - wanted.begin());
      return column < values.size() ? to_text(values[column]) : "";
    };
    const bool is_version_1 = text("sources").empty();
    const bool is_of_table =
        is_version_1 ? text("table_name") == plan.table.name
                     : text("table_schema") == plan.table.schema && is_named(plan.table, text("table_name"));
    if (!is_of_table) continue;
    std::vector<DeliveredFile> files = is_version_1 ? std::vector<DeliveredFile>() : parse_sources(text("sources"));
    std::istringstream words(is_version_1 ? text("sha256") : "");
    for (std::string digest; words >> digest;) files.push_back({text("files"), digest});
    for (const DeliveredFile& file : files) {
      if (digests.contains(file.sha256)) entries.push_back({file, is_version_1, text("scope"), text("set_values")});
    }
  }
  return entries;
}

/// Whether `entry`, which has the same digest as `file`, shows that the file is already loaded.
bool LogTable::holds(const Entry& entry, const Plan& plan, const Delivery& delivery, const DeliveredFile& file) const {
  if (!entry.is_version_1) {
    return entry.scope == scope_json(plan) && entry.file.sheet == file.sheet &&
           (entry.names(file) || entry.set_values == delivery.set_values);
  }
  if (entry.names(file) || std::ranges::none_of(plan.columns, &PlanColumn::scoped)) return true;
  std::string hint = "give the log table the columns that tell:";
  for (const std::string_view column : kIdentityColumns) {
    hint += fmt::format(" ALTER TABLE {} ADD {} text;", table_->id, column);
  }
  if (has_version_2_columns()) {
    if (!scope_has_rows(plan)) return false;  // The file cannot have been loaded into a scope that has no rows.
    hint = "this scope has rows already; if the file is not among them, load it once without `log-table`"_msg;
  }
  throw Failure(ErrorKind::Guard,
                Problem{"the log table holds these very bytes under another name, and does not say for which "
                        "scope, so this may be a file that was sent again, or a new one",
                        hint, file.name});
}

bool LogTable::scope_has_rows(const Plan& plan) const {
  Plan scope{.table = plan.table, .timezone = plan.timezone};
  std::ranges::copy_if(plan.columns, std::back_inserter(scope.columns), &PlanColumn::scoped);
  return transaction_->ask(Select{scope}).value().rows > 0;
}

void LogTable::add(const Plan& plan, const Delivery& delivery, const Counts& counts) {
  Report& report = transaction_->report();
  report.stop_clock();
  std::vector<LogValue> values{{"started", Type::Instant, to_text(report.started_instant())},
                               {"table_name", Type::Text, plan.table.name},
                               {"files", Type::Text, joined(delivery, &DeliveredFile::name)},
                               {"sha256", Type::Text, joined(delivery, &DeliveredFile::sha256)}};
  for (const auto& [name, count] : named_counts(counts))
    values.push_back({std::string(name), Type::Integer, std::to_string(count)});
  // A version 1 table may have a column of the user's own under one of the newer names.
  if (!table_ || has_version_2_columns()) {
    const std::optional<std::string> changes =
        report.changes_file
            ? std::optional(std::string(json_text(std::filesystem::absolute(*report.changes_file).string())))
            : std::nullopt;
    values.insert(values.end(), {{"table_schema", Type::Text, plan.table.schema},
                                 {"scope", Type::Text, scope_json(plan)},
                                 {"set_values", Type::Text, delivery.set_values},
                                 {"sources", Type::Text, sources_json(delivery)},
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
  Plan log{.table = *table_};
  Bytes cells;
  for (const LogValue& each : values) {
    const Column& column =
        log.columns.emplace_back(PlanColumn{table_->columns[names.require(each.name, kFlag)]}).column;

    Converter converter(column, {});
    Value value = Value::null();
    if (each.text && !converter.convert({cell_kind_of(each.type), *each.text}, value)) {
      throw Failure(ErrorKind::Setup,
                    fmt::format("{}: column {}: {}", kFlag, in_quotes(column.name), converter.problem().message));
    }
    append_cell(cells, value);
  }
  insert(log, cells.view());
}

void LogTable::insert(const Plan& plan, std::string_view cells) const {
  Spool& spool = transaction_->pool().spool();
  SpoolWriter row(spool);
  row.add({.kind = RowKind::Insert, .cells = cells});
  // Behind a trigger or a view, the database's count proves nothing.
  const auto size = [&] { return plan.table.plain ? 0 : transaction_->ask(CountRows{plan}); };
  const std::uint64_t size_before = size();
  const Written written = transaction_->ask(Write{plan, plan.planned_presence(), {.inserts = row.finish()}});
  if (const std::optional<BadRow> refused = BadRowReader(spool, written.bad_rows).next()) {
    throw Failure(ErrorKind::Setup, fmt::format("{}: {}", kFlag, refused->problem.message), refused->problem.hint);
  }
  if (written.writes[Operation::Insert].confirmed != 1 && size() == size_before) {
    throw Failure(ErrorKind::Internal,
                  fmt::format("read-back mismatch: the log table {} did not take its row", in_quotes(name_)));
  }
}

}  // namespace upsert
