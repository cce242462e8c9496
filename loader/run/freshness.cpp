#include "loader/run/freshness.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <chrono>

#include "core/base/problem.h"
#include "sources/paths.h"

namespace upsert {
namespace {

constexpr double kSecondsPerHour = 3600;

std::string describe_span(double seconds) {
  if (seconds < 2 * kSecondsPerHour) return fmt::format("{:.1f} minutes", seconds / 60);
  if (seconds < 72 * kSecondsPerHour) return fmt::format("{:.1f} hours", seconds / kSecondsPerHour);
  return fmt::format("{:.1f} days", seconds / (24 * kSecondsPerHour));
}

}  // namespace

const Entry& choose_latest(std::span<const Entry> entries) {
  assert(!entries.empty());
  const Entry& last = *std::ranges::max_element(entries, is_naturally_before, &Entry::name);
  const Entry& newest = *std::ranges::max_element(entries, {}, &Entry::modified);
  if (!last.modified || *newest.modified - *last.modified <= kSecondsPerHour) return last;
  throw Failure(
      ErrorKind::Guard,
      Problem{"latest-is-older"_code,
              fmt::format("this file is the last by name, but {} is {} newer", newest.name,
                          describe_span(*newest.modified - *last.modified)),
              "name the file that you mean, or have the files named so that they sort by time, as 2026-05-01 does",
              last.name});
}

void check_age(std::span<const Entry> entries, const Duration& max_age) {
  const char* hint = "find out why no new file has arrived";
  if (entries.empty()) {
    throw Failure(ErrorKind::NotReady, "stale-input"_code,
                  fmt::format("no file matches, so none is within `max-age` {}"_msg, max_age.text), hint);
  }
  const Entry& newest = *std::ranges::max_element(entries, {}, &Entry::modified);
  if (!newest.modified) {
    throw Failure(ErrorKind::Setup,
                  Problem{"unknown-age"_code,
                          "`max-age` needs the file's age, which is unknown for a pipe, a frame and some URLs"_msg, "",
                          newest.name});
  }
  const double now = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  if (now - *newest.modified <= max_age.seconds) return;
  throw Failure(ErrorKind::NotReady,
                Problem{"stale-input"_code,
                        fmt::format("the newest file was modified {} ago, which is more than `max-age` {}"_msg,
                                    describe_span(now - *newest.modified), max_age.text),
                        hint, newest.name});
}

}  // namespace upsert
