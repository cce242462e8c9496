// What a SQLite column's declaration says of its values.
#pragma once

#include <string_view>

#include "core/table.h"

namespace upsert::sqlite {

ColumnType type_of_declaration(std::string_view declaration, bool strict);
std::string_view declaration_of(Type type);

/// Gives `column` the spelling of the library that wrote its table's `create_sql`, if that is Django, Rails or
/// SQLAlchemy. Each finds only the times that are spelt its own way, and an empty column cannot show which that is.
void adopt_makers_spelling(Column& column, std::string_view create_sql);

}  // namespace upsert::sqlite
