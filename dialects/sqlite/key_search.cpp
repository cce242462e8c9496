#include "dialects/sqlite/key_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/row.h"
#include "dialects/sql.h"
#include "dialects/sqlite/locator.h"

namespace upsert::sqlite {
namespace {

/// The least text in a range that the last of `columns` holds, among the rows whose other `columns` are given.
std::string next_spelling_sql(const Table& table, std::span<const Column> columns) {
  const std::span given = columns.first(columns.size() - 1);
  return fmt::format(
      "SELECT t.{0} FROM {2} t WHERE {3} AND t.{0} > ? COLLATE {1} AND t.{0} < ? COLLATE {1} "
      "ORDER BY t.{0} COLLATE {1} LIMIT 1",
      quote_name(columns.back().name), collation_of(columns.back().equality), table.id,
      given.empty() ? "1" : columns_equal_parameters(given));
}

}  // namespace

KeySearch::KeySearch(Connection& connection, const Plan& plan)
    : plan_(&plan), meaning_(plan.timezone), sources_(sources_in_index_order(plan)) {
  for (const Source& source : sources_) {
    columns_.push_back(plan.columns[source.column].column);
    if (holds_times(columns_.back())) {
      times_.push_back({columns_.size() - 1, Statement(connection, next_spelling_sql(plan.table, columns_))});
    }
  }
}

// The key is in the order of its index already, but the scope's columns may stand anywhere in that index.
std::vector<KeySearch::Source> KeySearch::sources_in_index_order(const Plan& plan) {
  std::vector<Source> sources;
  for (std::size_t i = 0; i < plan.columns.size(); ++i) {
    const bool is_key = i < plan.key_size;
    if (is_key) sources.push_back({i});
    if (plan.columns[i].scoped && !(is_key && holds_times(plan.columns[i].column))) sources.push_back({i, true});
  }
  const auto name_of = [&](const Source& source) { return plan.columns[source.column].name(); };
  std::vector<std::string> longest;
  for (const Index& index : plan.table.indexes) {
    std::vector<std::string> leading;
    for (const std::size_t column : index.columns) {
      const std::string& name = plan.table.columns[column].name;
      if (std::ranges::find(sources, name, name_of) == sources.end()) break;
      leading.push_back(name);
    }
    if (leading.size() > longest.size()) longest = std::move(leading);
  }
  std::ranges::sort(sources, {}, [&](const Source& each) {
    return std::tuple(std::ranges::find(longest, name_of(each)), each.is_scope, each.column);
  });
  return sources;
}

std::string KeySearch::condition() const { return columns_equal_parameters(columns_); }

void KeySearch::find(std::string_view cells, const Probe& probe) {
  decode_cells(cells, key_);
  parameters_.clear();
  for (const auto& [column, is_scope] : sources_) {
    parameters_.push_back(is_scope ? decode_cell(plan_->columns[column].constant) : key_[column]);
  }
  if (!probe(parameters_)) try_spellings(times_, false, probe);
}

void KeySearch::try_spellings(std::span<TimeColumn> times, bool respelt, const Probe& probe) {
  if (times.empty()) {
    if (respelt) probe(parameters_);
    return;
  }
  Value& parameter = parameters_[times.front().place];
  const Value written = parameter;
  learn_spellings(times.front());
  try_spellings(times.subspan(1), respelt, probe);
  for (const std::string& spelling : times.front().spellings) {
    parameter = Value::text(spelling);
    try_spellings(times.subspan(1), true, probe);
  }
  parameter = written;
}

// Keys come in the index's order, so one answer serves all the keys of a day.
void KeySearch::learn_spellings(TimeColumn& time) {
  if (encode_cells(asking_, std::span(parameters_).first(time.place + 1)) == time.asked) return;
  time.asked = asking_.view();
  time.spellings.clear();
  const Value& written = parameters_[time.place];
  Statement& next = time.next_spelling;
  for (auto& [passed, end] : ranges_to_search(time.place)) {
    for (;;) {
      for (const Value& given : std::span(parameters_).first(time.place)) next.bind(given);
      if (!next.bind(Value::text(passed)).bind(Value::text(end)).step()) break;
      std::string stored = next.text(0);
      next.reset();
      if (stored != written.bytes && meaning_.same(columns_[time.place].type, Value::text(stored), written)) {
        time.spellings.push_back(stored);
      }
      passed = std::move(stored);
    }
  }
}

std::vector<TextRange> KeySearch::ranges_to_search(std::size_t place) const {
  const Type type = columns_[place].type.type;
  // Three days of timestamps are too many to pass through for each key.
  if (type == Type::Timestamp && !sources_[place].is_scope) return same_figures(parameters_[place]);
  const std::optional<TextRange> days = days_around(type, parameters_[place]);
  return days ? std::vector{*days} : std::vector<TextRange>();
}

}  // namespace upsert::sqlite
