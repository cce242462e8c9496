// Terminal output: printing, colour, and progress on standard error (a bar on a terminal, or a line a minute in a log).
#pragma once

#include <chrono>

#include "loader/options/context.h"

namespace upsert {

class ProgressDisplay final : public Observer {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  /// Takes the bar off the screen.
  ~ProgressDisplay() override;

  void progress(std::string_view table, std::string_view doing, std::uint64_t rows,
                std::optional<double> share) override;

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  Clock::duration interval_;
  Clock::time_point next_;
  bool bar_is_shown_ = false;
};

/// Whether `descriptor` is a terminal that wants colour.
bool wants_colour(int descriptor);

/// Writes to standard output or error. Write errors are ignored, so that a closed pipe cannot change the exit status.
void print(int descriptor, std::string_view text);

}  // namespace upsert
