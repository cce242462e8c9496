// The pieces of SQL that all dialects spell alike.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/plan.h"

namespace upsert {

std::string quote_name(std::string_view name);

/// `piece(0)`, `piece(1)` and so on, `count` of them, with `separator` between.
template <typename Piece>
std::string join_pieces(std::size_t count, std::string_view separator, Piece piece) {
  std::string joined;
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) joined += separator;
    joined += piece(i);
  }
  return joined;
}

/// `column` of the table called `t`, or NULL if it is only pretended to be there.
std::string stored_value(const Column& column);

/// The quoted names of some of a plan's columns, with commas.
std::string name_list(const Plan& plan, std::span<const std::size_t> columns);

std::string create_table_sql(std::string_view table_id, std::span<const Column> columns,
                             std::span<const std::string> key);
std::string add_column_sql(const Table& table, const Column& column);

/// The condition that joins `cascade`'s table, as `child`, to the loaded table, as `t`.
std::string cascade_condition(const Cascade& cascade);

}  // namespace upsert
