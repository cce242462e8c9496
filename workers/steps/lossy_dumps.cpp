#include "workers/steps/lossy_dumps.h"

#include <cmath>
#include <string>

#include "core/values/comparer.h"

#include <boost/algorithm/string/replace.hpp>

namespace upsert {

bool is_dump_of(const PlanColumn& column, const FileTraits& traits, const Value& given, const Value& stored) {
  if (!column.constant.empty()) return false;
  if (stored == Value::text("")) return given.is_null() && !traits.tells_null_from_empty;
  if (stored.kind == Value::Kind::Text && given.kind == Value::Kind::Text) {
    return traits.may_drop_carriage_returns && stored.bytes.size() > given.bytes.size() &&
           boost::replace_all_copy(std::string(stored.bytes), "\r\n", "\n") == given.bytes;
  }
  return column.type().stores.any_kind && traits.may_round_reals && is_rounding_of(given, stored);
}

// Only a load with no key pairs empty text with NULL. One with a key reports them as look-alikes.
DumpedKeys::DumpedKeys(const Plan& plan, const FileTraits& traits)
    : plan_(&plan),
      traits_(&traits),
      may_differ_((plan.keyless && !traits.tells_null_from_empty) ||
                  (traits.may_round_reals && plan.key_may_be_dumped_rounded())) {}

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
