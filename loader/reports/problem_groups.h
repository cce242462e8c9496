// Problems with one cause in one column, which a person needs to see only once.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/base/problem.h"

namespace upsert {

struct ProblemGroup {
  std::vector<const Problem*> listed;  ///< Never empty. The first stands for the group.
  std::uint64_t count = 0;             ///< Includes the problems that were counted but not listed.
  std::vector<std::string> hints;      ///< Together they have each different remedy once.
};

/// Equal for the problems of one load that have one code in one column. It is empty for a problem with no column, which
/// is like no other.
std::string cause_of(const Problem& problem);

/// The groups, in the order of their first problems. They point into `problems`.
std::vector<ProblemGroup> group_problems(std::span<const Problem> problems);

/// `and 41 more like it, on lines 3, 4, 9, 12, 15, ...`, or empty for a group of one.
std::string others_line(const ProblemGroup& group);

/// How many of a run's `problem_count` problems are in none of its `groups`.
std::uint64_t count_ungrouped(std::span<const ProblemGroup> groups, std::uint64_t problem_count);

}  // namespace upsert
