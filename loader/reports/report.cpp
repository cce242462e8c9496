#include "loader/reports/report.h"

#include <array>

#include "core/base/text.h"
#include "core/values/calendar.h"
#include "core/values/comparer.h"
#include "dialects/common/settings.h"

namespace upsert {

std::vector<ColumnChange> Preview::key_of(const Change& change) const {
  std::vector<Value> values;
  decode_cells(change.before.empty() ? change.after : change.before, values);
  std::vector<ColumnChange> key;
  key.reserve(key_size);
  for (std::size_t i = 0; i < key_size; ++i) {
    key.push_back({columns[i].name(), {}, presentable(columns[i].type(), values[i])});
  }
  return key;
}

std::vector<ColumnChange> Preview::values_of(const Change& change) const {
  std::vector<Value> before;
  std::vector<Value> after;
  decode_cells(change.before, before);
  if (change.operation != Operation::Delete) decode_cells(change.after, after);
  before.resize(columns.size());
  after.resize(columns.size());
  std::vector<ColumnChange> values;
  for (std::size_t i = key_size; i < columns.size(); ++i) {
    const ColumnType& type = columns[i].type();
    if (before[i] != after[i]) {
      values.push_back({columns[i].name(), presentable(type, before[i]), presentable(type, after[i])});
    }
  }
  return values;
}

std::vector<const Preview::Change*> Preview::first(std::size_t most) const {
  std::array<std::size_t, kOperations.size()> seen{};
  std::vector<const Change*> chosen;
  for (const Change& change : changes) {
    if (seen.at(static_cast<std::size_t>(change.operation))++ < most) chosen.push_back(&change);
  }
  return chosen;
}

void Report::fail_with_current_exception() {
  try {
    throw;
  } catch (const Failure& failure) {
    const auto* many = dynamic_cast<const ManyProblems*>(&failure);
    exit = failure.exit();
    problems = failure.problems();
    problem_count = many != nullptr ? many->count() : problems.size();
    if (many != nullptr) records_checked = many->records();
  } catch (const std::exception& error) {
    exit = Exit::Failed;
    problems = {{.message = error.what()}};
    problem_count = 1;
  }
  status = exit == Exit::Unknown ? Status::Unknown : Status::Failed;
  for (Problem& problem : problems) {  // A URL may have been given where a file or a flag was expected.
    problem.message = without_passwords(problem.message);
    problem.file = without_passwords(problem.file);
  }
}

void Report::stop_clock() { seconds = std::max(0.0, std::chrono::duration<double>(Clock::now() - started).count()); }

Value Report::started_instant() const {
  const auto micros = std::chrono::floor<std::chrono::microseconds>(started).time_since_epoch().count();
  return {Value::Kind::Instant, micros - kUnixDaysBeforeEpoch * kMicrosPerDay};
}

std::string Report::started_text() const {
  Bytes text;
  append_timestamp(text, started_instant().number / kMicrosPerSecond * kMicrosPerSecond, "Z");
  text.data()[text.view().find(' ')] = 'T';
  return std::string(text.view());
}

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 6> kNames{"committed", "dry-run", "diff", "exported", "failed", "unknown"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::string_view name_of(Operation operation) {
  constexpr std::array<std::string_view, 3> kNames{"delete", "update", "insert"};
  return kNames.at(static_cast<std::size_t>(operation));
}

std::vector<std::pair<std::string_view, std::uint64_t>> named_counts(const Counts& counts) {
  return {{"selects", counts.records()},     {"inserts", counts.inserts},     {"updates", counts.updates()},
          {"changed", counts.changed},       {"unchanged", counts.unchanged}, {"deletes", counts.deletes},
          {"duplicates", counts.duplicates}, {"skipped", counts.skipped},     {"rejects", counts.rejects}};
}

}  // namespace upsert
