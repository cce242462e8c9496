#include "loader/records/new_ids.h"

#include "core/plan/key.h"
#include "core/rows/sorter.h"

namespace upsert {
namespace {

SpoolRuns sort_by_id(Pool& pool, const Plan& plan, const SpoolRuns& runs) {
  Sorter sorter(pool.spool(), pool.budget().sorter);
  Bytes order;
  for (SpoolReader rows(pool.spool(), runs); const Row* row = rows.next();) {
    order.clear();
    append_sort_key(order, plan.generated_id_in(row->cells));
    sorter.add({.key = order.view(), .cells = row->cells});
  }
  return sorter.finish();
}

}  // namespace

Inserts divide_by_ids(Spool& spool, const Plan& plan, const SpoolRuns& inserts) {
  SpoolWriter with_ids(spool);
  SpoolWriter without_ids(spool);
  for (MergeReader rows(spool, inserts); const Row* row = rows.next();) {
    (plan.lacks_id(row->cells) ? without_ids : with_ids).add(*row);
  }
  return {with_ids.finish(), without_ids.finish()};
}

std::optional<SpoolRuns> with_given_ids(Pool& pool, const Plan& plan, const Inserts& inserts, const SpoolRuns& added) {
  MergeReader brought(pool.spool(), sort_by_id(pool, plan, inserts.with_ids));
  const Row* known = brought.next();
  SpoolReader waiting(pool.spool(), inserts.without_ids);
  SpoolWriter numbered(pool.spool());
  for (MergeReader rows(pool.spool(), sort_by_id(pool, plan, added)); const Row* row = rows.next();) {
    while (known != nullptr && known->key < row->key) known = brought.next();
    if (known != nullptr && known->key == row->key) continue;
    const Row* next = waiting.next();
    if (next == nullptr) return std::nullopt;
    Row insert = *next;
    insert.cells = row->cells;
    numbered.add(insert);
  }
  return waiting.next() == nullptr ? std::optional(numbered.finish()) : std::nullopt;
}

}  // namespace upsert
