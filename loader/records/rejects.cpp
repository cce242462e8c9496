#include "loader/records/rejects.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <map>
#include <ranges>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/rows/bad_rows.h"
#include "loader/reports/json_output.h"
#include "loader/reports/problem_groups.h"
#include "loader/reports/render.h"

namespace upsert {
namespace {

boost::json::object record_json(const FileCursor& cursor, const FolderTest& gives_column) {
  const std::vector<Field>& fields = cursor.source().fields();
  boost::json::object object;
  for (std::size_t i = 0; const Cell& cell : cursor.record()->cells) {
    const bool is_named = i < fields.size() && !fields[i].name.empty() && !object.contains(fields[i].name);
    const std::string name = is_named ? fields[i].name : fmt::format("column {}", i + 1);
    ++i;
    if (cell.kind == Cell::Kind::Absent || (!is_named && cell.text.empty())) continue;
    boost::json::value& value = object[json_text(name)];
    if (cell.kind == Cell::Kind::Binary) {
      value = json_text(to_text(Value::blob(cell.text)));
    } else if (cell.kind != Cell::Kind::Null && cell.kind != Cell::Kind::Error) {
      value = json_text(cell.text);
    }
  }
  for (const FolderColumn& folder : folder_columns_of(cursor.part().name())) {
    const auto is_own = [&](const auto& member) { return loose_name(member.key()) == loose_name(folder.name); };
    if (!gives_column(folder.name) || std::ranges::any_of(object, is_own)) continue;
    boost::json::value& value = object[json_text(folder.name)];
    if (folder.value) value = json_text(*folder.value);
  }
  return object;
}

/// A report's closing lines are short rows too, which `short-rows` would load as records. So if the first short rows
/// end the file, they are offered as a footer first.
void offer_footer(const Spool& spool, const SpoolRuns& bad_rows, const Feed& feed, std::vector<Problem>& listed) {
  const auto is_short = [](const Problem& problem) { return problem.code == "short-row"_code; };
  if (std::ranges::none_of(listed, is_short)) return;
  std::vector<std::uint64_t> records;
  for (BadRowReader rows(spool, bad_rows); const std::optional<BadRow> row = rows.next();) {
    if (!is_short(row->problem)) continue;
    if (!records.empty() && row->record != records.back() + 1) break;
    records.push_back(row->record.value());
    if (records.size() > ManyProblems::kListed) return;
  }
  const Hint footer = feed.offer_footer(records.front(), records.back());
  for (Problem& problem : listed | std::views::filter(is_short) | std::views::take(records.size()))
    problem.hint = {footer, problem.hint};
}

/// The problems to list, each with the count of all those that share its cause.
std::vector<Problem> first_problems(Transaction& transaction, const SpoolRuns& bad_rows, const Feed& feed) {
  std::vector<Problem> first;
  std::vector<std::string> causes;
  std::map<std::string, std::uint64_t> counts;
  for (BadRowReader rows(transaction.pool().spool(), bad_rows); const std::optional<BadRow> row = rows.next();) {
    const Problem located = feed.locate(row->record, row->problem);
    transaction.observer().refused(located);
    const std::string cause = cause_of(row->problem);
    if (first.size() < ManyProblems::kListed) {
      first.push_back(located);
      counts.try_emplace(causes.emplace_back(cause));
    }
    if (const auto count = counts.find(cause); count != counts.end() && !cause.empty()) ++count->second;
  }
  for (std::size_t i = 0; i < first.size(); ++i) first[i].alike = counts.at(causes[i]);
  offer_footer(transaction.pool().spool(), bad_rows, feed, first);
  return first;
}

}  // namespace

std::optional<std::string> why_not_set_aside(const Spool& spool, const Limit& limit, const Merge& merge) {
  if (merge.transaction_ended()) return "this row cannot be set aside, because its refusal ended the transaction";
  if (merge.plan().rules.deletes_missing_rows() && merge.unreadable_keys() > 0) {
    return "a sync cannot set aside a record whose key is unreadable, because it would delete that record's row";
  }
  if (merge.plan().keyless) {
    return "a sync with no key cannot set a record aside, because it would delete that record's row";
  }
  if (merge.plan().has_own_times() && merge.rows_were_refused()) {
    return "a version that the database refuses cannot be set aside, because its key's history would have a gap";
  }
  if (merge.stored_rows_were_refused() && merge.matched().multiple_matches.count > 0) {
    return "a record that may match several rows cannot be set aside, because some of them may have taken it";
  }
  if (const auto first = BadRowReader(spool, merge.bad_rows()).next(); first && !first->record) {
    return "a delete cannot be set aside";
  }
  if (merge.gave_up()) return fmt::format("more records are bad than `max-rejects` {} allows"_msg, limit.text);
  const Counts& counts = merge.report().counts;
  if (!limit.is_exceeded_by(counts.rejects, counts.records())) return std::nullopt;
  return fmt::format("{} of {} are bad, which is more than `max-rejects` {}"_msg, counts.rejects,
                     counted(counts.records(), "record"), limit.text);
}

void throw_bad_rows(Transaction& transaction, const Merge& merge, const Feed& feed, const Hint& objection) {
  const SpoolRuns& bad_rows = merge.bad_rows();
  std::vector<Problem> first = first_problems(transaction, bad_rows, feed);
  first.back().hint += objection;
  if (merge.gave_up()) first.back().hint += "the search for refused rows stopped early, so there may be more";
  throw ManyProblems(ErrorKind::BadFile, std::move(first), count_rows(bad_rows), feed.records());
}

void write_rejects(Transaction& transaction, const SpoolRuns& bad_rows, const FileFeed& feed,
                   const FolderTest& gives_column, const File& file) {
  constexpr std::size_t kWriteSize = 64U << 10U;
  if (bad_rows.empty()) return;
  BadRowReader rows(transaction.pool().spool(), bad_rows);
  std::optional<BadRow> next = rows.next();
  std::string lines;
  feed.revisit([&](std::uint64_t number, const FileCursor& cursor) {
    if (!next || next->record != number) return;
    std::string message;
    std::vector<Problem> problems;
    for (; next && next->record == number; next = rows.next()) {
      Problem& problem = problems.emplace_back(next->problem);
      problem.file = cursor.part().name();
      problem.line = cursor.record()->line;
      message +=
          (message.empty() ? "" : "; ") +
          problem_line({.code = next->problem.code, .message = next->problem.message, .column = next->problem.column});
    }
    const boost::json::object record = record_json(cursor, gives_column);
    transaction.observer().rejected(record, problems);
    lines += boost::json::serialize(
        boost::json::object{{"file", json_text(cursor.part().name())},
                            {"line", cursor.record()->line},
                            {"message", json_text(spell_options(message, transaction.context().spell_option))},
                            {"record", record}});
    lines += '\n';
    if (lines.size() > kWriteSize) file.write(std::exchange(lines, {}));
  });
  file.write(lines);
}

}  // namespace upsert
