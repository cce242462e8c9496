#include "formats/reading/header_search.h"

#include <algorithm>
#include <array>
#include <compare>
#include <exception>
#include <map>
#include <utility>

#include "core/base/problem.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

/// How many rows with values are searched for the header.
constexpr std::size_t kRowsSearched = 50;

std::vector<std::string> names_in(const Record& row) {
  std::vector<std::string> names;
  for (const Cell& cell : row.cells) names.emplace_back(cell.kind == Cell::Kind::Bare ? trim(cell.text) : cell.text);
  return names;
}

/// Whether `cell` has a quote after some other delimiter, as it does when a row is split at the wrong one.
bool hides_quoted_cell(const Cell& cell) {
  const std::size_t quote = cell.kind == Cell::Kind::Bare ? cell.text.find('"', 1) : std::string_view::npos;
  return quote != std::string_view::npos && kUsualDelimiters.find(cell.text[quote - 1]) != std::string_view::npos;
}

/// Whether `row` is the line of dashes that database shells print under a header. A lone `-` or `--` often stands for a
/// missing value, so the dashes must be longer than that, or as long as the names above them.
bool underlines(const Record& row, const std::vector<std::string>& names) {
  bool has_long_run = false;
  bool has_pair = false;
  bool matches_names = true;
  for (std::size_t place = 0; place < row.cells.size(); ++place) {
    const std::string_view text = trim(row.cells[place].text);
    const std::string_view name = place < names.size() ? names[place] : std::string_view();
    if (text.empty() && name.empty()) continue;
    if (row.cells[place].kind != Cell::Kind::Bare || !is_dashes(text)) return false;
    has_long_run = has_long_run || text.find("---") != std::string_view::npos;
    has_pair = has_pair || text == "--";
    matches_names = matches_names && text.size() == count_characters(name);
  }
  return has_long_run || (has_pair && matches_names);
}

/// Only delimited text has one.
std::uint64_t find_underline(RowReader& rows, const Header& header) {
  const Record* row = rows.omits_empty_cells() ? nullptr : rows.next();
  while (row != nullptr && row->line <= header.line) row = rows.next();
  return row != nullptr && underlines(*row, header.names) ? row->line : 0;
}

/// Weighs the top rows of each grid, and keeps the best.
class HeaderSearch {
 public:
  HeaderSearch(const Layout& layout, const HeaderTest& is_header) : layout_(layout), is_header_(is_header) {}

  void search(std::size_t grid, RowReader& rows) {
    for (std::size_t searched = 0; searched < kRowsSearched;) {
      const Record* row = rows.next();
      if (row == nullptr || (passed() && row->line > best_.line && grid != best_.grid)) return;
      if (row->line <= layout_.skip_rows.value_or(0) || std::ranges::none_of(row->cells, has_value)) continue;
      ++searched;
      if (!weigh(grid, *row)) continue;
      is_certain_ = searched == 1 && rank_.score > 1 && rank_.is_sound;
      return;
    }
  }

  bool found() const { return best_.line != 0; }
  /// The first row has several names, and all are columns. No other grid could do better.
  bool is_certain() const { return is_certain_; }
  bool passed() const { return rank_.score > 0; }
  const std::optional<Problem>& defect() const { return defect_; }
  Header take() { return std::move(best_); }

 private:
  /// Greater is better.
  struct Rank {
    std::size_t score = 0;    ///< As the header test gives it.
    std::int64_t height = 0;  ///< For a row that passes: greater the nearer it is to the top of the file.
    bool fits_given_columns = false;
    bool is_sound = false;
    std::ptrdiff_t names = 0;

    auto operator<=>(const Rank&) const = default;
  };

  /// Returns whether the search can stop, because `row` is the first of a file with no header or names only columns.
  bool weigh(std::size_t grid, const Record& row) {
    std::vector<std::string> names = names_in(row);
    const bool takes_first_row = !layout_.columns.empty() || !is_header_;
    const std::size_t score = takes_first_row ? 1 : is_header_(names);
    const bool passes = score > 0;
    const auto is_name = [&](const std::string& text) { return !text.empty() && (passes || !is_digit(text.front())); };
    const Rank rank{.score = score,
                    .height = passes ? -static_cast<std::int64_t>(row.line) : 0,
                    .fits_given_columns = names.size() == layout_.columns.size(),
                    .is_sound = row.defect == nullptr && std::ranges::none_of(row.cells, hides_quoted_cell),
                    .names = std::ranges::count_if(names, is_name)};
    if (!found() || rank > rank_) {
      rank_ = rank;
      best_ = {.grid = grid, .line = row.line, .names = std::move(names)};
      defect_ = row.defect ? std::optional(*row.defect) : std::nullopt;
    }
    return takes_first_row || (passes && std::cmp_greater_equal(score, rank.names));
  }

  const Layout& layout_;
  const HeaderTest& is_header_;
  Header best_;
  Rank rank_;
  std::optional<Problem> defect_;
  bool is_certain_ = false;
};

