#include "formats/csv/scanner.h"

#include <algorithm>
#include <utility>

#include "formats/common/grid.h"
#include "formats/csv/quote_problems.h"
#include "formats/stream/file_limits.h"
#include "formats/stream/line_cutter.h"

namespace upsert {
namespace {

/// Room for more is made when a row needs it, which matters if there are thousands of small files.
constexpr std::size_t kUsualCells = 32;

bool is_only_spaces(std::string_view text) { return text.find_first_not_of(" \t") == std::string_view::npos; }

std::string bytes_that_shape(const CsvSyntax& syntax) {
  std::string bytes{syntax.delimiter, '\n', '\r'};
  if (syntax.quote) bytes += *syntax.quote;
  if (syntax.escape) bytes += *syntax.escape;
  return bytes;
}

}  // namespace

CsvScanner::CsvScanner(TextWindow window, CsvSyntax syntax, bool is_compressed, std::uint64_t first_line)
    : window_(std::move(window)),
      syntax_(syntax),
      is_compressed_(is_compressed),
      finder_(bytes_that_shape(syntax)),
      line_(first_line),
      cells_(kUsualCells) {
  finder_.mark(window_.text());
}

const Record* CsvScanner::next() {
  while (position_ < window_.text().size() || !window_.is_last()) {
    if (scan_row()) return &row_;
    window_.slide(std::exchange(position_, 0), line_);
    finder_.mark(window_.text());
  }
  return nullptr;
}

std::shared_ptr<RemainingLines> CsvScanner::hand_over() {
  const LineSyntax syntax{.delimiter = syntax_.delimiter,
                          .quote = syntax_.quote,
                          .escape = syntax_.escape,
                          .is_compressed = is_compressed_};
  return std::make_shared<RemainingLines>(
      RemainingLines{syntax, std::make_unique<LineCutter>(window_.take_rest(position_), line_, syntax_.quote)});
}

/// Returns false if the window ends before the end of the row is certain.
bool CsvScanner::scan_row() {
  const std::string_view text = window_.text();
  const char delimiter = syntax_.delimiter;
  Cell* cells = cells_.data();
  row_.defect = {};
  quoted_line_ends_ = 0;
  unescaped_.clear();

  std::size_t count = 0;
  std::size_t end = 0;
  ByteFinder::Cursor marks = finder_.from(position_);
  for (std::size_t start = position_;; start = end + 1) {
    end = marks.next();
    Cell& cell = cells[count];  // Built in place: copying one that was just written would stall the processor.
    cell = {Cell::Kind::Bare, {text.data() + start, end - start}};
    if (end < text.size() && !ends_cell(text[end])) {
      end = scan_cell_with_marks(start, end, cell);
      if (end < text.size()) marks = finder_.from(end + 1);
    }
    if (count < kUsualCells - 1) {
      ++count;
    } else if (count < kMaxColumns || (count == kMaxColumns && has_value(cell))) {
      cells_.resize(std::max(cells_.size(), ++count + 1));
      cells = cells_.data();
    }
    if (end == text.size() || text[end] != delimiter) break;
  }

  const std::string_view rest = text.substr(end);
  if (!window_.is_last() && (rest.empty() || rest == "\r")) return false;
  lacks_line_end_ = rest.empty();
  if (lacks_line_end_ && !is_compressed_ && cells[count - 1].kind == Cell::Kind::Bare) row_.cut_cell = count - 1;
  position_ = rest.empty() ? end : end + (rest.starts_with("\r\n") ? 2 : 1);
  row_.line = line_;
  row_.cells = {cells, count};
  line_ += quoted_line_ends_ + 1;
  return true;
}

/// Scans a cell that has a quote or an escape at `mark`, and returns where it ends.
std::size_t CsvScanner::scan_cell_with_marks(std::size_t start, std::size_t mark, Cell& cell) {
  const std::string_view text = window_.text();
  if (text[mark] != syntax_.quote || !is_only_spaces(cell.text)) {
    const std::size_t end = find_cell_end(mark);
    cell.text = text.substr(start, end - start);
    return end;
  }
  const std::size_t after = scan_quoted(mark, cell);
  if (after == text.size() || ends_cell(text[after])) return after;
  const std::size_t end = find_cell_end(after);
  if (!is_only_spaces(text.substr(after, end - after))) row_.defect = text_after_quote_defect();
  return end;
}

/// Returns the place after the closing quote, or the end of the window.
std::size_t CsvScanner::scan_quoted(std::size_t opening, Cell& cell) {
  const std::string_view text = window_.text();
  const std::uint64_t opening_line = line_ + quoted_line_ends_;
  bool has_escapes = false;
  ByteFinder::Cursor marks = finder_.from(opening + 1);
  for (std::size_t mark = marks.next(); mark < text.size(); mark = marks.next()) {
    if (text[mark] == syntax_.delimiter) continue;
    if (is_escape_pair(text, mark)) {
      has_escapes = true;
      marks.next();
    } else if (text[mark] == syntax_.quote) {
      const std::string_view quoted = text.substr(opening + 1, mark - opening - 1);
      cell = {Cell::Kind::Quoted, has_escapes ? unescaped(quoted) : quoted};
      return mark + 1;
    } else if (text[mark] == '\r' || (text[mark] == '\n' && text[mark - 1] != '\r')) {
      ++quoted_line_ends_;
    }
  }
  check_open_quote(window_, {.row_start = position_, .place = opening, .line = opening_line});
  return text.size();
}

std::size_t CsvScanner::find_cell_end(std::size_t from) const {
  const std::string_view text = window_.text();
  for (ByteFinder::Cursor marks = finder_.from(from);;) {
    const std::size_t mark = marks.next();
    if (mark == text.size() || ends_cell(text[mark])) return mark;
  }
}

inline bool CsvScanner::is_escape_pair(std::string_view text, std::size_t place) const {
  if (place + 1 == text.size()) return false;
  const char first = text[place];
  const char second = text[place + 1];
  if (first == syntax_.escape) return second == syntax_.escape || second == syntax_.quote;
  return first == syntax_.quote && second == first;
}

std::string_view CsvScanner::unescaped(std::string_view quoted) {
  // The row's first escaped cell reserves room for all the others, so that the buffer never moves under them.
  char* const start = unescaped_.room(unescaped_.empty() ? window_.text().size() : 0);
  char* next = start;
  for (std::size_t place = 0; place < quoted.size(); ++place) {
    if (is_escape_pair(quoted, place)) ++place;
    *next++ = quoted[place];
  }
  unescaped_.advance_to(next);
  return {start, next};
}

}  // namespace upsert
