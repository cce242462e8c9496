#include "core/values/table.h"

#include <algorithm>

namespace upsert {

bool Table::cascades_to_itself() const {
  return std::ranges::any_of(self_references,
                             [](const Reference& each) { return each.on_delete != Reference::OnDelete::Refuse; });
}

}  // namespace upsert
