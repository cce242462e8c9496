#include "workers/batch_writer.h"

namespace upsert {
namespace {

/// Cuts a stream of inserts into stretches whose rows leave the same columns to their defaults.
class SameShapeRows final : public RowStream {
 public:
  SameShapeRows(RowStream& rows, const Plan& plan)
      : rows_(&rows), plan_(&plan), varying_(plan.sometimes_defaulted_columns()), ahead_(rows.next()) {}

  /// Starts the next stretch and returns its columns, or nothing at the end.
  std::optional<std::vector<std::size_t>> next_stretch() {
    if (ahead_ == nullptr) return std::nullopt;
    shape_ = shape_of(*ahead_);
    fresh_ = true;
    std::vector<std::size_t> columns;
    for (std::size_t i = 0, next_varying = 0; i < plan_->columns.size(); ++i) {
      const bool varies = next_varying < varying_.size() && varying_[next_varying] == i;
      if (varies ? shape_[next_varying++] == 'v' : plan_->columns[i].presence != Presence::Never) columns.push_back(i);
    }
    return columns;
  }

  const Row* next() override {
    if (std::exchange(fresh_, false)) return ahead_;
    if (ahead_ == nullptr || (!varying_.empty() && shape_of(*ahead_) != shape_)) return nullptr;
    ahead_ = rows_->next();
    return ahead_ != nullptr && (varying_.empty() || shape_of(*ahead_) == shape_) ? ahead_ : nullptr;
  }

 private:
  const std::string& shape_of(const Row& row) {
    decode_cells(row.cells, values_);
    scratch_.clear();
    for (const std::size_t column : varying_) scratch_.push_back(values_[column].is_absent() ? '-' : 'v');
    return scratch_;
  }

  RowStream* rows_;
  const Plan* plan_;
  std::vector<std::size_t> varying_;
  const Row* ahead_;
  bool fresh_ = false;  ///< `ahead_` has not been handed out yet.
  std::string shape_;
  std::string scratch_;
  std::vector<Value> values_;
};

}  // namespace

// An update leaves out the columns that no row alters, which spares their indexes and their triggers.
BatchWriter::BatchWriter(Database& database, const Write& request)
    : plan_(&request.plan), table_(database.writer(request.plan)) {
  for (std::size_t i = 0; i < request.updated_columns.size(); ++i) {
    if (request.updated_columns[i] != 0) updated_.push_back(i);
  }
}

std::uint64_t BatchWriter::write(Operation operation, RowStream& rows) {
  switch (operation) {
    case Operation::Delete: return table_->remove(rows);
    case Operation::Update: return table_->update(updated_, rows);
    case Operation::Insert: return insert(rows);
  }
  return 0;
}

std::uint64_t BatchWriter::insert(RowStream& rows) {
  std::uint64_t written = 0;
  SameShapeRows stretches(rows, *plan_);
  while (const auto columns = stretches.next_stretch()) written += table_->insert(*columns, stretches);
  return written;
}

}  // namespace upsert
