#include "formats/xlsx/workbook_source.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/common/grid.h"

namespace upsert {
namespace {

constexpr std::size_t kTopRowsWithValues = 51;  // As far as a header is searched for, and one record.
constexpr std::size_t kTopRows = 10'000;        // A sheet may store a million empty rows for their formatting.

/// A header's names, ignoring their order and letter case as a load does.
class HeaderNames {
 public:
  void add(std::string_view name) {
    if (!trim(name).empty()) names_.insert(ascii_lower(trim(name)));
  }
  bool operator==(const HeaderNames&) const = default;

 private:
  std::set<std::string> names_;
};

class WorkbookSource final : public RecordSource {
 public:
  WorkbookSource(std::unique_ptr<RecordSource> grid, WorkbookExtras extras)
      : grid_(std::move(grid)), extras_(std::move(extras)) {
    std::ranges::sort(extras_.totals, {}, &CellRange::last_row);
    for (const Field& field : grid_->fields()) header_.add(field.name);
  }

  const Record* next() override {
    while (const Record* record = grid_->next()) {
      const auto totals = std::ranges::equal_range(
          extras_.totals, record->line, {}, [](const CellRange& range) { return std::uint64_t{range.last_row}; });
      if (totals.empty()) return record;
      // Only the table's own cells go, since a longer table may lie beside it.
      copy_without(*record, totals);
      if (std::ranges::any_of(cells_, has_value)) return &record_;
    }
    return nullptr;
  }

  std::vector<OtherSheet> other_sheets() const override {
    std::vector<OtherSheet> sheets;
    for (const SheetGrid& sheet : extras_.other_sheets) {
      try {
        if (std::optional<OtherSheet> other = describe(sheet)) sheets.push_back(std::move(*other));
      } catch (const Failure& failure) {
        // Damage to a sheet that is not being loaded must not stop the load. The sheet may still hold rows.
        if (failure.kind() != ErrorKind::BadFile) throw;
        sheets.push_back({.name = sheet.name});
      }
    }
    return sheets;
  }

  const std::vector<Field>& fields() const override { return grid_->fields(); }
  double progress() const override { return grid_->progress(); }
  std::string sheet() const override { return grid_->sheet(); }
  FoundLayout found_layout() const override { return grid_->found_layout(); }
  bool counts_days_from_1904() const override { return extras_.counts_days_from_1904; }
  bool may_have_blank_rows() const override { return grid_->may_have_blank_rows(); }

 private:
  void copy_without(const Record& record, std::span<const CellRange> ranges) {
    cells_.assign(record.cells.begin(), record.cells.end());
    for (const CellRange& range : ranges) {
      const std::size_t end = std::min<std::size_t>(range.last_column, cells_.size());
      for (std::size_t place = range.first_column - 1; place < end; ++place) cells_[place] = {Cell::Kind::Bare, ""};
    }
    record_ = record;
    record_.cells = cells_;
  }

  /// Gives nothing for a sheet that is empty, or has no rows under the same header.
  std::optional<OtherSheet> describe(const SheetGrid& sheet) const {
    const std::unique_ptr<RowReader> rows = sheet.grid();
    std::size_t with_values = 0;
    bool met_header = false;
    for (std::size_t count = 0; count < kTopRows && with_values < kTopRowsWithValues; ++count) {
      const Record* row = rows->next();
      if (row == nullptr) break;
      if (std::ranges::none_of(row->cells, has_value)) continue;
      ++with_values;
      if (met_header || (!extras_.has_header && row->cells.size() == fields().size())) {
        return OtherSheet{.name = sheet.name, .has_same_header = true};
      }
      met_header = is_same_header(*row);
    }
    if (with_values == 0 || met_header) return std::nullopt;
    return OtherSheet{.name = sheet.name};
  }

  bool is_same_header(const Record& row) const {
    HeaderNames names;
    for (const Cell& cell : row.cells) names.add(cell.text);
    return names == header_;
  }

  std::unique_ptr<RecordSource> grid_;
  WorkbookExtras extras_;
  HeaderNames header_;
  std::vector<Cell> cells_;
  Record record_;
};

}  // namespace

std::unique_ptr<RecordSource> with_workbook_extras(std::unique_ptr<RecordSource> grid, WorkbookExtras extras) {
  return std::make_unique<WorkbookSource>(std::move(grid), std::move(extras));
}

}  // namespace upsert
