#include "loader/inspect/key_merit.h"

#include <algorithm>
#include <initializer_list>

#include "loader/planning/column_names.h"

namespace upsert {
namespace {

bool has_word(const std::string& name, std::initializer_list<std::string_view> words) {
  const std::string divided = '_' + loose_name(with_words_divided(name)) + '_';
  return std::ranges::any_of(
      words, [&](std::string_view word) { return divided.find('_' + std::string(word) + '_') != std::string::npos; });
}

}  // namespace

KeyMerit key_merit(const ColumnProfile& column, const ColumnClues& clues, std::uint64_t records) {
  constexpr std::uint64_t kLongestCode = 40;
  constexpr int kCostOfAmount = 20;  // More than any set of other columns costs.
  const Type type = column.own_type().type;
  const int gaps = column.filled < records ? 2 : 0;
  if (has_word(column.name, {"id", "key", "code", "no", "nr", "number", "sku", "uuid"})) return {gaps, gaps > 0};
  const bool has_fractions =
      type == Type::Real || type == Type::Decimal || (clues.holds_numbers() && clues.numbers().need_mark);
  const bool is_amount = has_fractions || column.text_bytes > kLongestCode * column.filled ||
                         has_word(column.name, {"amount", "balance", "cents", "cost", "count", "price", "qty",
                                                "quantity", "total", "value", "comment", "description", "note"});
  if (is_amount) return {kCostOfAmount + gaps, true};
  return {(column.own_type().holds_dates() || clues.holds_dates() ? 1 : 2) + gaps, gaps > 0};
}

}  // namespace upsert
