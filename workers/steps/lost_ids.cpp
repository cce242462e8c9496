#include "workers/steps/lost_ids.h"

#include <algorithm>

namespace upsert {

IdSet::IdSet(const Spool& spool, const SpoolRuns& ids) {
  sorted_.reserve(count_rows(ids));
  for (SpoolReader rows(spool, ids); const Row* row = rows.next();) sorted_.push_back(to_text(decode_cell(row->cells)));
  std::ranges::sort(sorted_);
}

bool IdSet::contains(const Value& id) const {
  return !sorted_.empty() && id.has_content() && std::ranges::binary_search(sorted_, to_text(id));
}

}  // namespace upsert
