#include "formats/common/grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

/// Mainframes end lines with NEL (U+0085), so a whole file of theirs would be taken for the header.
bool holds_next_line(std::string_view text) { return text.find("\xC2\x85") != std::string_view::npos; }

class GridSource final : public RecordSource {
 public:
  GridSource(const File& file, const Grid& grid, Header header, const Layout& layout, bool has_key)
      : file_(file),
        rows_(grid()),
        found_{.delimiter = rows_->delimiter(),
               .header_line = layout.columns.empty() ? header.line : 0,
               .is_dump = rows_->is_dump()},
        header_line_(std::max(header.line, header.underline)),
        has_key_(has_key),
        allows_short_rows_(layout.short_rows),
        is_whole_(layout.is_whole) {
    if (std::ranges::any_of(header.names, holds_next_line) && next_with_values(*grid()) == nullptr) {
      refuse(file, header.line, "bad-line-ends"_code, "the file is one line, since NEL (U+0085) does not end a line",
             "convert its line ends to LF first");
    }
    if (!has_key && layout.columns.empty()) possible_title_ = header.line;
    name_fields(std::move(header.names));
    std::uint64_t footer_rows = layout.skip_footer.value_or(0);
    if (footer_rows == 0) return;
    footer_lookahead_ = grid();
    while (footer_rows > 0 && next_with_values(*footer_lookahead_) != nullptr) --footer_rows;
  }

  GridSource(const File& file, std::unique_ptr<RowReader> rows, const LineSyntax& syntax)
      : file_(file),
        rows_(std::move(rows)),
        header_line_(0),
        has_key_(syntax.has_key),
        allows_short_rows_(syntax.allows_short_rows),
        is_whole_(syntax.is_whole),
        possible_title_(syntax.possible_title) {
    name_fields(syntax.names);
  }

  std::shared_ptr<RemainingLines> hand_over() override {
    std::shared_ptr<RemainingLines> rest = footer_lookahead_ ? nullptr : rows_->hand_over();
    if (!rest) return nullptr;
    for (const Field& field : fields_) rest->syntax.names.push_back(field.name);
    rest->syntax.has_key = has_key_;
    rest->syntax.allows_short_rows = allows_short_rows_;
    rest->syntax.is_whole = is_whole_;
    rest->syntax.possible_title = possible_title_;
    return rest;
  }

  const Record* next() override {
    if (footer_lookahead_ && next_with_values(*footer_lookahead_) == nullptr) return nullptr;
    const Record* row = next_with_values(*rows_);
    return row == nullptr || row->cells.size() == fields_.size() ? row : &fitted(*row);
  }

  const std::vector<Field>& fields() const override { return fields_; }
  double progress() const override { return rows_->progress(); }
  std::string sheet() const override { return rows_->sheet(); }
  bool may_be_cut() const override { return (footer_lookahead_ ? footer_lookahead_ : rows_)->may_be_cut(); }
  // A sheet leaves no trace of an empty row.
  bool may_have_blank_rows() const override { return met_blank_row_ || !is_delimited(); }
  FoundLayout found_layout() const override { return found_; }
  bool is_delimited() const override { return !rows_->omits_empty_cells(); }

 private:
  void name_fields(std::vector<std::string> names) {
    for (std::string& name : names) {
      if (!name.empty()) named_width_ = fields_.size() + 1;
      fields_.push_back({.name = std::move(name)});
    }
  }

  const Record* next_with_values(RowReader& rows) {
    // A row of `""` cells holds empty texts. In a load with a key, such a row cannot be a record, so it is a blank row
    // from a writer that quotes every cell.
    const auto counts = [&](const Cell& cell) {
      return has_value(cell) || (!has_key_ && cell.kind == Cell::Kind::Quoted);
    };
    while (const Record* row = rows.next()) {
      if (row->line <= header_line_) continue;
      if (std::ranges::any_of(row->cells, counts) || row->defect) return row;
      met_blank_row_ = true;
    }
    return nullptr;
  }

  /// `row` with one cell for each field.
  const Record& fitted(const Record& row) {
    if (row.cells.size() > kMaxColumns) refuse_many_columns(file_, row.line);
    const std::span<const Cell> within = row.cells.first(std::min(row.cells.size(), fields_.size()));
    const std::span<const Cell> beyond = row.cells.subspan(within.size());
    cells_.assign(within.begin(), within.end());
    cells_.resize(fields_.size(), {Cell::Kind::Bare, ""});

    record_ = {.line = row.line, .cells = cells_, .defect = row.defect, .cut_cell = row.cut_cell};
    if (row.defect) return record_;
    if (const auto stray = std::ranges::find_if(beyond, has_value); stray != beyond.end()) {
      record_.defect = long_row_defect(stray->text);
    } else if (within.size() < named_width_ && !rows_->omits_empty_cells()) {
      record_.defect = short_row_defect(within.size());
    }
    return record_;
  }

  const Problem* long_row_defect(std::string_view stray) {
    defect_ = {"long-row"_code,
               fmt::format("{} is past the header's {}", in_quotes(stray), counted(fields_.size(), "column"))};
    if (possible_title_ > 0) {
      defect_.hint = offer({"skip-rows", std::to_string(possible_title_)},
                           "if line {1} is a title and not the header, give {0}", possible_title_);
    }
    return &defect_;
  }

  /// Why the current row, which has only `count` cells, is a bad one. Null if it is allowed.
  const Problem* short_row_defect(std::size_t count) {
    const bool may_be_cut = rows_->may_be_cut() && !is_whole_;
    if (allows_short_rows_ && !may_be_cut) return nullptr;
    const std::string widths =
        fmt::format("the row has {} where the header has {}", counted(count, "cell"), named_width_);
    defect_ =
        may_be_cut
            ? Problem{"cut-file"_code, widths + ", and no line end, so the file may be cut"}
            : Problem{"short-row"_code, widths,
                      offer({"short-rows"}, "if such rows are records that leave out their empty last cells, give {}")};
    return &defect_;
  }

  const File& file_;
  std::unique_ptr<RowReader> rows_;
  /// Runs ahead of `rows_` by the footer's length, so that a footer of any size costs no memory.
  std::unique_ptr<RowReader> footer_lookahead_;
  FoundLayout found_;
  std::uint64_t header_line_;
  bool has_key_;
  bool allows_short_rows_;
  bool is_whole_;
  bool met_blank_row_ = false;
  std::uint64_t possible_title_ = 0;  ///< The header's line in a load with no key, where a title may be taken for it.
  std::vector<Field> fields_;
  std::size_t named_width_ = 0;  ///< Up to the last column that has a name.
  std::vector<Cell> cells_;
  Problem defect_;
  Record record_;
};

}  // namespace

std::unique_ptr<RecordSource> resume_grid(const File& file, std::unique_ptr<RowReader> rows, const LineSyntax& syntax) {
  return std::make_unique<GridSource>(file, std::move(rows), syntax);
}

std::unique_ptr<RecordSource> read_grid(const File& file, const Grid& grid, Header header, const Layout& layout,
                                        bool has_key) {
  return std::make_unique<GridSource>(file, grid, std::move(header), layout, has_key);
}

}  // namespace upsert
