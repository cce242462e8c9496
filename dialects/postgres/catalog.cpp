#include "dialects/postgres/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <chrono>
#include <sstream>
#include <thread>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "dialects/common/sql.h"
#include "dialects/common/sql_words.h"
#include "dialects/postgres/types.h"

namespace upsert::postgres {
namespace {

// The tables that each of the names $1 may stand for, with the best first. The first condition lets a hash find them.
constexpr const char* kFindTables = R"(
  SELECT DISTINCT format('%I.%I', nspname, relname) AS id,
         CASE WHEN pg_table_is_visible(c.oid) THEN relname::text ELSE nspname || '.' || relname END,
         name IN (relname::text, nspname || '.' || relname, format('%I.%I', nspname, relname)) AS exact, nspname,
         c.oid, number
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace,
       unnest(ARRAY[relname::text, nspname || '.' || relname, format('%I.%I', nspname, relname)]) spelling,
       unnest($1) WITH ORDINALITY wanted(name, number)
  WHERE lower(spelling COLLATE "default") = lower(name) AND relkind IN ('r', 'p', 'v', 'm', 'f')
    AND (lower(relname::text COLLATE "default") = lower(name) AND pg_table_is_visible(c.oid)
         OR lower(name) = lower((nspname || '.' || relname) COLLATE "default") OR name = format('%I.%I', nspname, relname))
  ORDER BY number, exact DESC, id)";

// The later queries take the choice from a setting, so that all can be sent at once.
constexpr const char* kChooseTables = R"(
  SELECT set_config('upsert.described', coalesce(json_object_agg(number, oid), '{}')::text, true)
  FROM (SELECT DISTINCT ON (number) number, oid FROM ($1) found ORDER BY number, exact DESC, id) best)";

// Asks the query $1 about each chosen table. It takes far longer to plan than to run.
constexpr const char* kForEachChosen = R"(
  SELECT answer.*, chosen.key
  FROM (SELECT key, value::oid FROM json_each_text(current_setting('upsert.described')::json) OFFSET 0) chosen,
       LATERAL ($1 OFFSET 0) answer)";

constexpr const char* kTableNames = R"(
  SELECT CASE WHEN pg_table_is_visible(c.oid) THEN relname::text ELSE nspname || '.' || relname END
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^(pg_|information_schema$)' ORDER BY 1)";

// An extension's own tables, and the chunks and shards that it manages, are no more the user's than a partition is.
constexpr const char* kBaseTables = R"(
  SELECT format('%I.%I', nspname, relname), nspname, relname, nspname IS NOT DISTINCT FROM current_schema()
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p') AND NOT relispartition AND nspname !~ '^(pg_|information_schema$)'
    AND NOT EXISTS (SELECT FROM pg_depend WHERE deptype = 'e'
                      AND (classid, objid) IN (('pg_class'::regclass, c.oid), ('pg_namespace'::regclass, n.oid)))
  ORDER BY 2, 3)";

constexpr const char* kTraits = R"(
  SELECT min(relkind::text) FILTER (WHERE oid = $1::regclass), count(*) > 1, bool_or(relkind IN ('v', 'f') OR relkind <> 'p' AND relam <> (SELECT oid FROM pg_am WHERE amname = 'heap')),
         bool_or(relhasrules),
         bool_or(relhastriggers AND EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal AND tgenabled <> 'D')),
         row_security_active($1::regclass), bool_or(relkind = 'f'), has_table_privilege($1::regclass, 'SELECT'),
         $1::regclass::oid, (SELECT string_agg(relnamespace::regnamespace || '.' || relname, ' ') FROM pg_class
                             WHERE relname IN ('hypertable', 'pg_dist_partition') AND relkind = 'r'),
         sum(greatest(reltuples, 0)) FILTER (WHERE relkind <> 'p')::bigint
  FROM family JOIN pg_class c USING (oid))";

