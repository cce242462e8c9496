#include "dialects/common/sql.h"

namespace upsert {
namespace {

class SameShapeRows final : public RowStream {
 public:
  SameShapeRows(RowStream& rows, const ScanSpec& spec, const Presences& presence)
      : rows_(&rows),
        presence_(&presence),
        varying_(sometimes_defaulted_columns(spec, presence)),
        ahead_(rows.next()) {}

  /// Starts the next group of rows and returns its columns, or nothing at the end.
  std::optional<std::vector<std::size_t>> next_group() {
    if (ahead_ == nullptr) return std::nullopt;
    shape_ = shape_of(*ahead_);
    fresh_ = true;
    std::vector<std::size_t> columns;
    for (std::size_t i = 0, next_varying = 0; i < presence_->size(); ++i) {
      const bool varies = next_varying < varying_.size() && varying_[next_varying] == i;
      if (varies ? shape_[next_varying++] == 'v' : (*presence_)[i] != Presence::Never) columns.push_back(i);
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
  const Presences* presence_;
  std::vector<std::size_t> varying_;
  const Row* ahead_;
  bool fresh_ = false;  ///< `ahead_` has not been handed out yet.
  std::string shape_;
  std::string scratch_;
  std::vector<Value> values_;
};

}  // namespace

std::uint64_t insert_by_shape(const ScanSpec& spec, const Presences& presence, RowStream& rows,
                              const std::function<std::uint64_t(std::span<const std::size_t>, RowStream&)>& insert) {
  std::uint64_t written = 0;
  SameShapeRows groups(rows, spec, presence);
  while (const auto columns = groups.next_group()) written += insert(*columns, groups);
  return written;
}

}  // namespace upsert
