#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "apps/cli/command.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "dialects/common/settings.h"
#include "workers/pool.h"

namespace {

/// Copies the arguments, and blanks those that hold a password, so that `ps` stops showing them.
std::vector<std::string> take_arguments(std::span<char*> given) {
  std::vector<std::string> arguments(given.begin(), given.end());
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (upsert::without_passwords(arguments[i]) != arguments[i]) std::fill_n(given[i], arguments[i].size(), '*');
  }
  return arguments;
}

void prepare_process() {
  upsert::defer_interrupts();
  // If a standard stream is closed, the next file opened would take its number, and get its output.
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(descriptor, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
  // Left to itself, glibc raises this, and then keeps large buffers after they are freed.
  ::mallopt(M_MMAP_THRESHOLD, 1 << 20);
}

}  // namespace

int main(int count, char** values) {
  prepare_process();
  const std::vector<std::string> arguments =
      take_arguments(std::span(values, static_cast<std::size_t>(count)).subspan(1));
  if (arguments.size() == 1 && arguments.front() == upsert::kWorkerArgument) return upsert::run_worker();
  return static_cast<int>(upsert::run_command_line(arguments));
}
