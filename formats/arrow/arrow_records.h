// Batches of Arrow's columns as typed records. A Parquet file and a data frame both come through here.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/arrow/arrow_type.h"
#include "formats/arrow/pandas_index.h"
#include "formats/arrow/speller.h"
#include "formats/common/record_source.h"
#include "formats/typed/writer.h"

namespace upsert {

class ArrowRecords {
 public:
  /// `row_type` is a struct of the columns. The `index` becomes the last field, unless a column has its name.
  explicit ArrowRecords(ArrowType row_type, std::optional<RangeIndex> index = {});

  const std::vector<Field>& fields() const { return fields_; }

  /// Writes the rows of `batch`, which has `rows_before` rows ahead of it. A large batch is shared among a few threads,
  /// in bounded memory. Throws MalformedArray, or whatever `out` throws.
  void write(const ArrowArray& batch, std::int64_t rows_before, TypedWriter& out) const;

 private:
  std::vector<Speller> spellers_for(const ArrowArray& batch, std::int64_t rows_before) const;

  ArrowType row_type_;
  std::vector<std::size_t> columns_;  ///< The children of `row_type_` that are fields.
  std::optional<RangeIndex> index_;
  std::vector<Field> fields_;
};

}  // namespace upsert