// Lists each relation behind the view, with the stored query of the view that reads it, and whether that view runs with
// this role's privileges.
constexpr const char* kBehindView = R"(
  WITH RECURSIVE behind(oid, query, as_invoker) AS (
    SELECT $1::regclass::oid, NULL::text COLLATE "C", false
    UNION
    SELECT refobjid, ev_action::text, coalesce(reloptions::text ~* 'security_invoker=(t|y|on|1)', false)
    FROM behind JOIN pg_class v USING (oid) JOIN pg_rewrite r ON ev_class = v.oid AND ev_type = '1'
    JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid AND refclassid = 'pg_class'::regclass
    WHERE relkind = 'v' AND refobjid <> v.oid)
  SELECT bool_or(as_invoker AND row_security_active(oid)),
         bool_or(relkind = 'v' AND (relhastriggers OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid AND ev_type <> '1'))),
         bool_or(relkind = 'r' AND relhassubclass OR EXISTS (
           SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
             AND strpos(query, format(':resorigtbl %s :resorigcol %s :resjunk false', attrelid, attnum)) = 0))
  FROM behind JOIN pg_class c USING (oid))";

// A function such as moddatetime is written in C, and is told its column by an argument.
constexpr const char* kTriggers = R"(
  SELECT DISTINCT CASE WHEN proname = 'moddatetime'
                       THEN format('begin new.%I := now();', split_part(encode(tgargs, 'escape'), E'\\000', 1))
                       ELSE prosrc END || CASE WHEN tgqual IS NULL AND tgattr::text = '' THEN '' ELSE E'\nwhen' END,
         tgtype & 16 <> 0
  FROM family JOIN pg_trigger ON tgrelid = family.oid JOIN pg_proc p ON p.oid = tgfoid
  WHERE NOT tgisinternal AND tgenabled <> 'D')";

// The recursion resolves domains, and collects the modifiers, NOT NULLs and defaults that they add.
constexpr const char* kColumns = R"(
  WITH RECURSIVE layers(attnum, type, modifier, not_null, has_default) AS (
    SELECT attnum, atttypid, atttypmod,
           attnotnull AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'n'
                                        AND conkey[1] = attnum AND NOT convalidated),
           atthasdef OR attidentity <> '' FROM pg_attribute
    WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT attnum, typbasetype, greatest(modifier, typtypmod), not_null OR typnotnull, has_default OR typdefault IS NOT NULL
    FROM layers JOIN pg_type t ON t.oid = type WHERE typtype = 'd')
  SELECT attnum, attname, format_type(atttypid, atttypmod), format_type(type, -1), t.typname,
         (SELECT coalesce(b.typname, e.typname) FROM pg_type e LEFT JOIN pg_type b ON b.oid = e.typbasetype
          WHERE e.oid = t.typelem AND t.typcategory = 'A'),
         t.typtype = 'e', modifier, not_null, has_default,
         attidentity <> '' OR EXISTS (SELECT FROM pg_attrdef WHERE adrelid = attrelid AND adnum = attnum
                                      AND pg_get_expr(adbin, adrelid) LIKE 'nextval(%')
                           OR attname IN (SELECT attname FROM pg_attribute
                                          WHERE attrelid = pg_partition_root($1::regclass) AND attidentity <> ''),
         attgenerated <> '' OR (SELECT relkind IN ('v', 'f') FROM pg_class WHERE oid = attrelid)
           AND pg_relation_is_updatable(attrelid, true) <> 0 AND NOT pg_column_is_updatable(attrelid, attnum, true),
         (SELECT collname FROM pg_collation WHERE oid = attcollation AND NOT collisdeterministic),
         has_column_privilege(attrelid, attnum, 'SELECT')
  FROM layers JOIN pg_attribute USING (attnum) JOIN pg_type t ON t.oid = type
  WHERE attrelid = $1::regclass AND t.typtype <> 'd' ORDER BY attnum)";

