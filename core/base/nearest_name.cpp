#include "core/base/nearest_name.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "core/base/text.h"

namespace upsert {
namespace {

/// The optimal string alignment distance: a slip adds, drops or changes a byte, or swaps two neighbours.
std::size_t count_slips(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= one.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= other.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (one[i - 1] == other[j - 1] ? 0 : 1)});
      const bool are_swapped = i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1];
      if (are_swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> known) {
  constexpr std::size_t kLongestTyped = 100;  // The work grows with the square of the length.
  if (name.size() > kLongestTyped) return std::nullopt;
  const std::string typed = loose_name(name);
  std::optional<std::string> nearest;
  std::size_t too_many = typed.size() / 3 + 1;
  for (const std::string& candidate : known) {
    if (candidate.size() > 2 * kLongestTyped) continue;
    if (const std::size_t slips = count_slips(typed, loose_name(candidate)); slips < too_many) {
      nearest = candidate;
      too_many = slips;
    }
  }
  return nearest;
}

Hint hint_at_nearest(std::string_view name, std::span<const std::string> known) {
  const std::optional<std::string> nearest = nearest_name(name, known);
  return nearest ? "the nearest name is " + in_quotes(*nearest) : "";
}

}  // namespace upsert
