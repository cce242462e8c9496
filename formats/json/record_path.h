// The way from the top of a JSON value to its records, such as `data.orders.items`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace upsert {

/// There may be several ways, with commas between them, as in `after,before`. Each object is left by the first of them
/// for which it has a member that is not null.
class RecordPath {
 public:
  /// How far a walk has come.
  struct Place {
    std::uint64_t ways = ~std::uint64_t{0};  ///< A bit for each way that leads here.
    std::size_t offset = 0;                  ///< Where those ways go on, in their texts.
    std::size_t first_way = 0;
    bool is_end = false;
  };

  /// Picks the member by which an object is left.
  struct Choice {
    std::optional<Place> place;
    bool is_null = false;

    bool is_repeated_by(const Place& next) const { return place && rank(next) == rank(*place); }
    bool take_if_better(const Place& next, bool next_is_null) {
      const bool is_better = !place || std::pair(next_is_null, rank(next)) < std::pair(is_null, rank(*place));
      if (is_better) *this = {next, next_is_null};
      return is_better;
    }
    /// A member that has the dots in its own name wins, as in a field's path.
    static std::pair<std::size_t, std::size_t> rank(const Place& next) { return {next.first_way, ~next.offset}; }
  };

  explicit RecordPath(const std::string& text) : text_(text) {
    constexpr std::size_t kMostWays = 63;
    for (std::size_t start = 0, end = 0; start < text.size() && ways_.size() < kMostWays; start = end + 1) {
      end = std::min(text.find(',', start), text.size());
      ways_.push_back(text.substr(start, end - start));
    }
    if (ways_.size() != 1) ways_.push_back(text);  // A member may have a comma in its name.
  }

  const std::string& text() const { return text_; }

  /// Where the member called `name` leads from `place`, if it is on the way.
  std::optional<Place> step(const Place& place, std::string_view name) const {
    Place next{.ways = 0, .offset = place.offset + name.size() + 1};
    for (std::size_t way = ways_.size(); way-- > 0;) {
      const std::string_view rest = rest_of(way, place);
      const bool is_end = rest.size() == name.size();
      if (rest.empty() || !rest.starts_with(name) || (!is_end && rest[name.size()] != '.')) continue;
      next = {next.ways | std::uint64_t{1} << way, next.offset, way, is_end};
    }
    return next.ways == 0 ? std::nullopt : std::optional(next);
  }

  /// The number of objects between `place` and the records.
  std::size_t steps_left(const Place& place) const {
    return place.is_end ? 0 : 1 + static_cast<std::size_t>(std::ranges::count(rest_of(place.first_way, place), '.'));
  }

  /// The names that have led to `place`, each with its dot.
  std::string walked(const Place& place) const { return ways_[place.first_way].substr(0, place.offset); }

 private:
  std::string_view rest_of(std::size_t way, const Place& place) const {
    const bool is_open = (place.ways >> way & 1U) != 0 && place.offset <= ways_[way].size();
    return is_open ? std::string_view(ways_[way]).substr(place.offset) : std::string_view();
  }

  std::string text_;
  std::vector<std::string> ways_;
};

}  // namespace upsert
