// Arrow's values as cells.
#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <functional>

#include "core/bytes.h"
#include "core/cell.h"
#include "core/column_type.h"

namespace upsert {

/// Gives the cell in a row of one array. Its text lies in the array or in `scratch`, which comes empty.
using Speller = std::function<Cell(std::int64_t row, Bytes& scratch)>;

/// `array` must outlive the result. Values of a type that has no spelling are Error cells, so it can still be ignored.
Speller make_speller(const arrow::Array& array);

/// The type of a column that would keep every value of `type`.
ColumnType column_type_for(const arrow::DataType& type);

}  // namespace upsert
