#include "apps/common/process.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>

namespace upsert {
namespace {

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

}  // namespace

void prepare_process() {
  const sigset_t blocked = set_of({SIGINT, SIGTERM, SIGPIPE, SIGXFSZ});
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  std::signal(SIGCHLD, SIG_DFL);  // If SIGCHLD were inherited as ignored, no child could be waited for.
  // If a standard stream is closed, the next file opened would take its number, and get its output.
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(descriptor, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
  // Left to itself, glibc raises this threshold, and then keeps large buffers after they are freed.
  ::mallopt(M_MMAP_THRESHOLD, 1 << 20);
  ::mallopt(M_TOP_PAD, 1 << 20);  // With less, the heap would shrink and grow again for every small file.
}

File watch_signals(std::initializer_list<int> signals) {
  const sigset_t set = set_of(signals);
  const int descriptor = ::signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
  if (descriptor < 0) throw_errno("watch for signals");
  return {descriptor, "the signal watch"};
}

std::string as_flag(std::string_view option) { return "--" + std::string(option); }

Context make_context(Observer& observer) {
  Context context{.observer = observer, .spell_option = as_flag};
  context.cancellation.add(watch_signals({SIGINT}),
                           {ErrorKind::Interrupted, "interrupted"_code, "interrupted by SIGINT"});
  context.cancellation.add(watch_signals({SIGTERM}), {ErrorKind::Terminated, "interrupted"_code, "stopped by SIGTERM"});
  return context;
}

}  // namespace upsert
