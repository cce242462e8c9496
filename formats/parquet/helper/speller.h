// Arrow's values as cells.
#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <functional>

#include "core/base/bytes.h"
#include "core/values/cell.h"
#include "formats/parquet/helper/types.h"

namespace upsert {

/// Returns the cell for one row of an array. The cell's text lies in the array or in `scratch`, which must be passed
/// empty.
using Speller = std::function<Cell(std::int64_t row, Bytes& scratch)>;

/// `array` must outlive the result. Values of an unsupported type become Error cells, so that a load can still ignore
/// their column.
Speller make_speller(const arrow::Array& array, const Origin& origin);

}  // namespace upsert
