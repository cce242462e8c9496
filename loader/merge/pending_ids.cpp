#include "loader/merge/pending_ids.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "core/base/text.h"
#include "core/rows/sorter.h"

namespace upsert {
namespace {

/// The greatest id that the table has, or that an insert brings.
std::int64_t greatest_known_id(Transaction& transaction, const Merge& parent, std::size_t id) {
  std::int64_t greatest =
      std::max<std::int64_t>(0, transaction.greatest_id(parent.plan().table, parent.plan().columns[id].column));
  std::vector<Value> values;
  for (SpoolReader rows(parent.spool(), parent.written().inserts); const Row* row = rows.next();) {
    decode_cells(row->cells, values);
    greatest = std::max(greatest, values[id].number);
  }
  return greatest;
}

void note_blindness(Transaction& transaction, const Table& table) {
  transaction.report().notices.push_back(
      {"look-up-before-load"_code,
       fmt::format(
           "a diff writes nothing, so `look-up` sees some rows of table {} as they were; `dry-run` would not"_msg,
           in_quotes(table.name))});
}

}  // namespace

SpoolRuns find_pending_ids(Transaction& transaction, const IdSource& source, const Merge& parent) {
  const Plan& plan = parent.plan();
  if (parent.written().inserts.empty() && parent.written().updates.empty()) return {};
  const std::optional<std::size_t> by = plan.find_column(source.by.name);
  const std::optional<std::size_t> id = plan.find_column(source.id.name);
  if (!by || !id || plan.history || source.by.equality == Equality::FoldedByServer) {
    note_blindness(transaction, plan.table);
    return {};
  }

  const bool may_make_up =
      source.id.is_id && source.id.type.type == Type::Integer && !transaction.options().records_changes();
  const std::int64_t greatest = may_make_up ? greatest_known_id(transaction, parent, *id) : 0;
  std::int64_t made_up = 0;
  bool is_blind = parent.matched().updated_columns.size() > *by && parent.matched().updated_columns[*by] != 0;
  SpoolWriter pending(transaction.pool().spool());
  std::vector<Value> values;
  Bytes cells;
  for (MergeReader rows(parent.spool(), parent.written().inserts); const Row* row = rows.next();) {
    decode_cells(row->cells, values);
    if (!values[*id].has_content() && may_make_up && greatest < INT64_MAX - made_up)
      values[*id] = Value::integer(greatest + ++made_up);
    const bool is_known = !values[*by].is_absent() && values[*id].has_content();
    if (is_known) pending.add({.cells = encode_cells(cells, std::array{values[*by], values[*id]})});
    is_blind |= !is_known;
  }
  if (is_blind) note_blindness(transaction, plan.table);
  if (made_up > 0) {
    transaction.report().notices.push_back(
        {"ids-made-up"_code,
         fmt::format(
             "the new rows of table {} have no ids yet, so `look-up` numbers them from {}; a load may give them others"_msg,
             in_quotes(plan.table.name), greatest + 1)});
  }
  return pending.finish();
}

}  // namespace upsert
