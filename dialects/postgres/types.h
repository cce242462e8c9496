// Mapping PostgreSQL's types to core/'s ColumnType, and back.
#pragma once

#include <string>
#include <string_view>

#include "core/values/table.h"

namespace upsert::postgres {

/// The type that remains once all domains are resolved, as pg_type and pg_attribute describe it.
struct BaseType {
  std::string name;
  std::string element;  ///< The name of an array's element type.
  bool is_enum = false;
  int modifier = -1;
};

ColumnType column_type_of(const BaseType& base);
Equality equality_of(const BaseType& base);

/// The condition that `column` of table `t` equals the expression `given`, in a form that can use the column's index.
std::string column_equals(const Column& column, std::string_view given);

/// The built-in type that holds values of `type`.
BaseType base_type_for(const ColumnType& type);

/// `column` with the wider `type` of its family. Nothing if it is of a domain, whose constraints it would lose.
std::optional<Column> with_wider_type(Column column, const ColumnType& type);

}  // namespace upsert::postgres
