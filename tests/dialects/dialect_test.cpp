#include "tests/dialects/dialect_test.h"

#include <algorithm>
#include <numeric>
#include <sstream>

#include "core/values/conversion.h"

namespace upsert::test {
namespace {

std::string spelt(std::span<const Value> values) {
  std::string row;
  for (const Value& value : values) row += "|" + (value.is_null() ? "~" : to_text(value));
  return row.substr(1);
}

std::string converted_cell(const Column& column, const std::string& text) {
  Converter converter(column, {});
  Value value;
  if (!converter.convert({text == "~" ? Cell::Kind::Null : Cell::Kind::Quoted, text}, value)) {
    throw std::runtime_error(converter.problem().message);
  }
  return encode_cell(value);
}

std::vector<std::size_t> numbers_between(std::size_t first, std::size_t end) {
  std::vector<std::size_t> numbers(end - first);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

Rows sorted(Rows rows) {
  std::ranges::sort(rows);
  return rows;
}

}  // namespace

void RowList::add(std::string_view cells, std::string_view address, std::string_view before) {
  rows_.push_back({.address = bytes_.emplace_back(address),
                   .cells = bytes_.emplace_back(cells),
                   .before = bytes_.emplace_back(before)});
}

std::optional<ErrorKind> error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Failure& failure) {
    return failure.kind();
  }
  return std::nullopt;
}

std::unique_ptr<Database> DialectTest::open(ConnectionSettings settings) const {
  settings.url = db.url();
  return connect_to_target(settings);
}

void DialectTest::make_spec(std::size_t key_size) {
  spec = {.table = describe(), .key_size = key_size};
  addresses_are_stable = spec.table.plain;
  spec.columns = spec.table.columns;
  key_kind = KeyKind::OneRow;
}

WriteSpec DialectTest::write_spec(Presences presence) const {
  presence.resize(spec.columns.size(), Presence::Always);
  return {spec, presence, key_kind, addresses_are_stable, true};
}

void DialectTest::set_scope(std::size_t column, const std::string& value) {
  std::erase_if(spec.predicates, [&](const Predicate& each) { return each.column == column; });
  spec.predicates.push_back({column, converted_cell(spec.columns[column], value)});
}

void DialectTest::start(const std::string& sql, std::size_t key_size, const TransactionSettings& settings) {
  db.execute(sql);
  make_spec(key_size);
  database->begin(settings);
}

Rows DialectTest::commit() {
  database->prepare_commit();
  database->commit();
  return sorted(db.rows("select * from t"));
}

Rows DialectTest::scan() {
  Rows rows;
  database->reader(spec)->scan([&](auto values, auto) { rows.push_back(spelt(values)); });
  return sorted(rows);
}

Rows DialectTest::look_up(const Rows& keys) {
  RowList kind;
  for (const std::string& key : keys) kind.add(cells_of(key));
  Rows rows;
  database->reader(spec)->look_up(kind, TableReader::Numbers::Exact,
                                  [&](auto values, auto) { rows.push_back(spelt(values)); });
  return sorted(rows);
}

std::string DialectTest::cells_of(const std::string& row) const {
  std::string cells;
  std::istringstream rest(row + "|");
  std::size_t column = 0;
  for (std::string text; getline(rest, text, '|');) cells += converted_cell(spec.columns.at(column++), text);
  return cells;
}

RowList DialectTest::changes(const std::string& prefix, const Edit& edit) {
  RowList rows;
  Bytes before;
  const auto add = [&](std::span<const Value> values, std::string_view address) {
    const std::span own = values.first(spec.columns.size());
    const std::string row = spelt(own);
    if (row.starts_with(prefix)) rows.add(edit ? cells_of(edit(row)) : "", address, encode_cells(before, own));
  };
  database->reader(spec)->scan(add);
  return rows;
}

std::uint64_t DialectTest::insert(const Rows& rows) {
  const auto given = static_cast<std::size_t>(std::ranges::count(rows.front(), '|') + 1);
  RowList inserts;
  for (const std::string& row : rows) {
    std::string cells = cells_of(row);
    for (std::size_t i = given; i < spec.columns.size(); ++i) cells += encode_cell({});
    inserts.add(cells);
  }
  Presences presence(given, Presence::Always);
  presence.resize(spec.columns.size(), Presence::Never);
  return database->writer(write_spec(presence))->insert(inserts);
}

std::uint64_t DialectTest::update(RowList rows) {
  return database->writer(write_spec())->update(numbers_between(spec.key_size, spec.columns.size()), rows);
}

std::uint64_t DialectTest::remove(RowList rows) { return database->writer(write_spec())->remove(rows); }

std::optional<Refusal::Cause> DialectTest::refusal_of(const std::function<void()>& work) {
  const std::optional<Refusal> refusal = database->attempt(work);
  return refusal ? std::optional(refusal->cause()) : std::nullopt;
}

}  // namespace upsert::test
