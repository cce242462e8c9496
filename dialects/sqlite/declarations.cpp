#include "dialects/sqlite/catalog.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "dialects/common/sql.h"

namespace upsert::sqlite {

constexpr Storable kStorable{
    .any_kind = true, .times = false, .booleans = false, .uuids = false, .decimals = false, .nan = false, .nul = true};

// SQLite's affinity rules come first, since they decide how it converts a value. The type's name then narrows the type.
ColumnType type_of_declaration(std::string_view declaration, bool strict) {
  const std::string name = ascii_lower(declaration);
  const auto has = [&](auto... words) { return (... || (name.find(words) != std::string::npos)); };
  const auto starts = [&](auto... words) { return (... || name.starts_with(words)); };
  ColumnType numeric_affinity{
      .type = Type::Untyped, .stores = kStorable, .prefers_numbers = true, .is_json = starts("json")};
  const auto of = [](Type type) { return ColumnType{.type = type, .stores = kStorable}; };
  if (has("int")) return has("point", "interval") ? numeric_affinity : of(Type::Integer);
  if (has("char", "clob", "text")) return of(Type::Text);
  if (name.empty() || (strict && name == "any")) return of(Type::Untyped);
  if (has("blob", "bytea", "binary")) return {.type = Type::Blob, .stores = kStorable, .prefers_numbers = !has("blob")};
  if (has("real", "floa", "doub")) return of(Type::Real);
  if (starts("bool")) return of(Type::Boolean);
  if (has("datetime", "timestamp")) return of(Type::Timestamp);
  if (name == "date") return of(Type::Date);
  if (name == "time" || starts("time(", "time without")) return of(Type::TimeOfDay);
  if (name == "uuid" || name == "guid" || name == "uniqueidentifier") return of(Type::Uuid);
  if (starts("num", "dec", "money")) return of(Type::Decimal);
  return numeric_affinity;
}

std::string_view declaration_of(Type type) {
  switch (type) {
    case Type::Integer: return "INTEGER";
    case Type::Real: return "REAL";
    case Type::Decimal: return "NUMERIC";
    case Type::Boolean: return "BOOLEAN";
    case Type::Date: return "DATE";
    case Type::Timestamp:
    case Type::Instant: return "TIMESTAMP";
    case Type::Blob: return "BLOB";
    default: return "TEXT";
  }
}

void adopt_orm_spelling(Column& column, std::string_view create_sql) {
  const auto says = [&](const std::string& words) { return create_sql.find(words) != std::string_view::npos; };
  ColumnType& type = column.type;
  // Django and SQLAlchemy declare a UUID as char(32), which has no room for dashes.
  if (equal_ignoring_ascii_case(column.declared, "char(32)")) type.uuid_form = {.dashes = false};
  if (type.type != Type::Timestamp && type.type != Type::TimeOfDay) return;

  // Django and Rails quote every name and write types in lower case. SQLAlchemy starts each column's line with a tab.
  const bool by_django_or_rails = column.declared == ascii_lower(column.declared) &&
                                  !column.declared.starts_with("timestamp") &&
                                  says(fmt::format("{} {}", quote_name(column.name), column.declared));
  const bool by_sqlalchemy = says(", \n\t");
  if (!by_django_or_rails && !by_sqlalchemy) return;
  type.time_form = {.date_alone = false, .digits = 6, .has_clock = true, .pads_fraction = by_sqlalchemy};
}

}  // namespace upsert::sqlite
