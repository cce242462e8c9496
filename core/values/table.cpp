#include "core/values/table.h"

#include <algorithm>

namespace upsert {

bool Table::cascades_to_itself() const {
  return std::ranges::any_of(self_references,
                             [](const Reference& each) { return each.on_delete != Reference::OnDelete::Refuse; });
}

bool Table::is_unique_alone(const Column& column) const {
  const auto is_just_it = [&](const std::vector<std::size_t>& key) {
    return key.size() == 1 && columns[key.front()].name == column.name;
  };
  return is_just_it(primary_key) ||
         std::ranges::any_of(indexes, [&](const Index& index) { return index.unique && is_just_it(index.columns); });
}

}  // namespace upsert
