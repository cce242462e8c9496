#include "loader/reports/problem_groups.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace upsert {

std::string cause_of(const Problem& problem) {
  if (problem.column.empty()) return {};
  return fmt::format("{}\n{}\n{}", problem.load, problem.column, problem.code.name);
}

std::vector<ProblemGroup> group_problems(std::span<const Problem> problems) {
  std::vector<ProblemGroup> groups;
  std::map<std::string, std::size_t> places;
  std::set<std::pair<std::size_t, std::string_view>> told;
  for (const Problem& problem : problems) {
    const std::string cause = cause_of(problem);
    const std::size_t place = cause.empty() ? groups.size() : places.try_emplace(cause, groups.size()).first->second;
    ProblemGroup& group = place == groups.size() ? groups.emplace_back() : groups[place];
    group.listed.push_back(&problem);
    group.count = std::max<std::uint64_t>({group.count, group.listed.size(), problem.alike});
    Hint news;
    for (const Remedy& remedy : problem.hint.remedies) {
      if (told.emplace(place, remedy.text).second) news += remedy;
    }
    if (!news.remedies.empty()) group.hints.push_back(news.text());
  }
  return groups;
}

std::string others_line(const ProblemGroup& group) {
  constexpr std::size_t kMostLines = 5;
  if (group.count < 2) return {};
  const std::uint64_t others = group.count - 1;
  std::vector<std::uint64_t> lines;
  for (const Problem* problem : std::span(group.listed).subspan(1)) {
    const bool is_in_same_file = problem->line > 0 && problem->file == group.listed.front()->file;
    if (is_in_same_file && lines.size() < kMostLines) lines.push_back(problem->line);
  }
  if (lines.empty()) return fmt::format("and {} more like it", others);
  return fmt::format("and {} more like it, on {} {}{}", others, others == 1 ? "line" : "lines", fmt::join(lines, ", "),
                     lines.size() < others ? ", ..." : "");
}

std::uint64_t count_ungrouped(std::span<const ProblemGroup> groups, std::uint64_t problem_count) {
  for (const ProblemGroup& group : groups) problem_count -= std::min(problem_count, group.count);
  return problem_count;
}

}  // namespace upsert