// An index whose collation differs from its column's cannot be used to look up that column's values.
constexpr const char* kIndexes = R"(
  SELECT array_to_string((indkey::int2[])[:indnkeyatts - 1], ' '), indisunique, indisprimary, indisexclusion,
         pg_get_expr(indpred, indrelid), indisvalid AND amname IN ('btree', 'hash') AND NOT EXISTS (
           SELECT FROM generate_series(0, indnkeyatts - 1) part JOIN pg_attribute ON attnum = indkey[part]
           WHERE attrelid = indrelid AND attcollation <> indcollation[part])
  FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am a ON a.oid = relam
  WHERE indrelid = $1::regclass ORDER BY indexrelid)";

// One row for each column of each foreign key from or to the table, without the copies that partitions get.
constexpr const char* kForeignKeys = R"(
  SELECT conrelid = $1::regclass, confrelid = $1::regclass, format('%I.%I', nspname, relname), relname,
         confdeltype, confupdtype NOT IN ('a', 'r'), part,
         (SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = conkey[part]),
         (SELECT attname FROM pg_attribute WHERE attrelid = confrelid AND attnum = confkey[part]),
         row_security_active(conrelid) OR NOT has_table_privilege(conrelid, 'SELECT')
  FROM pg_constraint k CROSS JOIN generate_subscripts(conkey, 1) part
  JOIN pg_class c ON c.oid = CASE WHEN conrelid = $1::regclass THEN confrelid ELSE conrelid END
  JOIN pg_namespace n ON n.oid = relnamespace
  WHERE contype = 'f' AND $1::regclass IN (conrelid, confrelid) AND to_jsonb(k)->>'conenforced' IS DISTINCT FROM 'false'
    AND NOT EXISTS (SELECT FROM pg_constraint p WHERE p.oid = k.conparentid AND $1::regclass IN (p.conrelid, p.confrelid))
  ORDER BY k.oid, part)";

// The tables that deletes would cascade into from a view's base tables, or from one partition or inheritance child.
constexpr const char* kCascadesFromBehind = R"(
  WITH RECURSIVE behind(oid) AS (
    SELECT $1::regclass::oid
    UNION
    SELECT further FROM behind, LATERAL (
      SELECT inhrelid FROM pg_inherits WHERE inhparent = behind.oid
      UNION ALL
      SELECT refobjid FROM pg_rewrite r JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid
      WHERE ev_class = behind.oid AND refclassid = 'pg_class'::regclass) one(further))
  SELECT DISTINCT format('%I.%I', nspname, relname), relname
  FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = relnamespace
  WHERE contype = 'f' AND confdeltype NOT IN ('a', 'r') AND conparentid = 0 AND to_jsonb(k)->>'conenforced' IS DISTINCT FROM 'false'
    AND confrelid <> $1::regclass AND confrelid IN (SELECT oid FROM behind) ORDER BY 1)";

Reference::OnDelete on_delete_of(std::string_view action) {
  if (action == "c") return Reference::OnDelete::Delete;
  return action == "a" || action == "r" ? Reference::OnDelete::Refuse : Reference::OnDelete::Alter;
}

std::optional<Table> read_name(const std::string& name, const Result& found) {
  if (found.rows() == 0) return std::nullopt;
  if (found.rows() > 1 && found.boolean(0, 2) == found.boolean(1, 2)) {
    throw setup_error("ambiguous-table"_code,
                      fmt::format("table {} could be {} or {}", in_quotes(name), found.text(0, 0), found.text(1, 0)),
                      offer(any_value("table"), "give {} the exact name"));
  }
  return Table{.id = found.text(0, 0), .name = found.text(0, 1), .schema = found.text(0, 3)};
}

