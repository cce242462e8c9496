// Guessing where a grid's table starts when nothing is known of its columns. A load never guesses: this is for
// suggesting options to a person.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "formats/reading/header_search.h"

namespace upsert {

/// Takes the grid that splits the most of the top rows alike, and in it the first row that is as wide as those rows
/// and mostly filled. Rows up to the line `skipped` do not count. Gives nothing if no grid finds two columns.
/// The header has no names yet.
std::optional<Header> guess_header(std::span<const Grid> grids, std::uint64_t skipped);

}  // namespace upsert
