// Plain data about the two ways to scan a large table faster: in ranges, which several connections read at once, and
// by digests, which spare a slow link the rows that the file already holds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace upsert {

/// The rowids, positions or pages from `first` to `last`, inclusive. By default, the whole table.
struct AddressRange {
  std::int64_t first = INT64_MIN;
  std::int64_t last = INT64_MAX;

  bool is_whole() const { return first == INT64_MIN && last == INT64_MAX; }
};

/// Where a table's rows lie, and an estimate of how many there are.
struct TableExtent {
  std::vector<AddressRange> parts;  ///< One for each partition. A range takes its addresses from all of them.
  std::uint64_t rows = 0;
  bool keeps_order = true;  ///< Ranges, one after another, give the rows in the order of a whole scan.
};

/// What another connection needs in order to see one table exactly as a transaction sees it.
struct Snapshot {
  std::string table_id;
  std::vector<std::string> terms;           ///< Only the dialect knows their meaning.
  std::uint64_t most_joiners = UINT64_MAX;  ///< How many connections the database can spare.
};

inline constexpr std::size_t kDigestSize = 16;

}  // namespace upsert
