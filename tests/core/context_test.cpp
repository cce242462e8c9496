// What a client controls of a run: its cancellation, and the spelling of options in its messages.
#include <gmock/gmock.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/base/cancellation.h"
#include "core/base/child_process.h"

namespace upsert {
namespace {

std::string as_keyword(std::string_view name) { return std::string(name) + '='; }

TEST(OptionNames, AreSpeltByTheClient) {
  EXPECT_EQ(spell_options("give `max-deletes`5 or `whole`"_msg, as_keyword), "give max-deletes=5 or whole=");
  EXPECT_EQ(spell_options(option_named("key"), as_keyword), "key=");
}

TEST(OptionNames, AreNotFoundInAUsersText) {
  const std::string text = "`key` --key " + std::string(kOptionMark) + "key ";
  EXPECT_EQ(spell_options(text + "`wait`"_msg, as_keyword), text + "wait=");
}

TEST(Cancelling, ReachesOnlyItsOwnThreadAndScope) {
  auto [trigger, button] = make_channel("a trigger");
  Cancellation cancellation;
  cancellation.add(std::move(trigger), {ErrorKind::Interrupted, "interrupted"_code, "pressed"});
  {
    const CancellationScope scope(cancellation);
    EXPECT_NO_THROW(throw_if_cancelled());
    button.write("x");
    EXPECT_THAT(throw_if_cancelled, testing::ThrowsMessage<Failure>("pressed"));
    std::thread([] { EXPECT_NO_THROW(throw_if_cancelled()); }).join();
  }
  EXPECT_NO_THROW(throw_if_cancelled());
}

TEST(Cancelling, ADeadlineEndsAWait) {
  const std::pair<File, File> silent = make_channel("a silent channel");
  Cancellation cancellation;
  cancellation.add_deadline(0.01, {ErrorKind::NotReady, "deadline"_code, "late"});
  EXPECT_THAT([&] { cancellation.wait_for(silent.first, POLLIN); }, testing::ThrowsMessage<Failure>("late"));
}

TEST(AChildProcess, GetsItsDescriptorsInAnyOrderAndTellsHowItEnded) {
  const File out = File::temporary();
  const std::array descriptors{STDIN_FILENO, out.descriptor(), STDERR_FILENO, STDIN_FILENO, out.descriptor()};
  ChildProcess child("/bin/sh", {"-c", "printf a; printf b >&4; exit 3"}, descriptors);
  EXPECT_EQ(child.wait().describe(), "ended with status 3");
  EXPECT_EQ(out.size(), 2);

  ChildProcess sleeper("/bin/sleep", {"60"}, {});
  sleeper.send_signal(SIGKILL);
  EXPECT_EQ(sleeper.wait().describe(), "was killed by SIGKILL");
  EXPECT_THROW(ChildProcess("/no/such/program", {}, {}), Failure);
}

TEST(AChildProcess, HasFailedIfItsEndingIsUnknown) {
  const auto former = std::signal(SIGCHLD, SIG_IGN);
  const ChildProcess::Ending ending = ChildProcess("/bin/sh", {"-c", "exit 3"}, {}).wait();
  std::signal(SIGCHLD, former);
  EXPECT_FALSE(ending.is_clean());
  EXPECT_THAT(ending.describe(), testing::HasSubstr("SIGCHLD"));
}

}  // namespace
}  // namespace upsert
