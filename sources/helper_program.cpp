#include "sources/helper_program.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "sources/part.h"

namespace upsert {
namespace {

/// Reads until the other end is closed, and keeps only the last lines.
std::string read_log(const File& channel) {
  constexpr std::size_t kMostKept = std::size_t{1} << 20U;
  std::string text;
  std::array<char, 8192> piece{};
  for (ssize_t count = 1; count != 0;) {
    current_cancellation().wait_for(channel, POLLIN);
    count = ::read(channel.descriptor(), piece.data(), piece.size());
    if (count < 0 && errno != EINTR) throw_errno("read " + channel.name());
    if (count > 0) text.append(piece.data(), static_cast<std::size_t>(count));
    if (text.size() > 2 * kMostKept) text.erase(0, text.find('\n', text.size() - kMostKept));
  }
  return text;
}

}  // namespace

HelperOutcome run_helper(std::vector<std::string> command, const File& input, std::string_view secret) {
  const File output = file_in_memory();
  const File secret_file = private_file_of(secret);
  auto [log, childs_end] = make_channel("the channel from a helper");
  ChildProcess child(
      "/usr/bin/env", std::move(command),
      std::array{input.descriptor(), output.descriptor(), childs_end.descriptor(), secret_file.descriptor()});
  {
    const File closed = std::move(childs_end);
  }
  HelperOutcome outcome{.logged = read_log(log)};
  outcome.ending = child.wait();
  throw_if_cancelled();  // A signal to the whole process group also ends the helper.
  outcome.printed.resize(output.size());
  output.read_at(0, outcome.printed);
  return outcome;
}

File private_file_of(std::string_view text) {
  File file = file_in_memory();
  file.write_at(0, text);
  return file;
}

std::string from_environment(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return {};
}

}  // namespace upsert
