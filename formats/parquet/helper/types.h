// What a Parquet column's values are, which is not always what Arrow's type for them says.
#pragma once

#include <arrow/type_fwd.h>
#include <parquet/arrow/schema.h>

#include <string_view>
#include <vector>

#include "core/values/column_type.h"

namespace upsert {

/// What the file says about a field and Arrow's type leaves out.
struct Origin {
  std::string_view unreadable_type;  ///< If not empty, Arrow gives only the storage of this type.
  bool is_int96 = false;
  std::vector<Origin> children;  ///< One for each child of Arrow's type, in the same order.
};

Origin origin_of(const parquet::arrow::SchemaField& field, const parquet::SchemaDescriptor& schema);

bool is_uuid(const arrow::DataType& type);
bool is_instant(const arrow::DataType& timestamp, const Origin& origin);

/// The type of a column that would keep every value of `type`.
ColumnType column_type_for(const arrow::DataType& type, const Origin& origin);

}  // namespace upsert