/// Returns each column's `attnum`.
std::vector<std::int64_t> read_columns(Table& table, const Result& rows) {
  std::vector<std::int64_t> numbers;
  for (int i = 0; i < rows.rows(); ++i) {
    const BaseType base{rows.text(i, 4), rows.text(i, 5), rows.boolean(i, 6), static_cast<int>(rows.integer(i, 7))};
    const std::string odd_collation = rows.text(i, 12);
    numbers.push_back(rows.integer(i, 0));
    table.columns.push_back({.name = rows.text(i, 1),
                             .type = column_type_of(base),
                             .equality = odd_collation.empty() ? equality_of(base) : Equality::Unknown,
                             .odd_collation = odd_collation,
                             .declared = rows.text(i, 2),
                             .base_type = rows.text(i, 3),
                             .not_null = rows.boolean(i, 8),
                             .has_default = rows.boolean(i, 9),
                             .is_id = rows.boolean(i, 10),
                             .generated = rows.boolean(i, 11),
                             .readable = rows.boolean(i, 13)});
  }
  return numbers;
}

void read_indexes(Table& table, const Result& rows, const std::vector<std::int64_t>& numbers, bool uniqueness_holds) {
  for (int i = 0; i < rows.rows(); ++i) {
    if (rows.boolean(i, 1) || rows.boolean(i, 3)) ++table.unique_constraints;
    Index index{.unique = rows.boolean(i, 1) && uniqueness_holds};
    std::istringstream parts(rows.text(i, 0));
    for (std::int64_t number = 0; parts >> number;) {
      const auto found = std::ranges::find(numbers, number);
      if (found == numbers.end()) {
        index.unique = false;
        break;
      }
      index.columns.push_back(static_cast<std::size_t>(found - numbers.begin()));
      index.equalities.push_back(table.columns[index.columns.back()].equality);
    }
    if (rows.boolean(i, 2)) table.primary_key = index.columns;
    if (!rows.boolean(i, 5)) continue;
    if (!rows.field(i, 4)) {
      table.indexes.push_back(std::move(index));
    } else if (std::optional<PartialIndex> partial = partial_index_of(std::move(index), rows.text(i, 4))) {
      table.partial_indexes.push_back(*std::move(partial));
    }
  }
}

/// The places of a description's answers.
enum Answer : std::uint8_t { Name, Choice, Traits, Columns, Indexes, ForeignKeys, AnswerCount };

std::string with_parameter(std::string sql, std::string_view value) {
  boost::algorithm::replace_all(sql, "$1", value);
  return sql;
}

void check_name(std::string_view name) {
  constexpr std::size_t kLongestName = 63;
  if (name.size() > kLongestName) {
    throw setup_error("bad-name"_code,
                      fmt::format("PostgreSQL would cut the name {} to {} bytes", in_quotes(name), kLongestName));
  }
}

/// One query for each Answer.
std::vector<std::string> questions_about(const Connection& connection, const std::vector<std::string>& names) {
  const auto literal = [&](std::size_t i) { return connection.quote_literal(names[i]); };
  const std::string find =
      with_parameter(kFindTables, fmt::format("ARRAY[{}]::text[]", join_pieces(names.size(), ", ", literal)));
  std::vector<std::string> questions{find, with_parameter(kChooseTables, find)};
  for (const std::string& about_one :
       std::array<std::string, 4>{std::string(kWithFamily) + kTraits, kColumns, kIndexes, kForeignKeys})
    questions.push_back(with_parameter(kForEachChosen, with_parameter(about_one, "chosen.value")));
  return questions;
}

/// Divides the `results` of `questions_about` among its names.
std::vector<std::vector<Result>> answers_for_each(std::span<const Result> results, std::size_t names) {
  std::vector<std::vector<Result>> answers(names);
  for (std::size_t question = 0; question < AnswerCount; ++question) {
    std::vector<Result> parts = question == Choice ? std::vector<Result>() : results[question].divide(names);
    for (std::size_t i = 0; i < names; ++i) answers[i].push_back(parts.empty() ? Result(nullptr) : std::move(parts[i]));
  }
  return answers;
}

}  // namespace

