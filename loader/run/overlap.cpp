#include "loader/run/overlap.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/cancellation.h"

namespace upsert {
namespace {

/// A key's hash, and the index of a file that has the key.
using Sighting = std::pair<std::size_t, std::size_t>;

/// In order, and without repeats.
std::vector<Sighting> sightings_in(const Spool& spool, const SpoolRuns& records,
                                   std::span<const std::uint64_t> records_before) {
  std::vector<Sighting> sightings;
  for (SpoolReader rows(spool, records); const Row* row = rows.next();) {
    if (row->kind == RowKind::Placeholder) continue;
    const auto file = std::ranges::lower_bound(records_before, row->record) - records_before.begin() - 1;
    sightings.emplace_back(std::hash<std::string_view>()(row->key), file);
  }
  std::ranges::sort(sightings);
  sightings.erase(std::ranges::unique(sightings).begin(), sightings.end());
  return sightings;
}

}  // namespace

std::optional<Overlap> find_overlap(const Spool& spool, const Partitions& records,
                                    std::span<const std::uint64_t> records_before) {
  constexpr std::uint64_t kFewKeys = 10;
  // Pairing each of a key's files with all the others would be quadratic, and among many snapshots neighbours will do.
  constexpr std::size_t kNeighbours = 8;
  std::vector<std::uint64_t> keys(records_before.size());
  std::map<std::pair<std::size_t, std::size_t>, std::uint64_t> shared;
  for (const SpoolRuns& partition : records) {
    throw_if_cancelled();
    const std::vector<Sighting> sightings = sightings_in(spool, partition, records_before);
    for (std::size_t i = 0; i < sightings.size(); ++i) {
      const auto [hash, file] = sightings[i];
      ++keys[file];
      for (std::size_t back = 1; back <= std::min(i, kNeighbours) && sightings[i - back].first == hash; ++back) {
        ++shared[{sightings[i - back].second, file}];
      }
    }
  }
  for (const auto& [files, count] : shared) {
    const auto [fewer, more] = std::minmax(keys[files.first], keys[files.second]);
    if (fewer > kFewKeys && 2 * count > more) return Overlap{files.first, files.second, count};
  }
  return std::nullopt;
}

}  // namespace upsert
