// Child processes of a test. None outlives the test's own process, however that ends.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/file.h"

namespace upsert::test {

using Arguments = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

/// How a child starts. It inherits the environment, less the variables that could lead it to another database.
struct Launch {
  std::string input;
  bool keep_input_open = false;  ///< Leaves the pipe open after `input`, for `Process::write`.
  Environment environment;
  std::string folder;
  std::optional<std::uint64_t> file_size_limit;  ///< A write past it fails, as on a full disk.
  bool as_server = false;    ///< PostgreSQL and PgBouncer refuse root, so root runs them as `postgres`.
  bool on_terminal = false;  ///< Both outputs go to one terminal, and come back as `out`.
};

struct Finished {
  int exit = 0;  ///< The exit status, or minus the signal that killed it.
  std::string out;
  std::string err;
};

/// A running program that leads a session of its own, so that its descendants can be told from all other processes.
class Process {
 public:
  explicit Process(Arguments command, const Launch& launch = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Kills the program if it has not been waited for.
  ~Process();

  pid_t pid() const { return pid_; }
  bool running() const;
  /// The live processes that it started, directly or not. They are found even after it has ended.
  std::vector<pid_t> descendants() const;

  void write(std::string_view input);
  void close_input() { input_.reset(); }
  void signal(int number) const;
  /// Closes the input and waits for the end. Throws if the program hangs.
  Finished wait();

 private:
  pid_t pid_ = 0;
  bool reaped_ = false;
  bool on_terminal_;
  std::optional<File> input_;
  File out_;
  File err_;
};

/// Runs a helper program to its end and returns what it printed. Throws if it fails.
std::string run_program(const Arguments& command, const Launch& launch = {});

/// Lets a program that is launched `as_server` write in `folder`.
void give_to_server(const std::string& folder);

/// Polls until `holds`. Throws, naming `what`, after far longer than any sound run takes: it is no measure of speed.
void wait_until(std::string_view what, const std::function<bool()>& holds);

}  // namespace upsert::test