void PostgresCatalog::expect(const std::vector<std::string>& names) {
  for (const std::string& name : names) expected_.try_emplace(name);
  in_a_transaction([&] { refresh({}, {"ROLLBACK"}); });
}

std::vector<Result> PostgresCatalog::refresh(std::vector<std::string> statements,
                                             const std::vector<std::string>& closing) {
  const std::ptrdiff_t own = std::ssize(statements);
  std::vector<std::string> names;
  names.reserve(expected_.size());
  for (const auto& [name, answers] : expected_) names.push_back(name);
  if (!names.empty()) std::ranges::copy(questions_about(*connection_, names), std::back_inserter(statements));
  statements.insert(statements.end(), closing.begin(), closing.end());
  std::vector<Result> results = connection_->execute_all(statements);
  if (!names.empty()) {
    auto name = names.begin();
    for (Answers& answers : answers_for_each({results.begin() + own, results.end()}, names.size()))
      expected_[*name++] = std::move(answers);
  }
  results.erase(results.begin() + own, results.end());
  return results;
}

std::optional<Table> PostgresCatalog::describe(const std::string& name) {
  std::optional<Table> table;
  in_a_transaction([&] {
    const auto known = expected_.find(name);
    table =
        known != expected_.end()
            ? read(name, known->second)
            : read(name, answers_for_each(connection_->execute_all(questions_about(*connection_, {name})), 1).front());
  });
  return table;
}

std::vector<std::string> PostgresCatalog::table_names() {
  std::vector<std::string> names;
  in_a_transaction([&] {
    const Result found = connection_->execute(kTableNames);
    for (int row = 0; row < found.rows(); ++row) names.emplace_back(found.text(row, 0));
  });
  return names;
}

std::vector<ListedTable> PostgresCatalog::list_tables() {
  std::vector<ListedTable> tables;
  in_a_transaction([&] {
    const Result found = connection_->execute(kBaseTables);
    for (int row = 0; row < found.rows(); ++row)
      tables.push_back({found.text(row, 0), found.text(row, 1), found.text(row, 2), found.boolean(row, 3)});
  });
  return tables;
}

void PostgresCatalog::in_a_transaction(const std::function<void()>& work) {
  if (connection_->in_transaction()) {
    work();
    return;
  }
  connection_->begin();
  try {
    connection_->wait_during(work);  // A read may wait behind an ALTER TABLE.
    connection_->rollback();
  } catch (const Failure&) {
    connection_->rollback();
    throw;
  }
}

std::optional<Table> PostgresCatalog::read(const std::string& name, const Answers& answers) {
  std::optional<Table> table = read_name(name, answers[Name]);
  if (table) {
    const bool uniqueness_holds = read_traits(*table, answers[Traits]);
    read_indexes(*table, answers[Indexes], read_columns(*table, answers[Columns]), uniqueness_holds);
    if (std::ranges::any_of(table->columns, &Column::readable)) readable_tables_.insert(table->id);
    read_foreign_keys(*table, answers[ForeignKeys]);
    if (!table->plain) read_triggers(*table);
  }
  return table;
}

