#include "workers/steps/cascades.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>

#include "core/base/text.h"
#include "core/plan/key.h"

namespace upsert {
namespace {

/// A set of rows, by the hash of what identifies them. A collision can only make a count one too low.
using RowSet = boost::unordered_flat_set<std::uint64_t>;

/// Only what tells a table's rows apart: their addresses, or else their primary key.
WriteSpec identity_spec(const Table& table) {
  ScanSpec rows{.table = table};
  if (table.address.empty()) {
    for (const std::size_t column : table.primary_key) rows.columns.push_back(table.columns[column]);
  }
  rows.key_size = rows.columns.size();
  return {rows};
}

class CascadeWalk {
 public:
  CascadeWalk(Spool& spool, Database& database, const FindCascades& request)
      : spool_(&spool), database_(&database), request_(&request) {}

  std::vector<CascadeEffect> run() {
    pending_.emplace_back(&request_->changed, request_->deletes);
    for (; !pending_.empty(); pending_.pop_front()) {
      const auto& [parent, rows] = pending_.front();
      for (const std::vector<Reference>* references :
           {&parent->rows.table.self_references, &parent->rows.table.cascades}) {
        for (const Reference& reference : *references) {
          if (reference.on_delete != Reference::OnDelete::Refuse) visit_referring_rows(*parent, reference, rows);
        }
      }
    }
    std::vector<CascadeEffect> effects;
    for (Reached& each : reached_) {
      each.effect.altered = static_cast<std::uint64_t>(
          std::ranges::count_if(each.altered, [&](std::uint64_t row) { return !each.deleted.contains(row); }));
      if (each.effect.deleted + each.effect.altered > 0 || each.effect.is_unknown) effects.push_back(each.effect);
    }
    return effects;
  }

 private:
  struct Reached {
    std::string table_id;
    CascadeEffect effect;
    std::optional<WriteSpec> spec;
    RowSet deleted;
    RowSet altered;
  };

  void visit_referring_rows(const WriteSpec& parent, const Reference& reference, const SpoolRuns& rows) {
    Reached& child = reach(reference);
    if (reference.columns.empty() || !provide_spec(child)) {
      child.effect.is_unknown = true;
      return;
    }
    RowSet moved;
    for (const PretendedWrites& each : request_->pretended)
      add_rows(child, each.spec, updates_that_change(each, child, reference), moved);
    const bool passes_on = !child.spec->rows.table.cascades.empty() || child.spec->rows.table.cascades_to_itself();
    SpoolWriter next(*spool_);
    SpoolReader parents(*spool_, rows);
    database_->visit_referring_rows(
        parent, parents, &reference, child.spec->rows, [&](std::span<const Value> values, std::string_view address) {
          const Row row{.address = address, .before = encode_cells(cells_, values.first(child.spec->rows.key_size))};
          if (moved.contains(identity_of(row))) return;
          if (reference.on_delete == Reference::OnDelete::Alter) {
            child.altered.insert(identity_of(row));
          } else if (child.deleted.insert(identity_of(row)).second) {
            ++child.effect.deleted;
            if (passes_on) next.add(row);
          }
        });
    if (SpoolRuns deleted = next.finish(); !deleted.empty()) pending_.emplace_back(&*child.spec, std::move(deleted));
  }

  static std::uint64_t identity_of(const Row& row) {
    return hash_bytes(row.address.empty() ? row.before : row.address);
  }

  Reached& reach(const Reference& reference) {
    const auto found = std::ranges::find(reached_, reference.table_id, &Reached::table_id);
    return found != reached_.end() ? *found
                                   : reached_.emplace_back(reference.table_id, CascadeEffect{reference.table_name});
  }

  /// Returns whether the table's rows can be told apart.
  bool provide_spec(Reached& table) {
    if (table.spec) return true;
    const std::optional<Table> described = database_->catalog().describe(table.table_id);
    if (!described || (described->address.empty() && described->primary_key.empty())) return false;
    table.spec = identity_spec(*described);
    add_rows(table, request_->changed, request_->deletes, table.deleted);
    for (const PretendedWrites& each : request_->pretended)
      add_rows(table, each.spec, each.changes.deletes, table.deleted);
    return true;
  }

  /// Adds the rows of `table` that `changes` affect. They are read again, because earlier writes may have changed their
  /// addresses.
  void add_rows(const Reached& table, const WriteSpec& spec, const SpoolRuns& changes, RowSet& found) {
    if (changes.empty() || spec.rows.table.id != table.table_id) return;
    SpoolReader rows(*spool_, changes);
    database_->visit_referring_rows(
        spec, rows, nullptr, table.spec->rows, [&](std::span<const Value> values, std::string_view address) {
          found.insert(identity_of(
              {.address = address, .before = encode_cells(cells_, values.first(table.spec->rows.key_size))}));
        });
  }

  /// The pretended updates that give a row of `table` another parent.
  SpoolRuns updates_that_change(const PretendedWrites& writes, const Reached& table, const Reference& reference) {
    if (writes.spec.rows.table.id != table.table_id) return {};
    SpoolWriter moving(*spool_);
    std::vector<Value> before;
    std::vector<Value> after;
    for (SpoolReader rows(*spool_, writes.changes.updates); const Row* row = rows.next();) {
      decode_cells(row->before, before);
      decode_cells(row->cells, after);
      const auto changes = [&](const std::string& name) {
        const std::optional<std::size_t> column = writes.spec.rows.find_column(name);
        return column && before[*column] != after[*column];
      };
      if (std::ranges::any_of(reference.columns, changes)) moving.add(*row);
    }
    return moving.finish();
  }

  Spool* spool_;
  Database* database_;
  const FindCascades* request_;
  std::deque<Reached> reached_;
  std::deque<std::pair<const WriteSpec*, SpoolRuns>>
      pending_;  ///< Deleted rows whose children have not been looked up yet.
  Bytes cells_;
};

}  // namespace

std::vector<CascadeEffect> find_cascades(Spool& spool, Database& database, const FindCascades& request) {
  return CascadeWalk(spool, database, request).run();
}

}  // namespace upsert
