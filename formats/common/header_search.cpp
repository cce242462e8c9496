#include "formats/common/header_search.h"

#include <algorithm>
#include <compare>
#include <exception>
#include <utility>

#include "core/base/problem.h"
#include "formats/common/header_guess.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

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

/// Weighs the top rows of each reading, and keeps the best.
class HeaderSearch {
 public:
  HeaderSearch(const Layout& layout, const HeaderTest& is_header) : layout_(layout), is_header_(is_header) {}

  void search(std::size_t reading, RowReader& rows) {
    for (std::size_t searched = 0; searched < kRowsSearched;) {
      const Record* row = rows.next();
      if (row == nullptr || (passed() && row->line > best_.line && reading != best_.reading)) return;
      if (row->line <= layout_.skip_rows.value_or(0) || std::ranges::none_of(row->cells, has_value)) continue;
      ++searched;
      if (!weigh(reading, *row)) continue;
      is_certain_ = searched == 1 && rank_.score > 1 && rank_.is_sound;
      return;
    }
  }

  bool found() const { return best_.line != 0; }
  /// The first row has several names, and all are columns. No other reading could do better.
  bool is_certain() const { return is_certain_; }
  bool passed() const { return rank_.score > 0; }
  const std::string& defect() const { return defect_; }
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
  bool weigh(std::size_t reading, const Record& row) {
    std::vector<std::string> names = names_in(row);
    const bool takes_first_row = !layout_.columns.empty() || !is_header_;
    const std::size_t score = takes_first_row ? 1 : is_header_(names);
    const bool passes = score > 0;
    const auto is_name = [&](const std::string& text) { return !text.empty() && (passes || !is_digit(text.front())); };
    const Rank rank{.score = score,
                    .height = passes ? -static_cast<std::int64_t>(row.line) : 0,
                    .fits_given_columns = names.size() == layout_.columns.size(),
                    .is_sound = row.defect.empty() && std::ranges::none_of(row.cells, hides_quoted_cell),
                    .names = std::ranges::count_if(names, is_name)};
    if (!found() || rank > rank_) {
      rank_ = rank;
      best_ = {.reading = reading, .line = row.line, .names = std::move(names)};
      defect_ = row.defect;
    }
    return takes_first_row || (passes && std::cmp_greater_equal(score, rank.names));
  }

  const Layout& layout_;
  const HeaderTest& is_header_;
  Header best_;
  Rank rank_;
  std::string defect_;
  bool is_certain_ = false;
};

Header search_for_header(const File& file, std::span<const Reading> readings, const Layout& layout,
                         const HeaderTest& is_header) {
  HeaderSearch search(layout, is_header);
  std::exception_ptr first_failure;
  for (std::size_t reading = 0; reading < readings.size() && !search.is_certain(); ++reading) {
    try {
      search.search(reading, *readings[reading]());
    } catch (const Failure& failure) {
      // With the wrong delimiter, a valid file may seem to leave a quote open.
      if (failure.kind() != ErrorKind::BadFile) throw;
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure && !search.passed()) std::rethrow_exception(first_failure);
  if (!search.found()) {
    if (layout.skip_rows.value_or(0) > 0) refuse(file, 0, "the file has no rows past those that `skip-rows` skips"_msg);
    refuse_empty_file(file);
  }

  Header header = search.take();
  if (!layout.columns.empty()) {
    header.names = layout.columns;
    --header.line;
  } else if (!search.defect().empty()) {
    refuse(file, header.line, search.defect());
  }
  if (header.names.size() > kMaxColumns) refuse_many_columns(file, header.line);
  return header;
}

}  // namespace

Header find_header(const File& file, std::span<const Reading> readings, const Layout& layout,
                   const HeaderTest& is_header) {
  const bool guesses = layout.guesses_header && layout.columns.empty();
  const std::optional<Header> guess = guesses ? guess_header(readings, layout.skip_rows.value_or(0)) : std::nullopt;
  if (!guess) return search_for_header(file, readings, layout, is_header);
  Header header = search_for_header(file, readings.subspan(guess->reading, 1), {.skip_rows = guess->line - 1}, nullptr);
  header.reading = guess->reading;
  return header;
}

}  // namespace upsert