bool PostgresCatalog::read_traits(Table& table, const Result& traits) {
  const std::string kind = traits.text(0, 0);
  const bool has_children = traits.boolean(0, 1);
  const bool lacks_addresses = traits.boolean(0, 2) || is_managed_by_extension(table, traits.text(0, 9));
  const bool has_rules = traits.boolean(0, 3);
  table.hides_rows = traits.boolean(0, 5);
  table.estimated_rows = static_cast<std::uint64_t>(traits.integer(0, 10));
  table.plain = !lacks_addresses && !has_rules && !traits.boolean(0, 4) && !table.hides_rows;
  if (has_rules || table.hides_rows) table.traits |= kNeedsInsertStatements;
  if (traits.boolean(0, 6)) table.traits |= kHasForeignParts;
  if (kind == "r" && has_children) table.traits |= kHasHeirs;
  if (kind == "f") foreign_tables_.insert(table.id);
  if (kind != "f" && kind != "m" && traits.boolean(0, 7)) lockable_tables_.insert(table.id);
  table.hides_defaults = kind == "v" || traits.boolean(0, 6);
  if (kind == "v") read_behind_view(table);
  if (kind == "r" && has_children && !lacks_addresses) {  // An insert goes into the parent table, never a child.
    Bytes own_oid;
    own_oid.append_big_endian(static_cast<std::uint32_t>(traits.integer(0, 8)));
    table.hides_columns = true;
    table.whole_rows_address = own_oid.view();
  }
  if (!lacks_addresses && (has_children || kind == "p")) table.address.emplace_back("tableoid");
  if (!lacks_addresses) table.address.emplace_back("ctid");
  return kind == "p" || !has_children;
}

// TimescaleDB's compressed chunks and Citus's shards either refuse to give a ctid, or give ones that are not unique.
bool PostgresCatalog::is_managed_by_extension(const Table& table, const std::string& catalogs) {
  const auto lists_table = [&](const std::string& catalog, std::string_view condition) {
    return catalogs.find(catalog) != std::string::npos &&
           connection_->query(fmt::format("SELECT FROM {} WHERE {}", catalog, condition), {table.id}).rows() > 0;
  };
  return lists_table("_timescaledb_catalog.hypertable", "format('%I.%I', schema_name, table_name) = $1") ||
         lists_table("pg_catalog.pg_dist_partition", "logicalrelid = $1::regclass");
}

void PostgresCatalog::read_behind_view(Table& view) {
  const Result behind = connection_->query(kBehindView, {view.id});
  view.hides_rows = behind.boolean(0, 0);
  view.counts_may_lie = behind.boolean(0, 1);
  view.hides_columns = behind.boolean(0, 2);
}

void PostgresCatalog::read_triggers(Table& table) {
  const Result rows = connection_->query(std::string(kWithFamily) + kTriggers, {table.id});
  for (int i = 0; i < rows.rows(); ++i) note_trigger(table, rows.text(i, 0), rows.boolean(i, 1));
}

void PostgresCatalog::read_foreign_keys(Table& table, const Result& rows) {
  for (int i = 0; i < rows.rows(); ++i) {
    const bool is_child = rows.boolean(i, 0);
    const bool is_parent = rows.boolean(i, 1);
    const Reference::OnDelete on_delete = on_delete_of(rows.text(i, 4));
    const bool passes_deletes_on = on_delete != Reference::OnDelete::Refuse;
    const bool first_part = rows.integer(i, 6) == 1;
    if (is_child && first_part) table.parents.push_back(rows.text(i, 2));
    if (is_child) table.parent_columns.push_back({rows.text(i, 7), rows.text(i, 2), rows.text(i, 8)});
    if (is_child && is_parent && (passes_deletes_on || rows.boolean(i, 5))) table.plain = false;
    if (!is_parent || (!is_child && !passes_deletes_on)) continue;
    std::vector<Reference>& found = is_child ? table.self_references : table.cascades;
    if (first_part)
      found.push_back({.table_id = rows.text(i, 2), .table_name = rows.text(i, 3), .on_delete = on_delete});
    if (rows.boolean(i, 9)) continue;  // This role cannot see all child rows, but the cascade reaches them.
    found.back().columns.push_back(rows.text(i, 7));
    found.back().referenced_columns.push_back(rows.text(i, 8));
  }
  if (table.address.size() == 1) return;  // A table addressed by ctid alone has no other tables behind it.
  const Result behind = connection_->query(kCascadesFromBehind, {table.id});
  for (int i = 0; i < behind.rows(); ++i) table.cascades.push_back({behind.text(i, 0), behind.text(i, 1)});
}

