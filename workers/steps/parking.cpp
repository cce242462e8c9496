#include "workers/steps/parking.h"

#include <set>

namespace upsert {
namespace {

/// Passes updates on, with NULL in every cell.
class NulledRows final : public RowStream {
 public:
  NulledRows(RowStream& updates, std::size_t width) : updates_(&updates) {
    append_cells(nulls_, std::vector(width, Value::null()));
  }

  const Row* next() override {
    const Row* update = updates_->next();
    if (update == nullptr) return nullptr;
    row_ = *update;
    row_.cells = nulls_.view();
    return &row_;
  }

 private:
  RowStream* updates_;
  Bytes nulls_;
  Row row_;
};

}  // namespace

Parking::Parking(Database& database, const Plan& plan, const Presences& presence) : plan_(&plan) {
  // A version's old row keeps its values.
  if (plan.history || plan.keyless || plan.multiple_matches || (plan.soft_delete && !plan.key_is_unique)) return;
  WriteSpec spec = plan.write_spec(presence);
  spec.key = KeyKind::OneRow;
  spec.addresses_are_stable = false;
  writer_ = database.writer(spec);
}

bool Parking::may_park(std::size_t column) {
  const auto [verdict, is_new] = verdicts_.try_emplace(column);
  if (is_new) {
    const PlanColumn& planned = plan_->columns[column];
    const bool finds_row = column < plan_->key_size || planned.confines();
    verdict->second = writer_ && !finds_row && !planned.column.not_null && !writer_->is_watched(column);
  }
  return verdict->second;
}

std::vector<std::size_t> Parking::columns_for(std::span<const Cycle> cycles) {
  std::set<std::size_t> columns;
  for (const Cycle& cycle : cycles) columns.insert(cycle.swapped.begin(), cycle.swapped.end());
  std::erase_if(columns, [&](std::size_t column) { return !may_park(column); });
  return {columns.begin(), columns.end()};
}

void Parking::park(std::span<const std::size_t> columns, RowStream& updates) {
  NulledRows rows(updates, plan_->columns.size());
  writer_->update(columns, rows);
}

}  // namespace upsert
