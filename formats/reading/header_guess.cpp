#include "formats/reading/header_guess.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/base/problem.h"

namespace upsert {
namespace {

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

}  // namespace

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

}  // namespace upsert
