#include "workers/steps/lossy_dumps.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/values/comparer.h"

namespace upsert {

bool is_dump_of(const PlanColumn& column, const FileTraits& traits, const Value& given, const Value& stored) {
  if (!column.constant.empty()) return false;
  if (stored == Value::text("")) return given.is_null() && !traits.tells_null_from_empty;
  if (stored.kind == Value::Kind::Text && given.kind == Value::Kind::Text) {
    const auto is_kept = [](char c) { return c != '\r'; };
    return traits.may_drop_carriage_returns &&
           std::ranges::equal(stored.bytes | std::views::filter(is_kept), given.bytes);
  }
  return column.type().emulated && traits.may_round_reals && is_rounding_of(given, stored);
}

// Where there is a key, empty text for NULL is a look-alike, which the user must settle.
DumpedKeys::DumpedKeys(const Plan& plan, const FileTraits& traits)
    : plan_(&plan), traits_(&traits), may_differ_(plan.keyless && !traits.tells_null_from_empty) {
  for (std::size_t i = 0; i < plan.key_size; ++i)
    may_differ_ |= traits.may_round_reals && plan.may_be_dumped_rounded(i);
}

// SQLite may round a double the wrong way if it is next to a tie. So the doubles are tried once as they are, and then
// nudged up and down.
KeyIndex::Entry* DumpedKeys::find(const Row& stored, KeyIndex& index, IsFree is_free) {
  decode_cells(stored.key, values_);
  for (const double nudge : {0.0, HUGE_VAL, -HUGE_VAL}) {
    key_.clear();
    for (std::size_t i = 0; i < values_.size(); ++i) {
      Value value = values_[i];
      if (value.kind == Value::Kind::Real && traits_->may_round_reals && plan_->may_be_dumped_rounded(i)) {
        const Value rounded = to_15_digits(nudge == 0 ? value.as_real() : std::nextafter(value.as_real(), nudge));
        if (is_rounding_of(rounded, value)) value = rounded;
      }
      const bool is_lost = plan_->keyless && !traits_->tells_null_from_empty && value == Value::text("") &&
                           !plan_->columns[i].column.not_null;
      append_cell(key_, is_lost ? Value::null() : value);
    }
    KeyIndex::Entry* entry = index.find(key_.view());
    if (entry != nullptr && is_free(*entry)) return entry;
  }
  return nullptr;
}

}  // namespace upsert
