#include "core/base/problem.h"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace upsert {

Failure::Failure(Exit exit, std::string message, std::string hint)
    : Failure(exit, Problem{.message = std::move(message), .hint = std::move(hint)}) {}

Failure::Failure(Exit exit, Problem problem) : exit_(exit), problems_{std::move(problem)} {}

Failure::Failure(Exit exit, std::vector<Problem> problems) : exit_(exit), problems_(std::move(problems)) {}

void throw_errno(std::string_view action, Exit exit) {
  const std::string cause = std::generic_category().message(errno);
  throw Failure(exit, fmt::format("cannot {}: {}", action, cause));
}

}  // namespace upsert
