#include "dialects/postgres/table_access.h"

#include <fmt/format.h>

#include <limits>
#include <map>

#include "core/values/decimal.h"
#include "dialects/common/sql.h"
#include "dialects/postgres/batches.h"
#include "dialects/postgres/catalog.h"
#include "dialects/postgres/checks.h"
#include "dialects/postgres/defaults.h"
#include "dialects/postgres/partitions.h"

namespace upsert::postgres {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kCopyChunkSize = 64U << 10U;
constexpr auto kBinaryCopyHeader = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0"sv;
constexpr auto kBinaryCopyTrailer = "\377\377"sv;

// A generated column may depend on the column $2, and so may an expression that chooses a row's partition.
constexpr const char* kIsWatched = R"(
  SELECT EXISTS (SELECT FROM family JOIN pg_trigger ON tgrelid = family.oid
                 WHERE NOT tgisinternal AND tgenabled <> 'D' AND tgtype & 16 <> 0)
      OR EXISTS (SELECT FROM family JOIN pg_constraint ON confrelid = family.oid
                 JOIN pg_attribute ON attrelid = confrelid AND attnum = ANY (confkey)
                 WHERE attname = $2 OR attgenerated <> '')
      OR EXISTS (SELECT FROM family JOIN pg_partitioned_table ON partrelid = family.oid
                 JOIN pg_attribute ON attrelid = partrelid AND attname = $2
                 WHERE attnum = ANY (partattrs) OR partexprs IS NOT NULL))";

/// A sequence may also feed a column of numerics or of text.
std::optional<std::int64_t> as_integer(const Value& value) {
  if (value.kind == Value::Kind::Integer) return value.number;
  const std::optional<Decimal> number = Decimal::parse(value.bytes);
  return number ? number->to_integer() : std::nullopt;
}

/// Passes rows on, and notes the greatest id among them.
class IdWatch final : public RowStream {
 public:
  IdWatch(RowStream& rows, const ScanSpec& spec, std::span<const std::size_t> columns, Sequences& sequences)
      : rows_(&rows) {
    for (const std::size_t column : columns) {
      if (spec.columns[column].is_id) {
        ids_.emplace_back(column, &sequences.greatest_id(spec.table.id, spec.columns[column].name));
      }
    }
  }

  const Row* next() override {
    const Row* row = rows_->next();
    if (row == nullptr || ids_.empty()) return row;
    decode_cells(row->cells, values_);
    for (const auto& [column, greatest] : ids_) {
      if (const auto id = as_integer(values_[column])) *greatest = std::max(*greatest, *id);
    }
    return row;
  }

 private:
  RowStream* rows_;
  std::vector<std::pair<std::size_t, std::int64_t*>> ids_;
  std::vector<Value> values_;
};

class Writer final : public TableWriter {
 public:
  Writer(Connection& connection, Sequences& sequences, WriteSpec spec, std::uint64_t batch_rows)
      : connection_(&connection),
        sequences_(&sequences),
        spec_(std::move(spec)),
        // Foreign keys are checked after each statement, so rows that refer to each other should share one.
        batch_rows_(spec_.rows.table.refers_to_itself() ? std::numeric_limits<std::uint64_t>::max() : batch_rows) {}

  std::uint64_t insert(RowStream& rows) override {
    const std::vector<std::size_t> columns = given_columns(spec_.presence);
    IdWatch watched(rows, spec_.rows, columns, *sequences_);
    if (!defaults_) defaults_.emplace(*connection_, spec_.rows, spec_.presence);
    const Presences& presence = defaults_->presence();
    PrecomputedDefaults::Filled filled(*defaults_, watched);
    // In file order, the set of defaulted columns may change with every row, and a statement for each set would be far
    // too slow. A VALUES list can say DEFAULT, but its length is limited, so it does not suit rows that refer to each
    // other and must share a statement.
    if (spec_.inserts_keep_order && !spec_.rows.table.refers_to_itself() &&
        !sometimes_defaulted_columns(spec_.rows, presence).empty()) {
      return insert_as_values_lists(*connection_, spec_.rows, columns, batch_rows_, filled);
    }
    return insert_by_shape(spec_.rows, presence, filled, std::bind_front(&Writer::insert_alike, this));
  }

