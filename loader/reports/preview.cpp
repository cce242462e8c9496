#include "loader/reports/preview.h"

#include <map>

#include "core/interrupt.h"
#include "core/key.h"

namespace upsert {
namespace {

/// The changes of one kind that sort first.
class FirstChanges {
 public:
  FirstChanges(Operation operation, std::size_t most) : operation_(operation), most_(most) {}

  void offer(std::string_view order, const Row& row) {
    if (most_ == 0 || (kept_.size() == most_ && kept_.rbegin()->first <= order)) return;
    kept_.emplace(order, Preview::Change{operation_, std::string(row.before), std::string(row.cells)});
    if (kept_.size() > most_) kept_.erase(std::prev(kept_.end()));
  }

  void move_to(Preview& preview) {
    for (auto& [order, change] : kept_) preview.changes.push_back(std::move(change));
  }

 private:
  Operation operation_;
  std::size_t most_;
  std::multimap<std::string, Preview::Change> kept_;
};

}  // namespace

Preview make_preview(const Spool& spool, const Plan& plan, const Changes& changes, std::size_t most) {
  FirstChanges updates(Operation::Update, most);
  FirstChanges inserts(Operation::Insert, most);
  FirstChanges deletes(Operation::Delete, most);
  std::vector<std::uint64_t> changed(plan.columns.size());
  std::vector<Value> before;
  std::vector<Value> after;
  Bytes order;
  for (const Operation operation : kOperations) {
    throw_if_interrupted();
    for (RunReader rows(spool, changes[operation]); const Row* row = rows.next();) {
      decode_cells(row->before, before);
      order.clear();
      if (operation == Operation::Delete || row->record == 0) {  // With no place in the file, they go by their key.
        for (std::size_t i = 0; i < plan.key_size; ++i) append_key_part(order, before[i], Equality::Exact);
        deletes.offer(order.view(), *row);
        continue;
      }
      order.append_big_endian(row->record);
      (operation == Operation::Update ? updates : inserts).offer(order.view(), *row);
      if (operation == Operation::Insert) continue;
      decode_cells(row->cells, after);
      for (std::size_t i = 0; i < changed.size(); ++i)
        changed[i] += plan.columns[i].role.compared && before[i] != after[i] ? 1 : 0;
    }
  }

  Preview preview{.columns = plan.columns, .key_size = plan.keyless ? 0 : plan.key_size};
  for (FirstChanges* kind : {&updates, &inserts, &deletes}) kind->move_to(preview);
  for (std::size_t i = 0; i < changed.size(); ++i) {
    if (changed[i] > 0) preview.changed_columns.emplace_back(plan.columns[i].name(), changed[i]);
  }
  return preview;
}

}  // namespace upsert