Header search_for_header(const File& file, std::span<const Grid> grids, const Layout& layout,
                         const HeaderTest& is_header) {
  HeaderSearch search(layout, is_header);
  std::exception_ptr first_failure;
  for (std::size_t grid = 0; grid < grids.size() && !search.is_certain(); ++grid) {
    try {
      search.search(grid, *grids[grid]());
    } catch (const Failure& failure) {
      // With the wrong delimiter, a valid file may seem to leave a quote open.
      if (failure.kind() != ErrorKind::BadFile) throw;
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure && !search.passed()) std::rethrow_exception(first_failure);
  if (!search.found()) {
    if (layout.skip_rows.value_or(0) > 0)
      refuse(file, 0, "empty-file"_code, "the file has no rows past those that `skip-rows` skips"_msg);
    refuse_empty_file(file);
  }

  Header header = search.take();
  if (!layout.columns.empty()) {
    header.names = layout.columns;
    --header.line;
  } else if (const std::optional<Problem>& defect = search.defect()) {
    refuse(file, header.line, defect->code, defect->message, defect->hint);
  }
  if (header.names.size() > kMaxColumns) refuse_many_columns(file, header.line);
  return header;
}

struct RowShape {
  std::uint64_t line = 0;
  std::size_t cells = 0;
  std::size_t filled = 0;
  std::size_t extent = 0;  ///< Up to the last cell that has a value.
};

/// Ends early at a row that cannot be read, which may only mean that this is the wrong grid.
std::vector<RowShape> top_rows(const Grid& grid, std::uint64_t skipped) {
  std::vector<RowShape> shapes;
  try {
    const std::unique_ptr<RowReader> rows = grid();
    for (const Record* row = nullptr; shapes.size() < kRowsSearched && (row = rows->next()) != nullptr;) {
      RowShape shape{.line = row->line, .cells = row->defect ? 1 : row->cells.size()};
      for (std::size_t place = 0; place < row->cells.size(); ++place) {
        if (!has_value(row->cells[place])) continue;
        ++shape.filled;
        shape.extent = place + 1;
      }
      if (row->line > skipped && shape.filled > 0) shapes.push_back(shape);
    }
  } catch (const Failure& failure) {
    if (failure.kind() != ErrorKind::BadFile) throw;
  }
  return shapes;
}

/// How many rows have the most common `measure` above 1, and that measure. The greater measure wins a tie.
std::pair<std::size_t, std::size_t> most_common(const std::vector<RowShape>& shapes, std::size_t RowShape::* measure) {
  std::map<std::size_t, std::size_t> counts;
  std::pair<std::size_t, std::size_t> most;
  for (const RowShape& shape : shapes) {
    if (shape.*measure > 1) most = std::max(most, {++counts[shape.*measure], shape.*measure});
  }
  return most;
}

/// The most rows in succession that have this many `cells`.
std::size_t longest_run(const std::vector<RowShape>& shapes, std::size_t cells) {
  std::size_t longest = 0;
  for (std::size_t run = 0; const RowShape& shape : shapes) {
    run = shape.cells == cells ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return longest;
}

/// Where most rows are one cell, a few delimiters are more likely part of the text.
bool is_one_column(const std::vector<RowShape>& shapes) {
  const auto lone = std::ranges::count(shapes, 1U, &RowShape::cells);
  return !shapes.empty() && shapes.back().cells == 1 && 2 * lone > std::ssize(shapes);
}

/// For `inspect`, which knows nothing of the columns. Takes the grid that splits the most of the top rows alike, and in
/// it the first row that is as wide as those rows and mostly filled. Rows up to the line `skipped` do not count. Gives
/// nothing if no grid finds two columns. The header has no names yet.
std::optional<Header> guess_header(std::span<const Grid> grids, std::uint64_t skipped) {
  std::optional<Header> header;
  std::array<std::size_t, 3> best{};
  for (std::size_t grid = 0; grid < grids.size(); ++grid) {
    const std::vector<RowShape> shapes = top_rows(grids[grid], skipped);
    const auto [rows, cells] = most_common(shapes, &RowShape::cells);
    const std::array regularity{rows, longest_run(shapes, cells), cells};
    if (regularity <= best || is_one_column(shapes)) continue;
    const std::size_t usual_extent = most_common(shapes, &RowShape::extent).second;
    const auto first = std::ranges::find_if(shapes, [&](const RowShape& shape) {
      return shape.extent >= usual_extent && 2 * shape.filled >= shape.extent;
    });
    if (first == shapes.end()) continue;
    best = regularity;
    header = {.grid = grid, .line = first->line};
  }
  return header;
}

}  // namespace

Header find_header(const File& file, std::span<const Grid> grids, const Layout& layout, const HeaderTest& is_header) {
  const bool guesses = layout.guesses_header && layout.columns.empty();
  const std::optional<Header> guess = guesses ? guess_header(grids, layout.skip_rows.value_or(0)) : std::nullopt;
  if (!guess) return search_for_header(file, grids, layout, is_header);
  Header header = search_for_header(file, grids.subspan(guess->grid, 1), {.skip_rows = guess->line - 1}, nullptr);
  header.grid = guess->grid;
  return header;
}

std::unique_ptr<RecordSource> open_grid(const File& file, std::span<const Grid> grids, const Layout& layout,
                                        const HeaderTest& is_header) {
  Header header = find_header(file, grids, layout, is_header);
  const Grid& grid = grids[header.grid];
  if (layout.columns.empty()) header.underline = find_underline(*grid(), header);
  return read_grid(file, grid, std::move(header), layout, is_header != nullptr);
}

}  // namespace upsert
