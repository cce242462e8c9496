#include "dialects/common/statement.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "dialects/common/sql.h"
#include "dialects/common/sql_words.h"

namespace upsert {
namespace {

constexpr std::array<std::string_view, 9> kTransactionWords{"abort",   "begin",    "commit",    "end",  "prepare",
                                                            "release", "rollback", "savepoint", "start"};

/// The length of the name with which `text` starts, or 0.
std::size_t name_length(std::string_view text) {
  if (text.empty() || is_digit(text.front())) return 0;
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_in_sql_name) - text.begin());
}

/// The length of `text` up to and including the first `end` at or after `from`, or all of it.
std::size_t length_to(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

/// The length of the comment with which `text` starts, or 0. PostgreSQL's comments nest.
std::size_t comment_length(std::string_view text) {
  if (text.starts_with("--")) return std::min(text.find_first_of("\r\n"), text.size());
  if (!text.starts_with("/*")) return 0;
  std::size_t length = 2;
  for (int depth = 1; depth > 0 && length < text.size();) {
    const std::string_view pair = text.substr(length, 2);
    depth += static_cast<int>(pair == "/*") - static_cast<int>(pair == "*/");
    length += pair == "/*" || pair == "*/" ? 2 : 1;
  }
  return length;
}

/// The length of the string, quoted name, word or single character with which `text` starts.
std::size_t token_length(std::string_view text) {
  const char first = text.front();
  if (first == '\'' || first == '"' || first == '`') return length_to(text, {&first, 1}, 1);
  if (text.starts_with("e'") || text.starts_with("E'")) {  // In such a string, a backslash escapes a quote.
    std::size_t length = 2;
    while (length < text.size() && (text[length] != '\'' || text.substr(length).starts_with("''"))) {
      length += text[length] == '\\' || text[length] == '\'' ? 2 : 1;
    }
    return std::min(length + 1, text.size());
  }
  if (const std::size_t tag = first == '$' ? name_length(text.substr(1)) + 2 : 0;
      tag > 0 && tag <= text.size() && text[tag - 1] == '$') {
    return length_to(text, text.substr(0, tag), tag);
  }
  return text.starts_with("::") ? 2 : std::max<std::size_t>(name_length(text), 1);
}

void refuse_pasted_variable(std::string_view sql) {
  for (std::size_t start = 0; (start = sql.find("${", start)) != std::string_view::npos; start += 2) {
    const std::string_view rest = sql.substr(start + 2);
    const std::size_t length = name_length(rest);
    const bool is_variable =
        length > 0 && (rest.substr(length).starts_with('}') || rest.substr(length).starts_with(":-"));
    if (!is_variable || (start > 0 && sql[start - 1] == '$')) continue;
    throw setup_error(
        "bad-sql"_code, fmt::format("${{{}}} would paste a value into SQL", rest.substr(0, length)),
        fmt::format("write :{} with no quotes around it, which passes the value safely", rest.substr(0, length)));
  }
}

}  // namespace

std::string UserStatement::with_placeholders(char sign) const {
  std::string sql = pieces.front();
  for (std::size_t i = 1; i < pieces.size(); ++i) sql += fmt::format("{}{}{}", sign, i, pieces[i]);
  return sql;
}

UserStatement parse_statement(std::string_view sql, const VariableLookUp& variable) {
  refuse_pasted_variable(sql);
  UserStatement statement{{""}};
  std::string first_word;
  for (char previous = ' '; !sql.empty();) {
    // In `a[1:n]`, the colon divides a slice.
    const std::size_t name = sql.starts_with(':') && !is_in_sql_name(previous) ? name_length(sql.substr(1)) : 0;
    const std::size_t comment = comment_length(sql);
    const std::string_view token = sql.substr(0, std::max({name + 1, comment, comment > 0 ? 0 : token_length(sql)}));
    if (name > 0) {
      statement.values.push_back(variable(std::string(token.substr(1))));
      statement.pieces.emplace_back();
    } else {
      statement.pieces.back() += token;
    }
    if (first_word.empty() && comment == 0 && name_length(token) > 0) first_word = ascii_lower(token);
    previous = token.back();
    sql.remove_prefix(token.size());
  }

  if (first_word.empty()) throw setup_error("bad-sql"_code, "there is no statement");
  if (std::ranges::count(kTransactionWords, first_word) > 0) throw_ends_transaction();
  return statement;
}

void CheckedRows::add(int columns, const std::function<std::string(int)>& cell) {
  if (++count > kKept) return;
  first.push_back(
      join_pieces(static_cast<std::size_t>(columns), ", ", [&](std::size_t i) { return cell(static_cast<int>(i)); }));
}

void throw_ends_transaction() {
  throw setup_error("bad-sql"_code, "the statement would take control of the transaction",
                    "leave it out: the run commits once, at its end");
}

}  // namespace upsert
