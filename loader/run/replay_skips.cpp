#include "loader/run/replay_skips.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/rows/bad_rows.h"

namespace upsert {
namespace {

/// The column of `parent` that `column` of `child` holds, by a look-up or by a foreign key.
std::optional<std::size_t> column_referred_to(const Plan& parent, const Plan& child, const PlanColumn& column) {
  if (column.id_source && column.id_source->table.name == parent.table.name)
    return parent.find_column(column.id_source->id.name);
  for (const ParentColumn& key : child.table.parent_columns) {
    if (key.table_id != parent.table.id || child.find_column(key.column) != child.find_column(column.name())) continue;
    const bool names_none = key.referenced.empty() && parent.table.primary_key.size() == 1;
    const auto found =
        parent.find_column(names_none ? parent.table.columns[parent.table.primary_key.front()].name : key.referenced);
    if (found && parent.table.is_unique_alone(parent.columns[*found].column)) return found;
  }
  return std::nullopt;
}

}  // namespace

std::vector<SkippedChange> ReplaySkips::changes() const {
  std::vector<SkippedChange> changes;
  changes.reserve(reasons_.size());
  for (const auto& [record, reason] : reasons_) changes.push_back({record, reason});
  return changes;
}

bool ReplaySkips::are_clashes(const Spool& spool, const Merge& merge) {
  for (BadRowReader rows(spool, merge.bad_rows()); const std::optional<BadRow> row = rows.next();) {
    if (!row->record || (row->problem.code != "not-unique"_code && row->problem.code != "broken-reference"_code))
      return false;
  }
  return true;
}

bool ReplaySkips::add_bad_rows(const Spool& spool, const Merge& merge) {
  const std::size_t known = reasons_.size();
  for (BadRowReader rows(spool, merge.bad_rows()); const std::optional<BadRow> row = rows.next();) {
    reasons_.try_emplace(row->record.value(), row->problem.message);
  }
  return reasons_.size() > known;
}

bool ReplaySkips::add_deletes_of_parents(Spool& spool, const Merge& merge, const Merge& child) {
  const std::size_t known = reasons_.size();
  std::vector<Value> values;
  for (std::size_t i = 0; i < child.plan().columns.size() && !child.matched().skipped_changes.empty(); ++i) {
    const std::optional<std::size_t> id = column_referred_to(merge.plan(), child.plan(), child.plan().columns[i]);
    if (!id) continue;
    SpoolWriter ids(spool);
    for (SpoolReader rows(spool, child.matched().skipped_changes); const Row* row = rows.next();) {
      decode_cells(row->before, values);
      if (!values.empty() && values[i].has_content()) ids.add({.cells = encode_cell(values[i])});
    }
    const IdSet in_use(spool, ids.finish());
    for (SpoolReader rows(spool, merge.matched().changes.deletes); const Row* row = rows.next();) {
      decode_cells(row->before, values);
      if (!in_use.contains(values[*id])) continue;
      reasons_.try_emplace(row->record,
                           fmt::format("a skipped row of table {} refers to it", in_quotes(child.plan().table.name)));
    }
  }
  return reasons_.size() > known;
}

}  // namespace upsert
