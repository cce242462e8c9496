#include "dialects/sqlite/fault_finder.h"

#include <algorithm>
#include <span>

#include "dialects/common/sql_words.h"

namespace upsert::sqlite {
namespace {

using SqlWords = std::span<const std::string>;

/// The condition of the CHECK constraint called `name`. Empty if there is none.
SqlWords condition_named(SqlWords definition, std::string_view name) {
  const std::vector<std::string> start{"constraint", ascii_lower(name), "check", "("};
  const auto first = std::ranges::search(definition, start).end();
  auto last = first;
  for (int depth = 1; depth > 0 && last != definition.end(); ++last) {
    if (*last == "(") ++depth;
    if (*last == ")") --depth;
  }
  return {first, last};
}

/// Words inside a string, before a period or before a bracket are not columns.
bool names_column(SqlWords words, const std::string& column) {
  bool is_in_string = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "'") is_in_string = !is_in_string;
    const std::string_view next = i + 1 < words.size() ? std::string_view(words[i + 1]) : "";
    if (!is_in_string && equal_ignoring_ascii_case(words[i], column) && next != "." && next != "(") return true;
  }
  return false;
}

}  // namespace

FaultFinder::FaultFinder(Connection& connection, const Table& table) : table_(&table) {
  Statement entry(connection, "SELECT sql FROM sqlite_schema WHERE type = 'table' AND name = ?1 COLLATE NOCASE");
  if (entry.bind(Value::text(table.name)).step()) definition_ = words_of(entry.text(0));
}

std::vector<std::string> FaultFinder::columns_in(std::string_view message) const {
  constexpr std::string_view kLead = " constraint failed: ";
  const std::size_t lead = message.find(kLead);
  if (lead == std::string_view::npos) return {};
  std::string_view subject = message.substr(lead + kLead.size());
  subject = subject.substr(0, subject.find(" refers to "));  // The rest describes a foreign key's parent.
  const std::vector<std::string> own_words = words_of(subject);
  const SqlWords condition = condition_named(definition_, subject);
  std::vector<std::string> columns;
  for (const Column& column : table_->columns) {
    if (names_column(condition.empty() ? SqlWords(own_words) : condition, column.name)) columns.push_back(column.name);
  }
  return columns;
}

}  // namespace upsert::sqlite