  std::uint64_t update(std::span<const std::size_t> columns, RowStream& rows) override {
    return update(BatchLayout::for_changes(spec_, columns), rows);
  }

  std::uint64_t update_at_once(std::span<const std::size_t> columns, RowStream& rows) override {
    BatchLayout layout = BatchLayout::for_changes(spec_, columns);
    layout.is_one_batch = true;
    return update(layout, rows);
  }

  std::uint64_t remove(RowStream& rows) override {
    return write(BatchLayout::for_changes(spec_, {}), rows, [&](const BatchSql& batch) {
      return fmt::format("DELETE FROM {} t USING {} WHERE {}", batch.table, batch.source, batch.condition);
    });
  }

  void reserve_ids(RowStream& rows) override {
    const std::vector<std::size_t> columns = given_columns(spec_.presence);
    if (std::ranges::none_of(columns, [&](std::size_t i) { return spec_.rows.columns[i].is_id; })) return;
    Sequences ahead;
    for (IdWatch watched(rows, spec_.rows, columns, ahead); watched.next() != nullptr;) {
    }
    ahead.prepare(*connection_, false);
    ahead.advance(*connection_);
  }

  bool is_watched(std::size_t column) override {
    const Table& table = spec_.rows.table;
    if (table.address.empty() || (table.traits & kNeedsInsertStatements) != 0) return true;
    return connection_->query(std::string(kWithFamily) + kIsWatched, {table.id, spec_.rows.columns[column].name})
        .boolean(0, 0);
  }

  void foresee_refusals(std::span<const Row> rows, const std::set<std::string>& constraints,
                        const std::function<void(std::size_t, const Refusal&)>& refuse) override {
    if (!checks_) checks_.emplace(*connection_, spec_);
    std::set<std::string> names;
    for (const std::string& name : constraints) names.insert(constraint_called(name).name);
    checks_->evaluate(rows, names, refuse);
  }

  std::vector<std::string> columns_at_fault(const Refusal& refusal) override {
    return constraint_called(refusal.constraint()).columns;
  }

 private:
  struct Constraint {
    std::string name;
    std::vector<std::string> columns;
  };

  const Constraint& constraint_called(const std::string& name) {
    const auto [known, is_new] = constraints_.try_emplace(name);
    if (is_new && !name.empty()) {
      known->second.name = own_name_of_constraint(*connection_, spec_.rows.table, name);
      known->second.columns = columns_of_constraint(*connection_, spec_.rows.table, known->second.name);
    }
    return known->second;
  }

  std::uint64_t update(const BatchLayout& layout, RowStream& rows) {
    const std::span<const std::size_t> columns = layout.written;
    IdWatch watched(rows, spec_.rows, columns, *sequences_);
    return write(layout, watched, [&](const BatchSql& batch) {
      const auto assignment = [&](std::size_t i) {
        return fmt::format("{} = {}", quote_name(spec_.rows.columns[columns[i]].name), batch.values[i]);
      };
      return fmt::format("UPDATE {} t SET {} FROM {} WHERE {}", batch.table,
                         join_pieces(columns.size(), ", ", assignment), batch.source, batch.condition);
    });
  }

  std::uint64_t write(BatchLayout layout, RowStream& rows,
                      const std::function<std::string(const BatchSql&)>& statement) {
    if (layout.by_address && spec_.rows.table.address.size() > 1) {
      if (!partitions_) partitions_.emplace(*connection_, spec_.rows);
      partitions_->steer(layout);
    }
    std::uint64_t written = 0;
    const auto run = [&] {
      run_in_batches(*connection_, spec_.rows, layout, batch_rows_, rows, statement,
                     [&](const Result& result) { written += result.rows_written(); });
    };
    // The planner settings would also affect a trigger's queries, so they are used only for a plain table.
    layout.by_address&& spec_.rows.table.plain ? favour_addresses(*connection_, run) : run();
    return written;
  }

