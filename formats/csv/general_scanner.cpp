#include "formats/csv/general_scanner.h"

#include <algorithm>
#include <utility>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/common/grid.h"
#include "formats/csv/escapes.h"
#include "formats/csv/quote_problems.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

const Problem ambiguous_escape{
    "ambiguous-escape"_code,
    "an escape such as \\012 is one byte to PostgreSQL, but NUL and two digits to MySQL",
    {offer({"format", "postgres"}, "give {}"),
     offer({"format", "mysql"}, "or {}, and with either the `delimiter` unless it is a tab"_msg)}};
const Problem cut_escape{"cut-file"_code, "the last line ends inside an escape, so the file may be cut"};
const Problem escaped_stray_bytes{"not-utf8"_code, "the escapes in a cell stand for bytes that are not UTF-8"};

}  // namespace

GeneralScanner::GeneralScanner(TextWindow window, GeneralSyntax syntax, bool is_compressed)
    : window_(std::move(window)), syntax_(std::move(syntax)), is_compressed_(is_compressed) {}

const Record* GeneralScanner::next() {
  while (!has_ended_ && (row_start_ < window_.text().size() || !window_.is_last())) {
    if (scan_row()) return has_ended_ ? nullptr : &row_;
    window_.slide(std::exchange(row_start_, 0), line_);
  }
  return nullptr;
}

/// Returns false if the window ends before the end of the row is certain.
bool GeneralScanner::scan_row() {
  row_ = {.line = line_};
  scan_cells();
  if (!window_.is_last() && (rest().empty() || rest() == "\r")) return false;

  const std::string_view written = window_.text().substr(row_start_, place_ - row_start_);
  if (syntax_.is_dump && written == "\\.") {
    end_dump();
    return true;
  }
  lacks_line_end_ = rest().empty();
  if (lacks_line_end_ && !is_compressed_ && !last_cell_is_closed_) row_.cut_cell = cells_.size() - 1;
  if (!lacks_line_end_) place_ += rest().starts_with("\r\n") ? 2U : 1U;
  row_start_ = place_;
  row_.cells = cells_;
  line_ += count_line_ends(written) + 1;
  return true;
}

void GeneralScanner::scan_cells() {
  place_ = row_start_;
  cells_.clear();
  decoded_.clear();
  skip_joined_spaces();
  for (bool has_more = true; has_more; has_more = take_delimiter()) {
    const Cell cell = scan_cell();
    if (cells_.size() < kMaxColumns || (cells_.size() == kMaxColumns && has_value(cell))) cells_.push_back(cell);
  }
}

Cell GeneralScanner::scan_cell() {
  last_cell_is_closed_ = false;
  if (!syntax_.quote && syntax_.escape) return scan_escaped();
  const std::size_t start = place_;
  while (!at_cell_end() && (rest().front() == ' ' || rest().front() == '\t')) ++place_;
  if (!at_cell_end() && rest().front() == syntax_.quote) return scan_quoted();
  place_ = start;
  return {Cell::Kind::Bare, scan_to_cell_end()};
}

/// Scans from an opening quote to the end of its cell.
Cell GeneralScanner::scan_quoted() {
  const std::string_view text = window_.text();
  const std::size_t opening = place_++;
  const char* const start = start_decoding();
  for (; place_ < text.size(); ++place_) {
    const char byte = text[place_];
    const bool is_special = byte == syntax_.quote || byte == syntax_.escape;
    if (is_special && place_ + 1 < text.size() && (text[place_ + 1] == byte || text[place_ + 1] == syntax_.quote)) {
      ++place_;
    } else if (byte == syntax_.quote) {
      break;
    }
    decoded_.push_back(text[place_]);
  }
  if (place_ == text.size()) {
    const std::uint64_t line = line_ + count_line_ends(text.substr(row_start_, opening - row_start_));
    check_open_quote(window_, {.row_start = row_start_, .place = opening, .line = line});
    return {};
  }
  ++place_;
  last_cell_is_closed_ = true;
  if (scan_to_cell_end().find_first_not_of(" \t") != std::string_view::npos) row_.defect = text_after_quote_defect();
  return {Cell::Kind::Quoted, {start, decoded_.data() + decoded_.size()}};
}

/// Scans a cell in which the escape hides whatever follows it, even a delimiter or a line end.
Cell GeneralScanner::scan_escaped() {
  const std::size_t start = place_;
  bool has_escapes = false;
  while (!at_cell_end()) {
    if (window_.text()[place_++] != syntax_.escape) continue;
    has_escapes = true;
    if (rest().empty()) row_.defect = &cut_escape;
    place_ += rest().starts_with("\r\n") ? 2 : std::min<std::size_t>(rest().size(), 1);
  }
  const std::string_view written = window_.text().substr(start, place_ - start);
  if (!has_escapes) return {syntax_.is_dump ? Cell::Kind::Quoted : Cell::Kind::Bare, written};
  // A Null keeps its text, so that a row of NULLs is not taken for a blank one.
  if (written.substr(1) == "N") return {syntax_.is_dump ? Cell::Kind::Null : Cell::Kind::Bare, kDumpNull};

  const char* const first = start_decoding();
  if (!append_unescaped(decoded_, written, *syntax_.escape, syntax_.dialect)) row_.defect = &ambiguous_escape;
  const std::string_view text(first, decoded_.data() + decoded_.size());
  if (is_utf8(text)) return {Cell::Kind::Quoted, text};
  row_.defect = &escaped_stray_bytes;
  return {Cell::Kind::Quoted, written};
}

std::string_view GeneralScanner::scan_to_cell_end() {
  const std::size_t start = place_;
  while (!at_cell_end()) ++place_;
  return window_.text().substr(start, place_ - start);
}

/// At the end of a cell: moves to the next one, or returns false if the row has no more.
bool GeneralScanner::take_delimiter() {
  if (at_line_end()) return false;
  place_ += syntax_.delimiter.size();
  skip_joined_spaces();
  return !(syntax_.joins_spaces && at_line_end());
}

void GeneralScanner::skip_joined_spaces() {
  while (syntax_.joins_spaces && rest().starts_with(' ')) ++place_;
}

void GeneralScanner::end_dump() {
  has_ended_ = true;
  // A checksum is verified only once all the text has been read.
  while (is_compressed_ && !window_.is_last()) {
    const std::string_view text = window_.text();
    line_ += count_line_ends(text.substr(std::exchange(row_start_, 0)));
    window_.slide(text.size(), line_);
  }
}

/// Where the next decoded cell will start. A row's first one reserves room for them all, so the buffer never moves.
char* GeneralScanner::start_decoding() { return decoded_.room(decoded_.empty() ? window_.text().size() : 0); }

bool GeneralScanner::at_line_end() const {
  const std::string_view text = rest();
  if (text.empty() || text.front() == '\n') return true;
  // MySQL leaves a CR in a value unescaped, so in a dump only CRLF is a line end.
  return text.front() == '\r' && (!syntax_.is_dump || text.starts_with("\r\n"));
}

}  // namespace upsert
