#include "dialects/mysql/types.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "dialects/mysql/connection.h"

namespace upsert::mysql {
namespace {

struct NamedType {
  std::string_view name;
  enum_field_types field;  ///< What a query's result calls it.
  Type type;
  int bits = 64;
  int unsigned_bits = 64;
};

constexpr auto kNamedTypes = std::to_array<NamedType>({
    {"tinyint", MYSQL_TYPE_TINY, Type::Integer, 16, 16},  // Even `tinyint(1)` holds more than a boolean does.
    {"smallint", MYSQL_TYPE_SHORT, Type::Integer, 16, 32},
    {"mediumint", MYSQL_TYPE_INT24, Type::Integer, 32, 32},
    {"int", MYSQL_TYPE_LONG, Type::Integer, 32},
    {"bigint", MYSQL_TYPE_LONGLONG, Type::Integer},
    {"year", MYSQL_TYPE_YEAR, Type::Integer, 16, 16},
    {"bit", MYSQL_TYPE_BIT, Type::Integer},
    {"float", MYSQL_TYPE_FLOAT, Type::Real, 32, 32},
    {"double", MYSQL_TYPE_DOUBLE, Type::Real},
    {"decimal", MYSQL_TYPE_NEWDECIMAL, Type::Decimal},
    {"date", MYSQL_TYPE_DATE, Type::Date},
    {"datetime", MYSQL_TYPE_DATETIME, Type::Timestamp},
    {"timestamp", MYSQL_TYPE_TIMESTAMP, Type::Instant},
    {"time", MYSQL_TYPE_TIME, Type::Interval},  // It may be negative, or longer than a day.
    {"json", MYSQL_TYPE_JSON, Type::Json},      // MariaDB's is `longtext`.
    {"null", MYSQL_TYPE_NULL, Type::Text},
    {"char", MYSQL_TYPE_STRING, Type::Text},
    {"varchar", MYSQL_TYPE_VAR_STRING, Type::Text},
    {"tinytext", MYSQL_TYPE_TINY_BLOB, Type::Text},
    {"text", MYSQL_TYPE_BLOB, Type::Text},
    {"mediumtext", MYSQL_TYPE_MEDIUM_BLOB, Type::Text},
    {"longtext", MYSQL_TYPE_LONG_BLOB, Type::Text},
    {"enum", MYSQL_TYPE_ENUM, Type::Text},
    {"set", MYSQL_TYPE_SET, Type::Text},
    {"inet4", MYSQL_TYPE_STRING, Type::Text},
    {"inet6", MYSQL_TYPE_STRING, Type::Text},
    {"uuid", MYSQL_TYPE_STRING, Type::Uuid},
});

constexpr std::string_view kLegacyText = "legacy text";
constexpr unsigned kBinaryCharset = 63;

/// Any type that is not named here, such as a geometry or a vector, is read as its bytes.
constexpr NamedType kBytes{"varbinary", MYSQL_TYPE_BLOB, Type::Blob};

}  // namespace

Declaration declaration_of(const MYSQL_FIELD& field) {
  const auto* named = std::ranges::find(kNamedTypes, field.type, &NamedType::field);
  std::string name(named == kNamedTypes.end() ? "opaque" : named->name);
  if (named != kNamedTypes.end() && named->type == Type::Text && field.type != MYSQL_TYPE_NULL &&
      field.charsetnr == kBinaryCharset) {
    name = kBytes.name;
  }
  MARIADB_CONST_STRING own_name{};
  if (mariadb_field_attr(&own_name, &field, MARIADB_FIELD_ATTR_DATA_TYPE_NAME) == 0 && own_name.length > 0)
    name.assign(own_name.str, own_name.length);
  // The length counts a sign and a point, so it is at least the number of digits.
  return {.name = field.name,
          .data_type = name,
          .column_type = name + ((field.flags & UNSIGNED_FLAG) != 0 ? " unsigned" : ""),
          .precision = static_cast<int>(field.length),
          .scale = static_cast<int>(field.decimals)};
}

Column column_of(const Declaration& declaration) {
  const auto* found = std::ranges::find(kNamedTypes, declaration.data_type, &NamedType::name);
  const NamedType& named = found == kNamedTypes.end() ? kBytes : *found;
  const bool is_unsigned = declaration.column_type.find(" unsigned") != std::string::npos;
  ColumnType type{
      .type = named.type, .bits = is_unsigned ? named.unsigned_bits : named.bits, .is_json = named.type == Type::Json};
  if (type.type == Type::Decimal) {
    type.precision = declaration.precision;
    type.scale = declaration.scale;
  }
  return {.name = declaration.name,
          .type = type,
          .declared = declaration.column_type,
          .base_type = declaration.has_legacy_charset ? std::string(kLegacyText) : declaration.data_type};
}

std::string exact_value(const Column& column) {
  std::string name = backquoted(column.name);
  // The server sends the bits of a column as bytes, and those of an expression as digits.
  if (column.base_type == "bit") return fmt::format("CAST({} AS UNSIGNED)", name);
  if (column.base_type == kLegacyText) {
    // The server silently puts `?` for a character that Unicode lacks. Such text is sent as bytes that are no UTF-8,
    // and so is refused.
    const auto length = [](const std::string& text) {
      return fmt::format("CHAR_LENGTH(REPLACE({}, '?', '..'))", text);
    };
    const std::string converted = fmt::format("CONVERT({} USING utf8mb4)", name);
    return fmt::format("IF({} <> {}, CONCAT(X'FF', CAST({} AS BINARY)), CAST({} AS BINARY))", length(name),
                       length(converted), name, converted);
  }
  // The library cannot take a type that is newer than itself.
  const bool is_plain_bytes = column.base_type.ends_with("binary") || column.base_type.ends_with("blob");
  return column.type.type == Type::Blob && !is_plain_bytes ? fmt::format("CAST({} AS BINARY)", name) : name;
}

}  // namespace upsert::mysql