  std::uint64_t insert_alike(std::span<const std::size_t> columns, RowStream& rows) {
    if (columns.empty()) return insert_defaults(rows);
    if ((spec_.rows.table.traits & kNeedsInsertStatements) == 0) return copy(columns, rows);
    return write(BatchLayout{columns}, rows, [&](const BatchSql& batch) {
      return fmt::format("INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE SELECT {} FROM {}", spec_.rows.table.id,
                         name_list(spec_.rows, columns),
                         join_pieces(columns.size(), ", ", [&](std::size_t i) { return batch.values[i]; }),
                         batch.source);
    });
  }

  std::uint64_t insert_defaults(RowStream& rows) {
    std::uint64_t count = 0;
    while (rows.next() != nullptr) ++count;
    return connection_
        ->execute(fmt::format("INSERT INTO {} SELECT FROM generate_series(1, {})", spec_.rows.table.id, count))
        .rows_written();
  }

  /// One COPY for all rows. It is binary unless a column's binary form is known only to the server.
  std::uint64_t copy(std::span<const std::size_t> columns, RowStream& rows) {
    std::vector<const Wire*> wires;
    bool binary = true;
    for (const std::size_t column : columns) {
      wires.push_back(&wire_for(spec_.rows.columns[column].type));
      binary = binary && spec_.rows.columns[column].type.type != Type::Other;
    }
    std::string_view header = binary ? kBinaryCopyHeader : "";
    bool ended = false;
    const auto next_chunk = [&] {
      chunk_.clear();
      chunk_.append(std::exchange(header, ""));
      while (!ended && chunk_.size() < kCopyChunkSize) {
        const Row* row = rows.next();
        ended = row == nullptr;
        if (ended) {
          chunk_.append(binary ? kBinaryCopyTrailer : "");
        } else if (binary) {
          append_binary_row(*row, columns, wires);
        } else {
          append_text_row(*row, columns);
        }
      }
      return chunk_.view();
    };
    const std::string sql = fmt::format("COPY {} ({}) FROM STDIN (FORMAT {})", spec_.rows.table.id,
                                        name_list(spec_.rows, columns), binary ? "binary" : "text");
    return connection_->copy_in(sql, next_chunk).rows_written();
  }

  void append_binary_row(const Row& row, std::span<const std::size_t> columns, std::span<const Wire* const> wires) {
    decode_cells(row.cells, values_);
    chunk_.append_big_endian(static_cast<std::int16_t>(columns.size()));
    for (std::size_t i = 0; i < columns.size(); ++i) append_field(chunk_, *wires[i], values_[columns[i]]);
  }

  void append_text_row(const Row& row, std::span<const std::size_t> columns) {
    decode_cells(row.cells, values_);
    for (const std::size_t column : columns) {
      append_text_field(chunk_, values_[column], scratch_);
      chunk_.push_back(column == columns.back() ? '\n' : '\t');
    }
  }

  Connection* connection_;
  Sequences* sequences_;
  WriteSpec spec_;
  std::uint64_t batch_rows_;
  std::optional<PrecomputedDefaults> defaults_;
  std::optional<PartitionGuide> partitions_;
  std::optional<ForeseeableConstraints> checks_;
  std::map<std::string, Constraint> constraints_;  ///< By the names that refusals give.
  Bytes chunk_;
  Bytes scratch_;
  std::vector<Value> values_;
};

}  // namespace

std::unique_ptr<TableWriter> make_writer(Connection& connection, Sequences& sequences, const WriteSpec& spec,
                                         std::uint64_t batch_rows) {
  return std::make_unique<Writer>(connection, sequences, spec, batch_rows);
}

}  // namespace upsert::postgres
