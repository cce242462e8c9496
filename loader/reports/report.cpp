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
    error = failure.kind();
    problems = failure.problems();
    problem_count = many != nullptr ? many->count() : problems.size();
    if (many != nullptr) records_checked = many->records();
  } catch (const std::exception& other) {
    error = ErrorKind::Internal;
    problems = {{.code = "internal"_code, .message = other.what()}};
    problem_count = 1;
  }
  status = error == ErrorKind::CommitUnknown ? Status::Unknown : Status::Failed;
  // A URL may have been given where a file or a flag was expected. One that is a cell's value keeps its query.
  const auto mask = error == ErrorKind::Setup || error == ErrorKind::NotReady ? without_secrets : without_passwords;
  for (Problem& problem : problems) {
    problem.message = mask(problem.message);
    problem.file = without_secrets(problem.file);
  }
}

void Report::spell_options(const OptionSpelling& spelling) {
  for (Notice& notice : notices) spell_options_in(notice, spelling);
  for (Problem& problem : problems) spell_options_in(problem, spelling);
}

void Report::stop_clock() { seconds = std::max(0.0, std::chrono::duration<double>(Clock::now() - started).count()); }

Value instant_of(Report::Clock::time_point time) {
  const auto micros = std::chrono::floor<std::chrono::microseconds>(time).time_since_epoch().count();
  return {Value::Kind::Instant, micros - kUnixDaysBeforeEpoch * kMicrosPerDay};
}

std::string Report::started_text() const {
  Bytes text;
  append_timestamp(text, instant_of(started).number / kMicrosPerSecond * kMicrosPerSecond, "Z");
  text.data()[text.view().find(' ')] = 'T';
  return std::string(text.view());
}

int exit_status(std::optional<ErrorKind> error) {
  if (!error) return 0;
  switch (*error) {
    case ErrorKind::Internal: return 1;
    case ErrorKind::Setup: return 2;
    case ErrorKind::BadFile: return 3;
    case ErrorKind::Guard: return 4;
    case ErrorKind::NotReady: return 5;
    case ErrorKind::CommitUnknown: return 6;
    case ErrorKind::Interrupted: return 130;  // As a shell reports SIGINT and SIGTERM.
    case ErrorKind::Terminated: return 143;
  }
  return 1;
}

int exit_status(const Report& report) {
  const bool has_changes = !report.error && std::ranges::any_of(report.loads, &LoadReport::has_changes);
  return report.signals_changes && has_changes ? 7 : exit_status(report.error);
}

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 6> kNames{"committed", "dry-run", "diff", "exported", "failed", "unknown"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::vector<std::pair<std::string_view, std::uint64_t>> named_counts(const Counts& counts) {
  return {{"selects", counts.records()},     {"inserts", counts.inserts},     {"updates", counts.updates()},
          {"changed", counts.changed},       {"unchanged", counts.unchanged}, {"deletes", counts.deletes},
          {"duplicates", counts.duplicates}, {"skipped", counts.skipped},     {"rejects", counts.rejects},
          {"markers", counts.markers}};
}

}  // namespace upsert
