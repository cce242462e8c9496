#include "tests/steps/step_test.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <sstream>

#include "loader/options/option.h"
#include "workers/steps/stored_rows.h"

namespace upsert::test {
namespace {

std::vector<std::string> cells_in(const std::string& row) {
  std::vector<std::string> cells;
  std::istringstream text(row + '|');
  for (std::string cell; std::getline(text, cell, '|');) cells.push_back(cell);
  return cells;
}

std::vector<File> one_spool_file() {
  std::vector<File> files;
  files.push_back(File::temporary());
  return files;
}

}  // namespace

Plan two_column_plan(Rules rules) {
  const Column k{.name = "k", .type = {Type::Integer}, .declared = "integer"};
  const Column v{.name = "v", .type = {Type::Integer}, .declared = "integer"};
  return {.table = {.id = "t", .name = "t", .columns = {k, v}},
          .columns = {{k}, {v, {.compared = true, .updated = true}}},
          .key_size = rules.appends() ? 0U : 1U,
          .rules = rules,
          .key_is_indexed = true};
}

Rules rules_of(std::string_view mode) { return read_choice<Rules>(std::string(mode), kModes); }

Steps::Steps()
    : spool_(one_spool_file(), 0, 4096), context_{spool_, Budget::share(256U << 20U, 1, 0), [](std::uint64_t) {}} {}

Split Steps::split(const Plan& plan, const Rows& records) {
  std::vector<ColumnReading> columns;
  columns.reserve(plan.columns.size());
  for (const PlanColumn& column : plan.columns) columns.push_back({column.read_as()});
  Splitter splitter(plan, spool_);
  splitter.builder().read_as(columns);
  for (FileNotes notes{.first_record = 1}; const std::string& record : records) {
    const std::vector<std::string> texts = cells_in(record);
    std::vector<Cell> cells;
    FieldRoutes fields;
    for (const std::string& text : texts) {
      fields.routes.push_back({cells.size(), cells.size()});
      cells.push_back({Cell::Kind::Bare, text});
    }
    EXPECT_TRUE(splitter.add({.line = notes.records + 2, .cells = cells}, fields, {}, notes));
  }
  return splitter.finish();
}

Partitions Steps::stored(const Plan& plan, const Rows& rows) {
  const Selection selection = selection_of(plan);
  StoredRows spooled(context_, selection);
  for (const std::string& row : rows) {
    std::vector<Value> values;
    for (const std::string& text : cells_in(row)) values.push_back(Value::integer(std::stoll(text)));
    spooled.add(*spooled.make(values, ""));
  }
  return spooled.finish();
}

Matched Steps::match(const Plan& plan, const Split& file, const Partitions& stored) const {
  return upsert::match(context_, {plan, file.traits, file.partitions, stored});
}

Matched Steps::match(const Plan& plan, const Rows& records, const Rows& stored_rows) {
  return match(plan, split(plan, records), stored(plan, stored_rows));
}

Rows Steps::show(const SpoolRuns& runs) const {
  constexpr std::array<std::string_view, 12> kKinds{"stored",  "outside",     "closed",      "record",
                                                    "marker",  "placeholder", "insert",      "update",
                                                    "version", "closing",     "soft-delete", "delete"};
  Rows shown;
  std::vector<Value> values;
  for (SpoolReader rows(spool_, runs); const Row* row = rows.next();) {
    decode_cells(row->kind == RowKind::Delete ? row->before : row->cells, values);
    std::vector<std::string> texts(values.size());
    std::ranges::transform(values, texts.begin(),
                           [](const Value& each) { return each.has_content() ? to_text(each) : "~"; });
    shown.push_back(fmt::format("{} {}", kKinds.at(static_cast<std::size_t>(row->kind)), fmt::join(texts, "|")));
  }
  return shown;
}

Rows Steps::show(const Changes& changes) const {
  SpoolRuns runs;
  for (const Operation operation : kOperations) append_runs(runs, changes[operation]);
  return show(runs);
}

Rows Steps::show_bad_rows(const SpoolRuns& runs) const {
  Rows shown;
  for (BadRowReader rows(spool_, runs); const std::optional<BadRow> row = rows.next();) {
    shown.push_back(fmt::format("{}: {}", row->problem.line, row->problem.message));
  }
  return shown;
}

}  // namespace upsert::test
