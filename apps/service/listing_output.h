// Chosen rows of a listing: as JSON for a program, as a table for a page, or as a file for a spreadsheet.
#pragma once

#include "apps/service/listing.h"

namespace upsert {

enum class ListFormat : std::uint8_t { Json, Html, Csv, Xlsx };

/// Writes into the empty file `out`. In a file for a spreadsheet, no value can act as a formula. Throws a Failure if
/// the format cannot hold the rows.
void write_list(const ListReader& list, const RowChoice& choice, ListFormat format, const File& out);

}  // namespace upsert
