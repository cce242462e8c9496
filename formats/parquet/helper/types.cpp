#include "formats/parquet/helper/types.h"

#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/schema.h>

#include <algorithm>

namespace upsert {
namespace {

std::string_view unreadable_type_of(const arrow::Field& field, const parquet::schema::Node& leaf) {
  if (leaf.logical_type()->is_interval()) return "INTERVAL";
  for (const parquet::schema::Node* group = leaf.parent(); group != nullptr; group = group->parent()) {
    if (group->logical_type()->is_variant()) return "VARIANT";
  }
  const bool is_period =
      field.HasMetadata() && field.metadata()->Get("ARROW:extension:name").ValueOr("") == "pandas.period";
  return is_period ? "pandas.Period" : "";
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): as deep as the schema that Arrow has built in the same way.
Origin origin_of(const parquet::arrow::SchemaField& field, const parquet::SchemaDescriptor& schema) {
  if (field.is_leaf()) {
    const parquet::ColumnDescriptor& column = *schema.Column(field.column_index);
    return {.unreadable_type = unreadable_type_of(*field.field, *column.schema_node()),
            .is_int96 = column.physical_type() == parquet::Type::INT96};
  }
  Origin origin;
  for (const auto& child : field.children) origin.children.push_back(origin_of(child, schema));
  return origin;
}

bool is_uuid(const arrow::DataType& type) {
  return type.id() == arrow::Type::EXTENSION &&
         static_cast<const arrow::ExtensionType&>(type).extension_name() == "arrow.uuid";
}

bool is_instant(const arrow::DataType& timestamp, const Origin& origin) {
  // INT96 cannot name a zone, and Spark writes it in UTC.
  return origin.is_int96 || !static_cast<const arrow::TimestampType&>(timestamp).timezone().empty();
}

ColumnType column_type_for(const arrow::DataType& type, const Origin& origin) {
  using Id = arrow::Type;
  const Id::type id = type.id();
  if (is_uuid(type)) return {Type::Uuid};
  if (id == Id::EXTENSION)
    return column_type_for(*static_cast<const arrow::ExtensionType&>(type).storage_type(), origin);
  if (id == Id::DICTIONARY)
    return column_type_for(*static_cast<const arrow::DictionaryType&>(type).value_type(), origin);
  if (id == Id::BOOL) return {Type::Boolean};
  if (id == Id::UINT64) return {.type = Type::Decimal, .precision = 20};
  if (arrow::is_integer(id)) {
    return {.type = Type::Integer, .bits = std::max(type.bit_width() * (arrow::is_signed_integer(id) ? 1 : 2), 16)};
  }
  if (arrow::is_floating(id)) return {.type = Type::Real, .bits = std::max(type.bit_width(), 32)};
  if (arrow::is_decimal(id)) {
    const auto& decimal = static_cast<const arrow::DecimalType&>(type);
    return {.type = Type::Decimal, .precision = decimal.precision(), .scale = decimal.scale()};
  }
  if (id == Id::DATE32) return {Type::Date};
  if (id == Id::TIMESTAMP) return {is_instant(type, origin) ? Type::Instant : Type::Timestamp};
  const bool is_bytes = arrow::is_binary(id) || id == Id::BINARY_VIEW || id == Id::FIXED_SIZE_BINARY;
  return {is_bytes ? Type::Blob : Type::Text};
}

}  // namespace upsert
