// Rows are sorted by partition on their way in, so that one file is open at a time however many there are.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/rows/sorter.h"
#include "dialects/registry.h"
#include "formats/common/output.h"
#include "formats/registry.h"
#include "loader/export/destination.h"
#include "loader/export/remote_folder.h"
#include "loader/export/staging_folder.h"
#include "loader/planning/column_names.h"
#include "sources/hive.h"
#include "sources/output_file.h"

namespace upsert {
namespace {

/// `format` may go on to name a compression, as `csv.gz` does.
std::string partition_file_name(const std::string& format) {
  const FileType type = find_file_type(format, format.substr(0, format.find('.')));
  std::string ending(type.format->name);
  if (type.compression != nullptr) ending += fmt::format(".{}", type.compression->ending);
  if (ending != ascii_lower(format)) throw setup_error("unknown-format"_code, "unknown format " + in_quotes(format));
  return "part-0." + ending;
}

void append_partition_name(Bytes& out, const Column& column, const Value& value) {
  const std::string text = to_text(as_typed(column.type, value));
  append_folder_name(out, column.name, value.is_null() ? std::nullopt : std::optional<std::string_view>(text));
}

/// A row's sort key is its partition's name, a NUL, and its number, which keeps the table's order in each partition.
std::string_view partition_of(const Row& row) { return row.key.substr(0, row.key.find('\0')); }

class PartitionedFolder final : public Destination {
 public:
  PartitionedFolder(const ExportOptions& options, const ScanSpec& spec, Transaction& transaction)
      : transaction_(&transaction),
        spec_(&spec),
        remote_(is_remote(options.to) ? std::make_unique<RemoteFolder>(options.to) : nullptr),
        root_(remote_ ? remote_->local_copy() : std::filesystem::path(options.to)),
        column_(ColumnNames(spec.table).require(options.partition_by.value(), "`partition-by`"_msg)),
        file_name_(partition_file_name(options.format.value())),
        fields_(exported_fields(spec)),
        staging_(root_),
        sorter_(transaction.pool().spool(), transaction.pool().budget().sorter) {
    // The partition column's value is in the folder's name, so the files omit it.
    fields_.erase(fields_.begin() + static_cast<std::ptrdiff_t>(column_));
  }

  void write(std::span<const Value> row) override {
    key_.clear();
    append_partition_name(key_, spec_->columns[column_], row[column_]);
    key_.push_back('\0');
    key_.append_big_endian(rows_taken_++);
    encode_cells(cells_, row.first(column_));
    for (const Value& value : row.subspan(column_ + 1)) append_cell(cells_, value);
    sorter_.add({.key = key_.view(), .cells = cells_.view()});
  }

  void publish(ExportReport& report, Notices& notices) override {
    MergeReader sorted(transaction_->pool().spool(), sorter_.finish());
    const Row* row = sorted.next();
    if (row == nullptr) empty_the_scoped_partition(sorted);
    while (row != nullptr) row = stage(std::string(partition_of(*row)), row, sorted);
    throw_if_cancelled();
    staging_.publish(file_name_);
    if (remote_) remote_->publish(file_name_);
    report.partitions = partitions_;
    caveats_.append_notices(notices);
  }

 private:
  /// If the scope names a partition that now has no rows, exports an empty file, so that the old rows do not stay.
  void empty_the_scoped_partition(RowStream& no_rows) {
    if (!spec_->is_fixed(column_)) return;
    Bytes name;
    append_partition_name(name, spec_->columns[column_], decode_cell(spec_->predicate_on(column_)->equals));
    std::error_code absent;
    const std::string partition(name.view());
    if (remote_ ? remote_->has(partition) : std::filesystem::exists(root_ / partition, absent)) {
      stage(partition, nullptr, no_rows);
    }
  }

  /// Writes `row` and the following rows of `partition`. Returns the next partition's first row, or null at the end.
  const Row* stage(const std::string& partition, const Row* row, RowStream& rest) {
    check_replaceable(root_ / partition);
    OutputFile output(staging_.path_for(partition), OutputFile::kByUmask);
    const std::unique_ptr<RecordSink> sink = open_sink(output.file(), file_name_, std::nullopt, fields_);
    std::vector<Value> values;
    for (; row != nullptr && partition_of(*row) == partition; row = rest.next()) {
      decode_cells(row->cells, values);
      sink->write(values);
      if (++rows_staged_ % kRowsBetweenChecks == 0) check_in();
    }
    sink->finish();
    caveats_ += sink->caveats();
    output.replace();
    ++partitions_;
    check_in();
    return row;
  }

  void check_replaceable(const std::filesystem::path& folder) const {
    namespace fs = std::filesystem;
    std::error_code absent;
    if (!fs::exists(folder, absent)) return;
    if (!fs::is_directory(folder)) {
      throw setup_error("cannot-write"_code, fmt::format("cannot replace \"{}\": it is not a folder", folder.string()));
    }
    const std::string database = describe_database(transaction_->options().database).path;
    for (fs::path above = fs::canonical(database, absent); above.has_relative_path(); above = above.parent_path()) {
      refuse_to_overwrite(folder, above, "the database");
    }
  }

  void check_in() const {
    throw_if_cancelled();
    const double share = static_cast<double>(rows_staged_) / static_cast<double>(std::max(rows_taken_, 1UL));
    transaction_->observer().progress(spec_->table.name, "writing partitions", rows_staged_, share);
  }

  static constexpr std::uint64_t kRowsBetweenChecks = 16'384;

  Transaction* transaction_;
  const ScanSpec* spec_;
  std::unique_ptr<RemoteFolder> remote_;  ///< If set, `root_` is its local copy.
  std::filesystem::path root_;
  std::size_t column_;
  std::string file_name_;
  std::vector<Field> fields_;
  StagingFolder staging_;
  Sorter sorter_;
  SinkCaveats caveats_;
  Bytes key_;
  Bytes cells_;
  std::uint64_t rows_taken_ = 0;
  std::uint64_t rows_staged_ = 0;
  std::uint64_t partitions_ = 0;
};

}  // namespace

std::unique_ptr<Destination> open_partitioned_folder(const ExportOptions& options, const ScanSpec& spec,
                                                     Transaction& transaction) {
  return std::make_unique<PartitionedFolder>(options, spec, transaction);
}

}  // namespace upsert
