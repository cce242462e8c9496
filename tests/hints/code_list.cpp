#include "tests/hints/code_list.h"

#include <filesystem>
#include <regex>
#include <sstream>
#include <utility>

#include "tests/support/scratch.h"

namespace upsert::test {
namespace {

std::set<std::string> all_matches(const std::string& text, const std::regex& pattern) {
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, 1), std::sregex_token_iterator()};
}

void add_statement(const std::string& statement, CodeList& list) {
  static const std::regex code(R"re("([a-z0-9-]+)"_code)re");
  static const std::regex option(R"re((?:offer\(\s*\{|any_value\(|left_out\(|for_column\()"([a-z-]+)"[,})])re");
  const auto holds = [&](const char* text) { return statement.find(text) != std::string::npos; };
  if (!holds("_code") && !holds("offer")) return;
  std::set<std::string> codes = all_matches(statement, code);
  if (codes.size() != 1) {
    for (const std::string& each : codes) list[each];
    codes = {""};
  }
  list[*codes.begin()].merge(all_matches(statement, option));
}

}  // namespace

CodeList documented_codes() {
  const std::regex name("`([a-z0-9-]+)`");
  CodeList list;
  bool is_in_table = false;
  std::istringstream lines(read_file(source_path("docs/problems.md")));
  for (std::string line; std::getline(lines, line);) {
    is_in_table = line.starts_with(is_in_table ? "|" : "| Code |");
    if (!is_in_table) continue;
    const std::string last_cell = line.substr(line.rfind('|', line.size() - 2));
    for (const std::string& code : all_matches(line.substr(0, line.find('|', 1)), name)) {
      list[code].merge(all_matches(last_cell, name));
    }
  }
  return list;
}

CodeList codes_in_source() {
  CodeList list;
  for (const char* folder : {"apps", "core", "dialects", "formats", "library", "loader", "sources", "workers"}) {
    for (const std::filesystem::path& path : std::filesystem::recursive_directory_iterator(source_path(folder))) {
      if (path.extension() != ".cpp" && path.extension() != ".h") continue;
      std::istringstream lines(read_file(path));
      std::string statement;
      for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("//")) continue;
        statement += line;
        if (line.ends_with(';')) add_statement(std::exchange(statement, {}), list);
      }
      add_statement(statement, list);
    }
  }
  return list;
}

}  // namespace upsert::test
