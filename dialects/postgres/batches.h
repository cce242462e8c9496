// Sending many rows with one statement, as an array for each column.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/rows/row.h"
#include "core/rows/specs.h"
#include "dialects/postgres/connection.h"
#include "dialects/postgres/wire.h"

namespace upsert::postgres {

/// The SQL that names each table.
using TablesByOid = std::map<std::uint32_t, std::string>;

/// What a statement needs from each row: the values to write, and the values that locate its stored row in table `t`.
struct BatchLayout {
  std::span<const std::size_t> written;  ///< Columns of the spec, taken from the row's cells.
  bool by_address = false;
  std::vector<std::size_t> compared;  ///< Columns of the spec that must equal the stored row's.
  std::string_view Row::* compared_cells = &Row::before;
  bool key_is_whole_row = false;
  bool finds_doubles = false;  ///< A number also locates the doubles that may have been rounded to it.

  /// If set, the rows of each of these partitions are batched apart, and their statements name the partition.
  const TablesByOid* partitions = nullptr;
  bool is_one_batch = false;  ///< However many rows there are.
  bool streams_rows = false;  ///< Deliver results one row at a time, so that no result has to fit in memory.

  /// The layout that locates the stored row of an update or a delete.
  static BatchLayout for_changes(const WriteSpec& spec, std::span<const std::size_t> written);
};

/// The parts from which the caller makes a statement for a batch.
struct BatchSql {
  std::string table;                ///< To be called `t`.
  std::string source;               ///< For a FROM list.
  std::vector<std::string> values;  ///< One for each written column.
  std::string condition;
};

/// Runs `statement` for each batch of up to `batch_rows` of `rows`, and hands each result to `take`.
///
/// `IS NOT DISTINCT FROM` can use neither an index nor a hash, so rows are batched separately according to which of
/// their compared values are NULL. The order of `rows` is therefore kept only if no columns are compared.
void run_in_batches(Connection& connection, const ScanSpec& spec, const BatchLayout& layout, std::uint64_t batch_rows,
                    RowStream& rows, const std::function<std::string(const BatchSql&)>& statement,
                    const std::function<void(const Result&)>& take);

/// Runs `work` under planner settings that find rows by their ctid. By default the planner prices each ctid as a random
/// read from disk, and prefers to go through the whole table. Foreign key checks still use their indexes.
void favour_addresses(Connection& connection, const std::function<void()>& work);

/// A one-dimensional array parameter in binary form.
class ArrayParameter {
 public:
  explicit ArrayParameter(const Wire& wire);

  void add(const Value& value) {
    append_field(bytes_, *wire_, value);
    ++count_;
  }

  /// The SQL that refers to this array as parameter `number`, such as `$1::int8[]`.
  std::string placeholder(std::size_t number) const;
  /// The encoded array, valid until this object changes or is destroyed.
  std::string_view finish();

 private:
  const Wire* wire_;
  Bytes bytes_;
  std::uint32_t count_ = 0;
};

}  // namespace upsert::postgres
