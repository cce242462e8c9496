#include "workers/steps/new_rows.h"

#include <vector>

#include "core/rows/sorter.h"
#include "workers/steps/change_collector.h"
#include "workers/steps/conflict_list.h"
#include "workers/steps/value_pairs.h"

namespace upsert {
namespace {

class NewRowMatcher {
 public:
  NewRowMatcher(const StepContext& context, const Match& request)
      : context_(&context),
        plan_(&request.plan),
        deletes_(context, request.plan, request.traits.presence),
        inserts_(context.spool, context.budget.sorter),
        conflicts_(context, request, result_) {}

  void add(const Row& record, const Row* stored, bool has_rival) {
    result_.unmatched += stored == nullptr ? 1 : 0;
    if (record.kind == RowKind::Delete) {
      take_back(record, stored, has_rival);
    } else if (stored == nullptr) {
      insert(record);
    } else if (plan_->rules.replays()) {
      conflicts_.add(record, [&] { return "expected no such row; found " + describe_key(*plan_, stored->cells); });
    } else {
      ++result_.counts.unchanged;
    }
  }

  Matched finish(const IdSupply& ids) {
    conflicts_.finish();
    result_.changes = deletes_.finish();
    result_.changes.inserts = ids ? with_ids(inserts_.finish(), ids) : inserts_.finish();
    return result_;
  }

 private:
  // The other inserts are in file order too, and sort first. So the table gives out no id that one of them brings.
  void insert(Row record) {
    ++result_.counts.inserts;
    order_.clear();
    order_.append_big_endian(UINT64_MAX);
    order_.append_big_endian(record.record);
    record.key = order_.view();
    record.kind = RowKind::Insert;
    inserts_.add(record);
  }

  void take_back(const Row& record, const Row* stored, bool has_rival) {
    if (stored == nullptr || has_rival) {
      conflicts_.add(record,
                     [&] { return has_rival ? "found more such rows than were added" : "expected a row; found none"; });
      return;
    }
    ++result_.counts.deletes;
    deletes_.remove(&record, *stored);
  }

  SpoolRuns with_ids(const SpoolRuns& inserts, const IdSupply& ids) const {
    SpoolWriter completed(context_->spool);
    std::vector<Value> values;
    Bytes cells;
    for (MergeReader rows(context_->spool, inserts); const Row* next = rows.next();) {
      Row row = *next;
      decode_cells(row.cells, values);
      const std::string id = ids();
      values[plan_->generated_id.value().column] = decode_cell(id);
      row.cells = encode_cells(cells, values);
      completed.add(row);
    }
    return completed.finish();
  }

  const StepContext* context_;
  const Plan* plan_;
  ChangeCollector deletes_;
  Sorter inserts_;
  Matched result_;
  ConflictList conflicts_;
  Bytes order_;
};

}  // namespace

Matched match_new_rows(const StepContext& context, const Match& request, const Matched& matched, const IdSupply& ids) {
  NewRowMatcher matcher(context, request);
  pair_by_values(context, request.plan, matched.without_ids, matched.candidates,
                 [&](const Row& record, const Row* stored, bool has_rival) { matcher.add(record, stored, has_rival); });
  return matcher.finish(ids);
}

}  // namespace upsert
