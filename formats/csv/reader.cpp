#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/common/header_search.h"
#include "formats/csv/csv.h"
#include "formats/csv/scanner.h"

namespace upsert {
namespace {

bool can_shape_text(char byte) { return static_cast<unsigned char>(byte) < 0x80 && byte != '\n' && byte != '\r'; }

char syntax_byte(std::string_view flag, std::string_view value) {
  if (value == "\\t" || equal_ignoring_ascii_case(value, "tab")) return '\t';
  if (value.size() == 1 && can_shape_text(value.front())) return value.front();
  throw Failure(ErrorKind::Setup, fmt::format("{} takes one ASCII character, not {}", flag, in_quotes(value)));
}

/// The syntax that `layout` asks for, except for the delimiter.
CsvSyntax quoting_of(const Layout& layout) {
  if (layout.quote.empty()) return {.quote = std::nullopt};
  CsvSyntax syntax{.quote = syntax_byte("`quote`"_msg, layout.quote)};
  if (!layout.escape.empty() && layout.escape != layout.quote)
    syntax.escape = syntax_byte("`escape`"_msg, layout.escape);
  return syntax;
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

std::unique_ptr<RecordSource> read_delimited(const ReaderInput& input, char preferred) {
  std::string delimiters(kUsualDelimiters);
  std::swap(delimiters.front(), delimiters[delimiters.find(preferred)]);
  CsvSyntax syntax = quoting_of(input.layout);
  Layout layout = input.layout;
  if (const std::optional<char> announced = announced_delimiter(input.text())) {
    delimiters = {*announced};
    layout.skip_rows = std::max<std::uint64_t>(layout.skip_rows.value_or(0), 1);
  }
  if (layout.delimiter) delimiters = {syntax_byte("`delimiter`"_msg, *layout.delimiter)};

  std::vector<Reading> readings;
  for (const char delimiter : delimiters) {
    if (delimiter == syntax.quote || delimiter == syntax.escape) continue;
    syntax.delimiter = delimiter;
    readings.emplace_back(
        [&input, syntax] { return std::make_unique<CsvScanner>(input.text(), syntax, input.is_compressed); });
  }
  if (readings.empty()) throw Failure(ErrorKind::Setup, "the delimiter must differ from `quote` and `escape`"_msg);
  return open_grid(input.file, readings, layout, input.is_header);
}

}  // namespace

std::unique_ptr<RecordSource> read_csv(const ReaderInput& input) { return read_delimited(input, ','); }
std::unique_ptr<RecordSource> read_tsv(const ReaderInput& input) { return read_delimited(input, '\t'); }

}  // namespace upsert