Column PostgresCatalog::predict_column(const NewColumn& column) const {
  constexpr std::array<std::string_view, 6> kSystemColumns{"cmax", "cmin", "ctid", "tableoid", "xmax", "xmin"};
  check_name(column.name);
  if (std::ranges::find(kSystemColumns, column.name) != kSystemColumns.end()) {
    throw setup_error("bad-name"_code, fmt::format("PostgreSQL reserves the column name {}", in_quotes(column.name)),
                      offer(any_value("rename", column.name + "=NAME"), "give it another with {}"));
  }
  const BaseType base = base_type_for(column.type);
  return {.name = column.name, .type = column_type_of(base), .declared = base.name, .base_type = base.name};
}

void PostgresCatalog::create_table(const std::string& name, std::span<const Column> columns,
                                   std::span<const std::string> key) {
  const std::size_t dot = name.find('.');
  const std::string own_name = name.substr(dot + 1);
  check_name(own_name);
  std::string id = quote_name(own_name);
  if (dot != std::string::npos) {
    const std::string schema = name.substr(0, dot);
    check_name(schema);
    id.insert(0, quote_name(schema) + '.');
    // IF NOT EXISTS would need the right to make a schema also where there is one.
    if (connection_->query("SELECT FROM pg_namespace WHERE nspname = $1", {schema}).rows() == 0)
      change_schema("CREATE SCHEMA " + quote_name(schema));
  }
  change_schema(create_table_sql(id, columns, key));
}

void PostgresCatalog::add_column(const Table& table, const Column& column) {
  alter_table(add_column_sql(table, column));
}

std::optional<Column> PostgresCatalog::predict_widening(const Column& column, const ColumnType& type) const {
  return with_wider_type(column, type);
}

void PostgresCatalog::widen_column(const Table& table, const Column& wider) {
  alter_table(fmt::format("{} {}", change_type_sql(table, wider), wider.declared));
  if (!wider.is_id || wider.type.type != Type::Integer) return;
  // A serial column's sequence has a type of its own, and must be able to move past the larger ids.
  const Result sequence = connection_->query("SELECT pg_get_serial_sequence($1, $2)", {table.id, wider.name});
  if (sequence.field(0, 0)) alter_table(fmt::format("ALTER SEQUENCE {} AS {}", sequence.text(0, 0), wider.declared));
}

// While ALTER TABLE waits for its lock, all new readers queue behind it. The wait is therefore split into short turns,
// with pauses that let the readers through.
void PostgresCatalog::alter_table(const std::string& sql) {
  constexpr long kMillisecondsOfTurn = 1100;  // An autovacuum yields after one second.
  constexpr std::chrono::milliseconds kBetweenTurns(500);
  for (;;) {
    try {
      connection_->wait_during([&] {
        change_schema(fmt::format("SAVEPOINT turn; SET LOCAL lock_timeout = {}; {}; RELEASE turn",
                                  std::min(connection_->milliseconds_left(), kMillisecondsOfTurn), sql));
      });
      return;
    } catch (const RetryableError&) {
      throw;
    } catch (const Failure& failure) {
      if (failure.kind() != ErrorKind::NotReady || connection_->is_lost() || !connection_->may_wait()) throw;
    }
    connection_->execute("ROLLBACK TO turn; RELEASE turn");
    connection_->wait_during([&] { std::this_thread::sleep_for(kBetweenTurns); });
  }
}

void PostgresCatalog::change_schema(const std::string& sql) {
  forget();
  try {
    connection_->execute(sql);
  } catch (const Refusal& clash) {  // A unique violation in the catalogs: another run is creating the same table.
    throw RetryableError(RetryPolicy::LockOutWriters, Failure(ErrorKind::NotReady, clash.problems()));
  }
}

}  // namespace upsert::postgres
