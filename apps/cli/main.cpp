
#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "apps/cli/command.h"
#include "apps/common/process.h"
#include "apps/service/child_run.h"
#include "core/base/text.h"
#include "dialects/common/settings.h"
#include "workers/pool.h"

namespace {

/// Copies the arguments, and blanks those that hold a secret, so that `ps` stops showing them.
std::vector<std::string> take_arguments(std::span<char*> given) {
  std::vector<std::string> arguments(given.begin(), given.end());
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (upsert::without_secrets(arguments[i]) != arguments[i]) std::fill_n(given[i], arguments[i].size(), '*');
  }
  return arguments;
}

}  // namespace

int main(int count, char** values) {
  upsert::prepare_process();
  const std::vector<std::string> arguments =
      take_arguments(std::span(values, static_cast<std::size_t>(count)).subspan(1));
  if (arguments.size() == 1 && arguments.front() == upsert::kWorkerArgument) return upsert::run_worker();
  if (arguments.size() == 1 && arguments.front() == upsert::kServedRunArgument) return upsert::serve_one_run();
  return upsert::run_command_line(arguments);
}
