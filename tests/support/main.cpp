// The entry of every suite. It gives each test a time limit, so that one which hangs is named and holds up nothing.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

namespace {

/// Far longer than any sound test takes, even under the sanitizers: it is no measure of speed.
constexpr unsigned kDefaultSeconds = 600;

class TimeLimit final : public testing::EmptyTestEventListener {
 public:
  /// With 0 seconds there is no limit.
  explicit TimeLimit(unsigned seconds) : seconds_(seconds) { std::signal(SIGALRM, &give_up); }

  void OnTestStart(const testing::TestInfo& test) override {
    length =
        fmt::format_to_n(message.data(), message.size(), "{}.{} ran out of time\n", test.test_suite_name(), test.name())
            .out -
        message.data();
    ::alarm(seconds_);
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override { ::alarm(0); }

 private:
  static void give_up(int /*signal*/) {
    [[maybe_unused]] const auto written = ::write(STDERR_FILENO, message.data(), static_cast<std::size_t>(length));
    std::_Exit(EXIT_FAILURE);
  }

  // A signal handler may not allocate, so its message is made beforehand.
  static inline std::array<char, 512> message;
  static inline std::ptrdiff_t length = 0;

  unsigned seconds_;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  const char* given = std::getenv("UPSERT_TEST_SECONDS");
  const unsigned seconds = given != nullptr ? static_cast<unsigned>(std::strtoul(given, nullptr, 10)) : kDefaultSeconds;
  testing::UnitTest::GetInstance()->listeners().Append(new TimeLimit(seconds));  // GoogleTest takes it over.
  return RUN_ALL_TESTS();
}
