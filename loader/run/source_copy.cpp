#include "loader/run/source_copy.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "dialects/registry.h"
#include "loader/planning/column_names.h"

namespace upsert {
namespace {

/// Tells of what the copy may lack.
void check_source(const ScanSpec& spec, const LoadOptions& load, const std::string& name, Notices& notices) {
  if (spec.table.hides_rows && load.rules().deletes_missing_rows() && !load.max_deletes) {
    throw Failure(ErrorKind::Guard,
                  Problem{"hidden-rows"_code,
                          "row security may hide some of its rows, and a sync would delete those",
                          {"read it as a role that sees every row",
                           offer(any_value("max-deletes"), "if this role's rows are all that is wanted, give {}")},
                          name});
  }
  if (spec.table.hides_rows)
    notices.push_back({"hidden-rows"_code, "row security may hide some of its rows", {}, name});
  if (spec.table.lacks_snapshots) {
    notices.push_back({"no-snapshot"_code,
                       "its engine has no snapshots, so its rows may be from a later moment than other tables'",
                       "make it an InnoDB table", name});
  }
  for (const Column& column : spec.columns) {
    if (!column.type.names_large_objects) continue;
    notices.push_back(
        {"large-objects"_code,
         fmt::format("column {} may name large objects, of which only the numbers are copied", in_quotes(column.name)),
         "for their contents, select lo_get of the column in a query", name});
  }
}

std::vector<ValueCensus> copy_into(const File& file, Transaction& source, const ScanSpec& spec,
                                   const std::string& table) {
  Pool& pool = source.pool();
  pool.on_progress([observer = &source.observer(), table, done = std::uint64_t{0}](std::uint64_t rows) mutable {
    observer->progress(table, "reading the source", done += rows, std::nullopt);
  });
  std::optional<std::vector<ValueCensus>> censuses;
  pool.start(Transaction::kHolder, CopyRows{spec}, [&](auto reply) { censuses = std::move(reply); }, &file);
  pool.wait_until([&] { return censuses.has_value(); });
  return *std::move(censuses);
}

/// Empty if a column of the declared key is ignored or cannot tell rows apart. SQLite lets a primary key hold NULLs.
std::vector<std::string> usable_key(const ScanSpec& spec, std::span<const ValueCensus> censuses,
                                    std::span<const std::vector<std::string>> names) {
  std::vector<std::string> key;
  for (const std::size_t column : declared_key(spec.table)) {
    const std::optional<std::size_t> read = spec.find_column(spec.table.columns[column].name);
    if (!read || spec.columns[*read].equality == Equality::Unknown || censuses[*read].has_nulls()) return {};
    key.push_back(names[*read].front());
  }
  return key;
}

SourceSchema schema_of(const ScanSpec& spec, std::span<const ValueCensus> censuses, const LoadOptions& load,
                       bool is_same_dialect) {
  std::vector<std::string> fields(spec.columns.size());
  std::ranges::transform(spec.columns, fields.begin(), &Column::name);
  std::vector<std::vector<std::string>> names;
  SourceSchema schema;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Column& own = spec.columns[i];
    for (const std::string& name : names.emplace_back(target_names(load, own.name, fields))) {
      schema.names.push_back(name);
      const auto states_type = [&](const auto& each) { return loose_name(each.first) == loose_name(name); };
      if (std::ranges::any_of(load.types, states_type)) continue;
      const ColumnType needed = censuses[i].narrowest_type();
      schema.widths.push_back({name, needed, own.type.stores.any_kind ? ColumnType{.type = needed.type} : own.type});
      if (!is_same_dialect) continue;
      // Values that do not fit their column's declared type are kept as they are only by a column with none.
      schema.models.push_back({.name = std::string(trim(name)),
                               .type = own.type,
                               .equality = own.odd_collation.empty() ? own.equality : Equality::Exact,
                               .declared = censuses[i].fits_source() ? own.declared : "",
                               .base_type = own.base_type});
    }
  }
  schema.key = usable_key(spec, censuses, names);
  return schema;
}

}  // namespace

std::vector<std::size_t> declared_key(const Table& table) {
  if (!table.primary_key.empty()) return table.primary_key;
  const auto is_key = [&](const Index& index) {
    return index.unique && std::ranges::all_of(index.columns, [&](std::size_t i) { return table.columns[i].not_null; });
  };
  if (std::ranges::count_if(table.indexes, is_key) != 1) return {};
  return std::ranges::find_if(table.indexes, is_key)->columns;
}

SourceCopy SourceCopier::copy(SourceDatabase& source, const LoadOptions& load, const ScanSpec& spec) {
  const DatabaseInfo& info = source.info();
  const std::string what = load.from_query ? "the query" : "table " + load.from_tables.front();
  const std::string name = info.own_name.empty() ? what : what + " of " + info.own_name;
  check_source(spec, load, name, *notices_);

  const File file = File::temporary();
  std::vector<ValueCensus> censuses;
  blame_source(load.from_query ? "from-query" : "from-db",
               [&] { censuses = copy_into(file, source.transaction(), spec, load.table); });
  Storage storage = stash_.adopt(name, copies_++, file);
  storage.path = info.path;
  Part part({name}, std::move(storage));
  part.source_columns = spec.columns;
  return {std::move(part),
          schema_of(spec, censuses, load, info.dialect == describe_database(run_->database).dialect),
          {source.identity(), spec.table.id, load.from_query || spec.table.hides_defaults}};
}

}  // namespace upsert
