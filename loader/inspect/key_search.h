// Finding the smallest sets of columns that tell all the records of a file apart.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "loader/inspect/repeat_finder.h"

namespace upsert {

/// How likely a column is to be meant as part of a key.
struct KeyMerit {
  int cost = 0;           ///< The lower the likelier.
  bool is_unfit = false;  ///< An amount or free text, which tells rows apart only by chance; or it has empty cells.
};

struct FoundKey {
  std::vector<std::size_t> columns;  ///< In rising order.
  bool is_unfit = false;
};

struct FoundKeys {
  std::vector<FoundKey> keys;        ///< The best first.
  std::optional<Repeat> equal_rows;  ///< Set if not even all the columns together are a key.
  bool tried_all_columns = true;     ///< In a very wide file, the larger sets are made of only the likeliest columns.
};

inline constexpr std::size_t kMostKeyColumns = 4;

/// The best few keys of the smallest size that has any. If each of those has an unfit column, the smallest keys without
/// one follow. `merits` has one entry for each column of `matrix`.
///
/// A key that is found is certain, since rows with different hashes differ. A key is missed only if two of its values
/// have the same hash of 64 bits.
FoundKeys find_keys(HashMatrix& matrix, std::span<const KeyMerit> merits, std::uint64_t memory);

}  // namespace upsert
