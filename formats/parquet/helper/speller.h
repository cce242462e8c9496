// Arrow's values as cells.
#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <functional>

#include "core/base/bytes.h"
#include "core/values/cell.h"
#include "formats/parquet/helper/types.h"

namespace upsert {

/// Gives the cell in a row of one array. Its text lies in the array or in `scratch`, which comes empty.
using Speller = std::function<Cell(std::int64_t row, Bytes& scratch)>;

/// `array` must outlive the result. Values of a type that has no spelling are Error cells, so it can still be ignored.
Speller make_speller(const arrow::Array& array, const Origin& origin);

}  // namespace upsert
