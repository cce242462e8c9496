#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/csv/csv.h"
#include "formats/csv/escapes.h"
#include "formats/csv/general_scanner.h"
#include "formats/csv/scanner.h"
#include "formats/reading/header_search.h"

namespace upsert {
namespace {

bool can_shape_text(char byte) { return static_cast<unsigned char>(byte) < 0x80 && byte != '\n' && byte != '\r'; }

char syntax_byte(std::string_view flag, std::string_view value) {
  if (value == "\\t" || equal_ignoring_ascii_case(value, "tab")) return '\t';
  if (value.size() == 1 && can_shape_text(value.front())) return value.front();
  throw setup_error("bad-option"_code, fmt::format("{} takes one ASCII character, not {}", flag, in_quotes(value)));
}

/// The syntax that `layout` asks for, except for the delimiter.
GeneralSyntax quoting_of(const Layout& layout) {
  GeneralSyntax syntax;
  if (!layout.quote.empty()) syntax.quote = syntax_byte("`quote`"_msg, layout.quote);
  if (!layout.escape.empty() && layout.escape != layout.quote)
    syntax.escape = syntax_byte("`escape`"_msg, layout.escape);
  return syntax;
}

/// The text that the option's `value` stands for.
std::string decoded_delimiter(std::string_view value) {
  if (equal_ignoring_ascii_case(value, "tab")) return "\t";
  Bytes decoded;
  append_unescaped(decoded, value, '\\', EscapeDialect::Postgres);
  const std::string_view text = decoded.view();
  if (!text.empty() && is_utf8(text) && text.find_first_of("\r\n") == std::string_view::npos) return std::string(text);
  throw setup_error(
      "bad-option"_code,
      fmt::format("`delimiter` takes one or more characters and no line end, not {}"_msg, in_quotes(value)));
}

/// The delimiter of a first line such as `sep=;`, which Excel reads with or without quotes around it.
std::optional<char> announced_delimiter(TextWindow window) {
  constexpr std::string_view kPrefix = "sep=";
  window.slide(0, 1);
  std::string_view line = window.text().substr(0, window.text().find_first_of("\r\n"));
  if (line.size() > 2 && line.front() == '"' && line.back() == '"') line = line.substr(1, line.size() - 2);
  if (line.size() != kPrefix.size() + 1 || !ascii_lower(line).starts_with(kPrefix)) return std::nullopt;
  return line.back();
}

/// Whether the fast scanner can read `syntax`. It cannot look for NUL, with which its window is padded.
bool is_common(const GeneralSyntax& syntax) {
  return syntax.delimiter.size() == 1 && syntax.delimiter.front() != '\0' && !syntax.joins_spaces &&
         (syntax.quote || !syntax.escape);
}

Grid grid_of(const ReaderInput& input, const GeneralSyntax& syntax) {
  if (!is_common(syntax)) {
    return [&input, syntax] { return std::make_unique<GeneralScanner>(input.text(), syntax, input.is_compressed); };
  }
  const CsvSyntax common{.delimiter = syntax.delimiter.front(), .quote = syntax.quote, .escape = syntax.escape};
  return [&input, common] { return std::make_unique<CsvScanner>(input.text(), common, input.is_compressed); };
}

/// Opens the table with the layout's delimiter, or else with the best of the one-byte `candidates`.
std::unique_ptr<RecordSource> open_delimited(const ReaderInput& input, const Layout& layout, GeneralSyntax syntax,
                                             std::string_view candidates) {
  std::vector<std::string> delimiters;
  for (const char candidate : candidates) delimiters.emplace_back(1, candidate);
  if (layout.delimiter) delimiters = {decoded_delimiter(*layout.delimiter)};
  syntax.joins_spaces = layout.delimiter == " ";

  const auto is_taken = [&](char byte) { return byte == syntax.quote || byte == syntax.escape; };
  std::vector<Grid> grids;
  for (const std::string& delimiter : delimiters) {
    if (std::ranges::any_of(delimiter, is_taken)) continue;
    syntax.delimiter = delimiter;
    grids.push_back(grid_of(input, syntax));
  }
  if (grids.empty()) throw setup_error("bad-option"_code, "the delimiter must differ from `quote` and `escape`"_msg);
  return open_grid(input.file, grids, layout, input.is_header);
}

std::unique_ptr<RecordSource> read_delimited(const ReaderInput& input, char preferred) {
  std::string delimiters(kUsualDelimiters);
  std::swap(delimiters.front(), delimiters[delimiters.find(preferred)]);
  const GeneralSyntax syntax = quoting_of(input.layout);
  Layout layout = input.layout;
  if (const std::optional<char> announced = announced_delimiter(input.text())) {
    delimiters = {*announced};
    layout.skip_rows = std::max<std::uint64_t>(layout.skip_rows.value_or(0), 1);
  }
  return open_delimited(input, layout, syntax, delimiters);
}

}  // namespace

std::unique_ptr<RecordSource> resume_csv(TextWindow text, std::uint64_t line, const LineSyntax& syntax) {
  const File& file = text.file();
  const CsvSyntax common{.delimiter = syntax.delimiter, .quote = syntax.quote, .escape = syntax.escape};
  return resume_grid(file, std::make_unique<CsvScanner>(std::move(text), common, syntax.is_compressed, line), syntax);
}

std::unique_ptr<RecordSource> read_csv(const ReaderInput& input) { return read_delimited(input, ','); }
std::unique_ptr<RecordSource> read_tsv(const ReaderInput& input) { return read_delimited(input, '\t'); }

std::unique_ptr<RecordSource> read_dump(const ReaderInput& input, EscapeDialect dialect) {
  return open_delimited(input, input.layout, {.escape = '\\', .is_dump = true, .dialect = dialect}, "\t");
}

}  // namespace upsert
