#include "dialects/postgres/batches.h"

#include <fmt/format.h>

#include <map>

#include "core/values/comparer.h"
#include "dialects/common/sql.h"
#include "dialects/postgres/types.h"

namespace upsert::postgres {
namespace {

constexpr std::size_t kPendingBytes = 4U << 20U;
constexpr std::size_t kPendingBatches = 32;
/// Statements go out without waiting for their answers, but only this many, so that a refusal is noticed soon.
constexpr std::size_t kStatementsInFlight = 16;
constexpr std::size_t kArrayLengthOffset = 12;

struct Batch {
  std::vector<ArrayParameter> arrays;
  std::string sql;
  std::uint64_t rows = 0;
};

class Batcher {
 public:
  Batcher(Connection& connection, const ScanSpec& spec, BatchLayout layout,
          const std::function<std::string(const BatchSql&)>& statement, const std::function<void(const Result&)>& take)
      : connection_(&connection), spec_(&spec), layout_(std::move(layout)), statement_(&statement), take_(&take) {}

  void add(const Row& row, std::uint64_t batch_rows) {
    if (!layout_.written.empty()) decode_cells(row.cells, written_);
    if (!layout_.compared.empty()) decode_cells(row.*layout_.compared_cells, compared_);
    nulls_.clear();
    for (const std::size_t i : layout_.compared) nulls_.push_back(compared_[i].has_content() ? 'v' : 'n');
    const std::uint32_t partition =
        layout_.partitions != nullptr ? load_big_endian<std::uint32_t>(row.address.data()) : 0;

    const auto [entry, is_new] = batches_.try_emplace({partition, nulls_});
    Batch& batch = entry->second;
    if (is_new) describe(batch, partition != 0 ? layout_.partitions->at(partition) : spec_->table.id);
    auto array = batch.arrays.begin();
    for (const std::size_t column : layout_.written) (array++)->add(written_[column]);
    std::string_view address = row.address;
    for (const std::string& part : address_parts()) {
      (array++)->add(Value::blob(address.substr(0, address_size(part))));
      address.remove_prefix(address_size(part));
    }
    for (const std::size_t i : layout_.compared) (array++)->add(compared_[i]);

    pending_bytes_ += (layout_.written.empty() ? 0 : row.cells.size()) + row.address.size() +
                      (!layout_.compared.empty() ? (row.*layout_.compared_cells).size() : 0);
    if (layout_.is_one_batch) return;
    // Streamed rows cannot wait in a pipeline, so such a statement is as large as a whole flight.
    const bool is_full = ++batch.rows / (layout_.streams_rows ? kStatementsInFlight : 1) >= batch_rows;
    if (is_full || pending_bytes_ > kPendingBytes || batches_.size() > kPendingBatches) flush();
  }

  void flush() {
    for (auto& [kind, batch] : std::exchange(batches_, {})) {
      std::vector<std::string_view> parameters(batch.arrays.size());
      std::ranges::transform(batch.arrays, parameters.begin(), &ArrayParameter::finish);
      if (layout_.streams_rows) {
        connection_->stream_binary(batch.sql, parameters, *take_);
      } else {
        connection_->queue_binary(batch.sql, parameters, *take_);
        if (++statements_ % kStatementsInFlight == 0) connection_->await_queued();
      }
    }
    pending_bytes_ = 0;
  }

 private:
  std::span<const std::string> address_parts() const {
    return layout_.by_address ? spec_->table.address : std::span<const std::string>();
  }

