#include "loader/options/declarations.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/date_formats.h"
#include "core/values/time_spelling.h"
#include "formats/registry.h"

namespace upsert {
namespace {

using Text = const std::string&;
constexpr Option::Form kRepeats = Option::Form::Repeats;
constexpr Option::Form kPath = Option::Form::Path;
constexpr std::uint64_t kMostWorkers = 128;

auto turn_on(bool& flag) {
  return [&flag](Text) { flag = true; };
}

template <typename Target>
auto store(Target& target) {
  return [&target](Text text) { target = text; };
}

auto collect(std::vector<std::string>& list) {
  return [&list](Text text) { list.push_back(text); };
}

auto collect(std::vector<Assignment>& list) {
  return [&list](Text text) { list.push_back(read_assignment(text)); };
}

auto collect(std::vector<Condition>& list) {
  return [&list](Text text) { list.push_back(read_condition(text)); };
}

/// A column's only condition, if it is an `=`, also gives the column its value. So it is kept apart from the others.
void add_to_scope(const Condition& condition, std::vector<Assignment>& values, std::vector<Condition>& bounds) {
  const auto is_its_column = [&](const std::string& name) { return equal_ignoring_ascii_case(name, condition.column); };
  if (const auto earlier = std::ranges::find_if(values, is_its_column, &Assignment::first); earlier != values.end()) {
    if (condition.comparison == Comparison::Equal && condition.value == earlier->second) return;
    bounds.push_back({earlier->first, Comparison::Equal, earlier->second});
    values.erase(earlier);
  }
  if (condition.comparison == Comparison::Equal && std::ranges::none_of(bounds, is_its_column, &Condition::column)) {
    values.emplace_back(condition.column, condition.value);
  } else {
    bounds.push_back(condition);
  }
}

void add_to_scope(Text text, LoadOptions& load) {
  if (text.find_first_of("=<>") == std::string::npos) {
    load.scope_groups.push_back(text);
  } else {
    add_to_scope(read_condition(text), load.scope, load.scope_bounds);
  }
}

HistoryColumns read_history(Text text) {
  std::vector<std::string> names;
  read_list(text, names);
  if (names.size() != 2) throw_expected("two columns with a comma between them");
  return {names.front(), names.back()};
}

LookUpOption read_look_up(Text text) {
  const auto [column, source] = read_assignment(text);
  const std::size_t dot = source.rfind('.');
  if (dot == std::string::npos || dot == 0 || dot + 1 == source.size()) throw_expected("COLUMN=TABLE.BY");
  return {column, source.substr(0, dot), source.substr(dot + 1)};
}

Option declare_variables(std::vector<Assignment>& variables) {
  return {"var", "NAME=VALUE", "The value of :NAME in SQL, and of ${NAME} in a job file. Default: the environment's.",
          collect(variables), kRepeats};
}

auto store_limit(std::optional<Limit>& limit) {
  return [&limit](Text text) { limit = read_limit(text); };
}

auto choose_mark(DecimalMark& mark, DecimalMark chosen) {
  return [&mark, chosen](Text) {
    if (mark != DecimalMark::Unstated && mark != chosen) {
      throw setup_error("conflicting-options"_code, "`decimal-point` and `decimal-comma` contradict each other"_msg);
    }
    mark = chosen;
  };
}

Mode read_mode(Text text) { return {text, read_choice<Rules>(text, kModes)}; }

Duplicates read_duplicates(Text text) {
  return read_choice<Duplicates>(
      text, {{"last", Duplicates::Last}, {"first", Duplicates::First}, {"error", Duplicates::Error}});
}

/// The last `=` divides, because a file's column may well have one in its name.
Assignment read_last_assignment(Text text) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos || equals + 1 == text.size()) throw_expected("a name, then =, then a value");
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::pair<std::string, Type> read_type(Text text) {
  const auto [column, name] = read_last_assignment(text);
  return {column, read_choice<Type>(name, kStatedTypeNames)};
}

Assignment read_date_format(Text text) {
  const std::size_t equals = text.rfind('=');
  Assignment format = equals == std::string::npos ? Assignment{"", text} : read_last_assignment(text);
  const auto has = [&](auto... fields) { return (... || (format.second.find(fields) != std::string::npos)); };
  const bool is_whole = has("%F", "%D", "%s") || (has("%Y", "%y") && has("%m", "%b", "%B"));
  if (!is_whole && !is_count_format(format.second)) {
    throw_expected("a format with a year and a month, such as %d/%m/%Y; or days, milliseconds, microseconds or excel");
  }
  if (has("%Z")) throw_expected("an offset, %z, since the name of a zone can mean several");
  return format;
}

/// `TEXT` or `COLUMN=TEXT`. With an empty name, `=a=b` is the text `a=b` in all columns.
Assignment read_null(Text text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || text == "=") return {"", text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::pair<std::string, std::optional<std::string>> read_default(Text text) {
  if (text.find('=') == std::string::npos) return {text, std::nullopt};
  return read_assignment(text);
}

OptionGroup declare_target(LoadOptions& load) {
  return {
      "Table and key",
      {{"table", "TABLE", "The table to merge into. It may be SCHEMA.TABLE. Default for --from-table: the same name.",
        store(load.table)},
       {"key", "COLUMNS",
        "The columns that tell rows apart, with commas. Default: the primary key, or the only unique index.",
        collect(load.key), kRepeats, "primary-key"},
       {"duplicates", "last|first|error", "Which record counts when a key repeats in the file. Default: last.",
        [&](Text text) { load.duplicates = read_duplicates(text); }},
       {"multiple-matches", "error|all", "What to do when a key matches several rows. Default: error.",
        [&](Text text) { load.multiple_matches = read_choice<bool>(text, {{"error", false}, {"all", true}}); }},
       {"exact-keys", "", "Allow a new key that looks like a stored one, such as buy beside BUY.",
        turn_on(load.exact_keys)}}};
}

OptionGroup declare_modes(LoadOptions& load) {
  static const std::string mode_names = fmt::to_string(fmt::join(std::views::keys(kModes), "|"));
  return {
      "Modes",
      {{"mode", mode_names,
        "upsert (default) inserts and updates; sync also deletes what the file lacks; append needs no key; delete "
        "deletes the file's keys.",
        [&](Text text) { load.mode = read_mode(text); }},
       {"scope", "CONDITION|COLUMN",
        "Confine the load to the rows that meet this, such as day>=2026-05-01; or to the file's values of a column.",
        [&](Text text) { add_to_scope(text, load); }, kRepeats},
       {"where", "CONDITION", "Load only the records that meet this, such as state=live.", collect(load.where),
        kRepeats},
       {"delete-when", "CONDITION", "A record that meets this, such as op=D, deletes its key's row.",
        collect(load.delete_when), kRepeats},
       {"newer", "COLUMNS", "Skip a record whose version in these columns is older than its row's.",
        collect(load.newer), kRepeats},
       {"soft-delete", "COLUMN", "Delete by setting this timestamp or boolean column.", store(load.soft_delete)}}};
}

OptionGroup declare_edits(LoadOptions& load) {
  return {"An edited file",
          {{"base", "FILE", "The file as it was before someone edited it. Only the edits are loaded.", store(load.base),
            kPath},
           {"skip-conflicts", "", "Leave the rows in which an edit clashes with a later change, and do the rest.",
            turn_on(load.skip_conflicts)}}};
}

OptionGroup declare_history(LoadOptions& load) {
  return {"History",
          {{"history", "FROM,TO", "Keep every version of a row. These columns say when it began and ended.",
            [&](Text text) { load.history = read_history(text); }},
           {"history-end", "VALUE", "What TO holds in a current version. Default: NULL.", store(load.history_end)},
           {"current", "COLUMN", "Keep this boolean true in the current versions only.", store(load.current)},
           {"as-of", "TIME", "When the load's changes take effect. Default: when the run gets its locks.",
            store(load.as_of)},
           {"as-of-column", "FILE_COLUMN", "Each record takes effect at the time in this column of the file.",
            store(load.as_of_column)}}};
}

OptionGroup declare_columns(LoadOptions& load) {
  return {
      "Columns",
      {{"rename", "FILE_COLUMN=COLUMN", "Load a file's column into a column of another name, or into several.",
        [&](Text text) { load.renames.push_back(read_last_assignment(text)); }, kRepeats},
       {"ignore", "FILE_COLUMNS", "Leave out these columns of the file, with commas.", collect(load.ignored), kRepeats},
       {"create", "", "Make the table, and a SQLite file, if missing.", turn_on(load.create)},
       {"add-columns", "", "Add the file's columns that the table lacks.", turn_on(load.add_columns)},
       {"widen-columns", "", "Widen a PostgreSQL column that is too narrow for another database's values.",
        turn_on(load.widen_columns)},
       {"strict-columns", "", "Refuse a file that has a column more or less than the table.",
        turn_on(load.strict_columns)},
       {"type", "COLUMN=TYPE",
        "Make or read a column as text, integer, real, decimal, boolean, date, timestamp, time, uuid or json.",
        [&](Text text) { load.types.push_back(read_type(text)); }, kRepeats},
       {"set", "COLUMN=VALUE", "Write this value on insert and with a real change.", collect(load.sets), kRepeats},
       {"stamp", "COLUMNS", "Write the time of the run on insert and with a real change.", collect(load.stamps),
        kRepeats},
       {"no-compare", "COLUMNS", "Write these columns only when another has changed.", collect(load.not_compared),
        kRepeats},
       {"insert-only", "COLUMNS", "Never update these columns.", collect(load.insert_only), kRepeats},
       {"look-up", "COLUMN=TABLE.BY", "Seek each value of COLUMN in TABLE's column BY, and store that row's id.",
        [&](Text text) { load.look_ups.push_back(read_look_up(text)); }, kRepeats}}};
}

OptionGroup declare_sources(LoadOptions& load) {
  return {
      "Sources",
      {{"from-db", "DATABASE", "Read a table or a query of this database, in place of a file.", store(load.from_db)},
       {"from-table", "TABLE", "A table or view to read there, or a pattern such as order* or sales.*.",
        collect(load.from_tables), kRepeats},
       {"except", "TABLE", "Leave this table, or the tables of this pattern, out of a pattern's.",
        collect(load.excepted), kRepeats},
       {"tracked-by", "COLUMN",
        "Read only the rows in which this column, such as updated_at, differs from the target's.",
        store(load.tracked_by)},
       {"from-query",
        "SQL",
        "The query to run there, read-only.",
        store(load.from_query),
        Option::Form::Single,
        {},
        true},
       {"file-column", "COLUMN", "Store the path of each record's file in this column, which is not compared.",
        store(load.file_column)},
       {"once", "", "Pass over the files that the log table holds.", turn_on(load.once)},
       {"resent", "skip|load", "With --once, what to do with a new file that equals an older one. Default: refuse.",
        [&](Text text) { load.resent = read_choice<Resent>(text, {{"skip", Resent::Skip}, {"load", Resent::Load}}); }},
       {"latest", "", "Read only the last of the files, in the order of their names.", turn_on(load.latest)},
       {"max-age", "AGE", "Fail unless some file was modified within this time, such as 26h.",
        [&](Text text) { load.max_age = read_duration(text); }},
       {"optional", "", "Succeed and do nothing if no file matches.", turn_on(load.optional)}}};
}

OptionGroup declare_layout(LoadOptions& load) {
  Layout& layout = load.layout;
  return {"Files",
          {{"format", "FORMAT", "One of " + format_names() + ". Default: by the file's name.", store(layout.format)},
           {"encoding", "NAME", "The text's encoding, such as cp1252. Default: UTF-8, or its byte-order mark's.",
            store(layout.encoding)},
           {"delimiter", "TEXT",
            "What stands between cells. A space means any run of spaces. Default: found in the header.",
            store(layout.delimiter)},
           {"quote", "CHARACTER", "What encloses a cell, or '' for nothing. Default: \".", store(layout.quote)},
           {"escape", "CHARACTER",
            "What comes before a quote inside quotes, or with --quote '' starts an escape. Default: another quote.",
            store(layout.escape)},
           {"sheet", "NAME", "A sheet of the workbook. Default: the first visible one.",
            [&](Text text) { layout.sheet ? collect(load.more_sheets)(text) : store(layout.sheet)(text); }, kRepeats},
           {"records", "PATH", "Where JSON has its records, such as data.orders.items. ../id is a field around them.",
            store(layout.records)},
           {"flatten", "", "Load the members of JSON objects into columns such as address_city.",
            turn_on(layout.nesting.flatten)},
           {"short-rows", "", "Let a row leave out its empty last cells.", turn_on(layout.short_rows)},
           {"skip-rows", "N", "Pass over this many rows before the header.",
            [&](Text text) { layout.skip_rows = read_count(text); }},
           {"skip-footer", "N", "Pass over the last N rows that have values.",
            [&](Text text) { layout.skip_footer = read_count(text); }},
           {"columns", "NAMES", "The columns of a file that has no header, with commas.",
            [&](Text text) { read_list(text, layout.columns); }, kRepeats}}};
}

OptionGroup declare_values(LoadOptions& load) {
  return {"Values",
          {{"null", "[COLUMN=]TEXT", "Read this text, number or workbook error as NULL.",
            [&](Text text) { load.nulls.push_back(read_null(text)); }, kRepeats},
           {"unchanged", "[COLUMN=]TEXT", "A cell with this text leaves the stored value alone.",
            [&](Text text) { load.unchanged.push_back(read_null(text)); }, kRepeats},
           {"default", "COLUMN[=VALUE]", "Give an empty cell the column's default, or this value.",
            [&](Text text) { load.defaults.push_back(read_default(text)); }, kRepeats},
           {"absent", "keep|null", "What a field that a JSON record lacks does to its column. Default: keep.",
            [&](Text text) { load.absent_is_null = read_choice<bool>(text, {{"keep", false}, {"null", true}}); }},
           {"keep-spaces", "", "Keep the outer spaces of unquoted text.", turn_on(load.keep_spaces)},
           {"decimal-point", "", "Numbers look like 1,234.5.", choose_mark(load.decimal_mark, DecimalMark::Point)},
           {"decimal-comma", "", "Numbers look like 1.234,5.", choose_mark(load.decimal_mark, DecimalMark::Comma)},
           {"percent", "fraction|points", "Store 41.5% as 0.415, or as 41.5.",
            [&](Text text) {
              load.percent = read_choice<Percent>(text, {{"fraction", Percent::Fraction}, {"points", Percent::Points}});
            }},
           {"first-year", "YEAR", "The earliest year that a year of two digits can mean.",
            [&](Text text) { load.first_year = static_cast<int>(read_count(text, 1000, 9900)); }},
           {"date-format", "[COLUMN=]FORMAT",
            "A spelling of dates, such as %d/%m/%Y; or days, milliseconds, microseconds or excel.",
            [&](Text text) { load.date_formats.push_back(read_date_format(text)); }, kRepeats},
           {"timezone", "ZONE", "The zone of times that have none, and of columns that keep none. Default: UTC.",
            [&](Text text) { load.timezone = Zone(text).name(); }},
           {"stored-timezone", "ZONE", "The zone of columns that keep none, if it is not the file's.",
            [&](Text text) { load.stored_timezone = Zone(text).name(); }}}};
}

OptionGroup declare_guards(LoadOptions& load) {
  return {"Bad rows and guards",
          {{"rejects", "FILE", "Set bad rows aside in this JSON Lines file, and commit the rest.", store(load.rejects),
            kPath},
           {"max-rejects", "N|N%", "How many bad rows may be set aside.", store_limit(load.max_rejects)},
           {"max-deletes", "N|N%",
            "How many rows may be deleted. Default for what a sync's file lacks: 10 rows or 10%, whichever is more.",
            store_limit(load.max_deletes)},
           {"max-changes", "N|N%", "How many stored rows may be changed or deleted.", store_limit(load.max_changes)},
           {"expect-rows", "N", "Fail unless the file has exactly N records.",
            [&](Text text) { load.expect_rows = read_count(text); }},
           {"whole", "", "The file is known to be whole, although its last line has no line end.",
            turn_on(load.layout.is_whole)},
           declare_cascade(load.cascade)}};
}

}  // namespace

OptionGroups declare_load_options(LoadOptions& load) {
  return {declare_target(load),  declare_modes(load),   declare_edits(load),
          declare_history(load), declare_columns(load), declare_sources(load),
          declare_layout(load),  declare_values(load),  declare_guards(load)};
}

OptionGroups declare_copy_options(LoadOptions& load) {
  const OptionGroups all = declare_load_options(load);
  const auto pick = [&](std::string_view name, std::string_view help = {}, std::string_view value = {}) {
    auto options = all | std::views::transform(&OptionGroup::options) | std::views::join;
    Option option = *std::ranges::find(options, name, &Option::name);
    if (!help.empty()) option.help = help;
    if (!value.empty()) option.value = value;
    return option;
  };
  return {
      {"What to copy",
       {pick("from-db", "The database to copy."),
        pick("from-table", "A table or view, or a pattern such as order* or sales.*. Default: *, the default schema."),
        pick("except"), pick("tracked-by"),
        pick("ignore", "Never read these columns, given as COLUMN or TABLE.COLUMN, with commas.", "COLUMNS"),
        pick("where", "Copy only the rows that meet this, such as shop=7. Every table needs the column."),
        pick("scope", "As --where, but the target's other rows stay.")}},
      {"Values",
       {pick("null", "Read this value, such as 0000-00-00, as NULL."), pick("type"), pick("date-format"),
        pick("timezone"), pick("no-compare")}},
      {"Guards",
       {pick(
            "max-deletes",
            "How many rows may be deleted from all of a pattern's tables. Default: 10 rows or 10%, whichever is more."),
        pick("max-changes", "How many stored rows of each table may be changed or deleted."), pick("cascade")}}};
}

void imply_copy_options(LoadOptions& load) {
  if (load.from_tables.empty()) load.from_tables = {"*"};
  load.mode = read_mode("sync");
  load.create = load.add_columns = load.widen_columns = true;
}

OptionGroup declare_export_options(ExportOptions& options) {
  return {"Table and destination",
          {{"table", "TABLE", "The table or view to read. It may be SCHEMA.TABLE.", store(options.table)},
           {"to", "PATH", "The file to write, - for standard output, or the folder for partitions.", store(options.to),
            kPath},
           {"format", "FORMAT",
            "One of " + format_names() + "; for partitions also the likes of csv.gz. Default: by the name.",
            store(options.format)},
           {"scope", "CONDITION", "Export only the rows that meet this, such as day>=2026-05-01.",
            [&](Text text) { add_to_scope(read_condition(text), options.scope, options.scope_bounds); }, kRepeats},
           {"partition-by", "COLUMN", "Write a COLUMN=VALUE folder for each value, and leave other folders alone.",
            store(options.partition_by)}}};
}

OptionGroup declare_common_options(RunOptions& run) {
  return {"Database and output",
          {{"db", "DATABASE", "A SQLite path, a postgresql:// URL or a libpq string. Default: $UPSERT_DB.",
            store(run.database)},
           {"wait", "SECONDS", "How long to wait for locks, all of them together. Default: 60.",
            [&](Text text) { run.wait_seconds = read_seconds(text); }},
           {"deadline", "SECONDS", "Give up a run that takes longer than this. Default: never.",
            [&](Text text) { run.deadline_seconds = read_seconds(text); }},
           {"json", "", "Print one JSON object, and nothing else.", turn_on(run.json)},
           {"quiet", "", "Show no progress.", turn_on(run.quiet)}}};
}

OptionGroup declare_preview_options(RunOptions& run) {
  return {
      "Previews",
      {{"dry-run", "", "Do it all, then roll back.", [&](Text) { run.intent = std::min(run.intent, Intent::DryRun); }},
       {"show", "N", "How many rows of each kind a preview shows. Default: 10.",
        [&](Text text) { run.show = read_count(text); }},
       {"report", "FILE",
        "Write the summary and the first changes as an HTML page, or as Markdown if the name ends in .md.",
        store(run.report), kPath}}};
}

OptionGroup declare_record_options(RunOptions& run) {
  return {
      "Records of a run",
      {{"changes", "PATH", "Record every change in this new file, or in a new file in this folder/, made if missing.",
        store(run.changes), kPath},
       {"log-table", "TABLE", "Add a row for each load to this table, which is made if missing.",
        store(run.log_table)}}};
}

OptionGroup declare_tuning_options(RunOptions& run) {
  return {
      "Tuning",
      {{"workers", "N", "Worker processes. Default: about one for each core, or fewer for a small file.",
        [&](Text text) { run.workers = read_count(text, 1, kMostWorkers); }},
       {"writers", "N", "PostgreSQL connections that write at once. More than 1 gives up all-or-nothing.",
        [&](Text text) { run.writers = read_count(text, 1, kMostWorkers); }},
       {"batch-size", "N", "The most rows in one statement. Default: 10000.",
        [&](Text text) { run.batch_size = read_count(text, 1); }},
       {"memory", "SIZE", "The most memory for all processes together. Default: 512M, or less in a small container.",
        [&](Text text) { run.memory = read_size(text); }}}};
}

Option declare_cascade(bool& cascade) {
  return {"cascade", "", "Allow deletes that cascade to other rows.", turn_on(cascade)};
}

Option declare_only(std::vector<std::string>& names) {
  return {"only", "NAME", "Run only the load that has this name, or that has no name and this table.", collect(names),
          kRepeats};
}

OptionGroup declare_sql_options(RunOptions& run) {
  const auto statement = [](std::string_view name, std::string help, std::vector<std::string>& list) {
    return Option{name, "SQL", std::move(help), collect(list), kRepeats, {}, true};
  };
  return {"SQL in the same transaction",
          {statement("before", "Run this statement before anything is compared.", run.before),
           statement("after", "Run this statement after the last write.", run.after),
           statement("check", "Run this query last, and roll back if it returns a row.", run.checks)}};
}

OptionGroup with_variables(OptionGroup sql_options, RunOptions& run) {
  sql_options.options.push_back(declare_variables(run.variables));
  return sql_options;
}

OptionGroup declare_job_options(std::vector<Assignment>& variables) { return {"Job", {declare_variables(variables)}}; }

OptionGroups declare_run_options(RunOptions& run) {
  return {declare_common_options(run), declare_preview_options(run), declare_record_options(run),
          declare_tuning_options(run), declare_sql_options(run)};
}

OptionGroup without(OptionGroup group, std::string_view name) {
  std::erase_if(group.options, [&](const Option& option) { return option.name == name; });
  return group;
}

}  // namespace upsert
