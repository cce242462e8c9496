#include "dialects/postgres/types.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "dialects/common/sql.h"
#include "dialects/postgres/wire.h"

namespace upsert::postgres {
namespace {

struct KnownType {
  std::string_view name;
  Type type;
  int bits = 64;
};

constexpr auto kKnownTypes = std::to_array<KnownType>({
    {"text", Type::Text},
    {"varchar", Type::Text},
    {"bpchar", Type::Text},
    {"citext", Type::Text},
    {"int2", Type::Integer, 16},
    {"int4", Type::Integer, 32},
    {"int8", Type::Integer},
    {"float4", Type::Real, 32},
    {"float8", Type::Real},
    {"numeric", Type::Decimal},
    {"bool", Type::Boolean},
    {"date", Type::Date},
    {"timestamp", Type::Timestamp},
    {"timestamptz", Type::Instant},
    {"bytea", Type::Blob},
    {"uuid", Type::Uuid},
});

/// The types whose values are equal exactly when their text forms are equal. The same holds for arrays of them.
constexpr auto kEqualByText = std::to_array<std::string_view>({
    "bit",       "bool", "bytea",     "char",        "cidr",    "date",     "daterange", "inet", "int2",   "int4",
    "int4range", "int8", "int8range", "ltree",       "macaddr", "macaddr8", "money",     "name", "oid",    "pg_lsn",
    "text",      "time", "timestamp", "timestamptz", "timetz",  "tsrange",  "tstzrange", "uuid", "varbit", "varchar",
});

/// The modifiers of numeric and the character types count the length word of a stored value.
constexpr int kLengthWord = 4;

int scale_in(int modifier) { return (((modifier - kLengthWord) & 0x7FF) ^ 0x400) - 0x400; }  // Eleven bits with a sign.

bool is_json(std::string_view name) { return name == "json" || name == "jsonb"; }

/// How many digits after a point the type called `name` keeps, if it rounds at all.
std::optional<int> kept_digits(std::string_view name, int modifier) {
  if (name == "money") return 2;
  if (name == "numeric" && modifier >= 0) return scale_in(modifier);
  if (!name.starts_with("time") && name != "interval") return std::nullopt;
  return std::min(modifier & 0xFFFF, kMicroDigits);
}

/// The upper bits of an interval's modifier say which fields it has.
IntervalField last_field(std::string_view name, int modifier) {
  using enum IntervalField;
  if (name != "interval") return Second;
  for (const auto& [bit, field] : {std::pair{12, Second}, {11, Minute}, {10, Hour}, {3, Day}, {1, Month}}) {
    if ((modifier >> (16 + bit) & 1) != 0) return field;
  }
  return Year;
}

// An array of boxes has its own delimiter, and so stays text.
std::optional<Type> element_of(const BaseType& base) {
  if (base.element.empty() || base.element == "box") return std::nullopt;
  return is_json(base.element) ? Type::Json : column_type_of({.name = base.element}).type;
}

/// A type that can be widened, as `format_type` spells it. Empty for any other.
std::string spelling_of(const ColumnType& type) {
  const std::string limit = type.precision ? fmt::format("({})", *type.precision) : "";
  switch (type.type) {
    case Type::Integer: return std::array{"smallint", "integer", "bigint"}.at(static_cast<std::size_t>(type.bits / 32));
    case Type::Real: return type.bits == 32 ? "real" : "double precision";
    case Type::Decimal: return type.precision ? fmt::format("numeric({},{})", *type.precision, type.scale) : "numeric";
    case Type::Text:
      if (!type.precision) return type.padded ? "bpchar" : "text";
      return (type.padded ? "character" : "character varying") + limit;
    case Type::Timestamp: return fmt::format("timestamp{} without time zone", limit);
    case Type::Instant: return fmt::format("timestamp{} with time zone", limit);
    default: return {};
  }
}

}  // namespace

ColumnType column_type_of(const BaseType& base) {
  const auto* known = std::ranges::find(kKnownTypes, base.name, &KnownType::name);
  if (known == kKnownTypes.end() || base.is_enum) {
    const std::string& name = base.element.empty() ? base.name : base.element;
    return {.type = Type::Other,
            .is_amount = base.name == "money",
            .drops_offsets = name == "time" || name == "timestamp" || name == "tsrange" || name == "tsmultirange",
            .is_json = is_json(base.name),
            .is_log_position = base.name == "pg_lsn",
            .names_large_objects = base.name == "oid",
            .rounds_to = kept_digits(name, base.modifier),
            .last_field = last_field(name, base.modifier),
            .element = element_of(base)};
  }
  ColumnType type{.type = known->type, .bits = known->bits, .padded = base.name == "bpchar"};
  if (base.modifier < 0) return type;
  const int packed = base.modifier - kLengthWord;
  if (type.type == Type::Decimal) {
    type.precision = packed >> 16;
    type.scale = scale_in(base.modifier);
  } else {
    type.precision = type.type == Type::Text ? packed : base.modifier;
  }
  return type;
}

Equality equality_of(const BaseType& base) {
  if (base.name == "citext") return Equality::FoldedByServer;
  const std::string& name = base.element.empty() ? base.name : base.element;
  const bool reproducible = base.is_enum || column_type_of(base).type != Type::Other ||
                            std::ranges::find(kEqualByText, name) != kEqualByText.end();
  return reproducible ? Equality::Exact : Equality::Unknown;
}

std::string column_equals(const Column& column, std::string_view given) {
  const std::string& type = column.base_type;
  // An extension that is off the search path hides its operators, and citext would then compare as plain text.
  const bool is_hidden = type.ends_with(".citext") || type.ends_with(".ltree");
  const std::string equals = is_hidden ? fmt::format("OPERATOR({}.=)", type.substr(0, type.rfind('.'))) : "=";
  return fmt::format("{0}::{1} {2} {3}::{1}", stored_value(column), type, equals, given);
}

BaseType base_type_for(const ColumnType& type) {
  switch (type.type) {
    case Type::TimeOfDay: return {.name = "time"};
    case Type::Json: return {.name = "jsonb"};
    case Type::Interval: return {.name = "interval"};
    default: return {.name = std::string(wire_for(type).name)};
  }
}

std::optional<Column> with_wider_type(Column column, const ColumnType& type) {
  if (column.declared != spelling_of(column.type)) return std::nullopt;
  column.type = type;
  column.declared = spelling_of(type);
  if (type.type == Type::Integer || type.type == Type::Real) column.base_type = column.declared;
  return column;
}

}  // namespace upsert::postgres
