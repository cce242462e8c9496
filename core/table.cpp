#include "core/table.h"

#include <algorithm>

namespace upsert {

bool Table::refers_to_itself() const { return std::ranges::find(parents, id) != parents.end(); }

}  // namespace upsert