  /// Sets up the arrays and the statement for rows that have the same NULLs as the current row.
  void describe(Batch& batch, const std::string& table) const {
    const auto add_array = [&](const Wire& wire) {
      batch.arrays.emplace_back(wire);
      return fmt::format("u.c{}", batch.arrays.size());
    };
    BatchSql sql{.table = table, .condition = "true"};
    for (const std::size_t index : layout_.written) {
      const Column& column = spec_->columns[index];
      sql.values.push_back(fmt::format("{}::{}", add_array(wire_for(column.type)), column.base_type));
    }
    for (const std::string& part : address_parts()) {
      sql.condition += fmt::format(" AND t.{} = {}", part, add_array(wire_for_address(part)));
    }
    for (const std::size_t i : layout_.compared) {
      const Column& column = spec_->columns[i];
      const std::string stored = stored_value(column);
      const std::string given = add_array(wire_for(column.type));
      // Unless the column is fixed, in a real key or in a partition key, the type may have no equality operator, or one
      // that is too loose.
      const bool by_text = !layout_.by_address && wire_for(column.type).name == "text" && !spec_->is_fixed(i) &&
                           (i >= spec_->key_size || layout_.key_is_whole_row);
      if (!compared_[i].has_content()) {
        sql.condition += fmt::format(" AND {} IS NULL", stored);
      } else if (layout_.finds_doubles && holds_doubles(column.type)) {
        sql.condition += fmt::format(" AND {0} BETWEEN least({1}, {2}) AND greatest({1}, {2})", stored,
                                     given + " * (1 - 1e-14::float8)", given + " * (1 + 1e-14::float8)");
      } else if (by_text) {
        sql.condition += fmt::format(" AND {}::text COLLATE \"C\" = {}", stored, given);
      } else {
        sql.condition += " AND " + column_equals(column, given);
      }
    }
    // In a FROM list, unnest would first copy each array into a table of its own.
    const auto unnested = [&](std::size_t i) {
      return fmt::format("unnest({}) AS c{}", batch.arrays[i].placeholder(i + 1), i + 1);
    };
    sql.source = fmt::format("(SELECT {}) u", join_pieces(batch.arrays.size(), ", ", unnested));
    batch.sql = (*statement_)(sql);
  }

  Connection* connection_;
  const ScanSpec* spec_;
  BatchLayout layout_;
  const std::function<std::string(const BatchSql&)>* statement_;
  const std::function<void(const Result&)>* take_;

  std::map<std::pair<std::uint32_t, std::string>, Batch> batches_;  ///< By partition, and by which values are NULL.
  std::size_t pending_bytes_ = 0;
  std::size_t statements_ = 0;
  std::string nulls_;
  std::vector<Value> written_;
  std::vector<Value> compared_;
};

}  // namespace

// If a trigger has moved a row, its old ctid finds nothing, and never another row. So the ctid is still used where the
// key would match too many rows.
BatchLayout BatchLayout::for_changes(const WriteSpec& spec, std::span<const std::size_t> written) {
  const std::vector<std::string>& address = spec.rows.table.address;
  const bool is_whole_row = spec.key == KeyKind::WholeRow;
  if (!address.empty() && (spec.addresses_are_stable || spec.key != KeyKind::OneRow)) {
    // The server tries a ctid on every partition, unless the key tells it which one.
    const bool has_partitions = address.size() > 1;
    return {written, true, has_partitions && !is_whole_row ? key_columns(spec.rows) : std::vector<std::size_t>()};
  }
  return {.written = written, .compared = identifying_columns(spec), .key_is_whole_row = is_whole_row};
}

void run_in_batches(Connection& connection, const ScanSpec& spec, const BatchLayout& layout, std::uint64_t batch_rows,
                    RowStream& rows, const std::function<std::string(const BatchSql&)>& statement,
                    const std::function<void(const Result&)>& take) {
  Batcher batcher(connection, spec, layout, statement, take);
  while (const Row* row = rows.next()) batcher.add(*row, batch_rows);
  batcher.flush();
  connection.await_queued();
}

// If `work` throws, a rollback reverts the settings.
void favour_addresses(Connection& connection, const std::function<void()>& work) {
  connection.defer(
      {"SET LOCAL enable_hashjoin = off", "SET LOCAL enable_mergejoin = off", "SET LOCAL random_page_cost = 0"});
  work();
  connection.defer({"SET LOCAL enable_hashjoin = DEFAULT", "SET LOCAL enable_mergejoin = DEFAULT",
                    "SET LOCAL random_page_cost = DEFAULT"});
}

// The header: one dimension, a has-NULL flag that the server recomputes, the element type, the length, the first index.
ArrayParameter::ArrayParameter(const Wire& wire) : wire_(&wire) {
  for (const std::uint32_t word : {1U, 0U, wire.oid, 0U, 1U}) bytes_.append_big_endian(word);
}

std::string ArrayParameter::placeholder(std::size_t number) const {
  return fmt::format("${}::{}[]", number, wire_->name);
}

std::string_view ArrayParameter::finish() {
  const std::uint32_t count = boost::endian::native_to_big(count_);
  std::memcpy(bytes_.data() + kArrayLengthOffset, &count, sizeof count);
  return bytes_.view();
}

}  // namespace upsert::postgres
