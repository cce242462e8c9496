#include "formats/xlsx/sheet_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/text.h"
#include "formats/common/grid.h"
#include "formats/stream/file_limits.h"
#include "formats/xlsx/cell_range.h"
#include "formats/xlsx/parse_number.h"

namespace upsert {
namespace {

enum class Stored : std::uint8_t { Number, SharedString, Text, Boolean, IsoDate, Error, Unknown };

Stored stored_as(std::string_view type) {
  if (type.empty() || type == "n") return Stored::Number;
  if (type == "s") return Stored::SharedString;
  if (type == "str" || type == "inlineStr") return Stored::Text;
  if (type == "b") return Stored::Boolean;
  if (type == "d") return Stored::IsoDate;
  return type == "e" ? Stored::Error : Stored::Unknown;
}

std::string_view without_xml_spaces(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  if (text.empty() || (text.front() > ' ' && text.back() > ' ')) return text;
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

constexpr const char* kWronglyNested = "its rows and cells are wrongly nested";

class RowHandler final : public XmlHandler {
 public:
  RowHandler(const File& file, const SheetContext& context, SheetPosition& position, SheetRows& rows,
             std::size_t most_text)
      : XmlHandler(file), context_(context), position_(position), rows_(rows), most_text_(most_text) {}

  std::uint64_t current_row() const override { return position_.line; }

 private:
  /// What has been seen of the cell being parsed.
  struct OpenCell {
    Stored stored = Stored::Number;
    NumberFormatKind shown = NumberFormatKind::Number;
    const ZeroPadding* padding = nullptr;
    bool has_formula = false;
    bool has_result = false;
    bool has_inline_text = false;
    bool in_formula = false;
    bool in_result = false;
    TextRuns runs;
  };

  [[gnu::flatten]] void on_start(std::string_view name, XmlAttributes attributes) override {
    if (!position_.is_in_data) {
      position_.is_in_data = name == "sheetData";
    } else if (name == "c") {
      start_cell(attributes);
    } else if (name == "v") {
      cell_.in_result = !cell_.has_inline_text;
      cell_.has_result = true;
    } else if (name == "sheetData") {
      refuse_damage(kWronglyNested);
    } else if (name == "row") {
      start_row(attributes["r"]);
    } else if (name == "f") {
      cell_.in_formula = cell_.has_formula = true;
      formula_start_.clear();
    } else if (name == "is") {
      cell_.stored = Stored::Text;
      cell_.has_inline_text = cell_.has_result = true;
      value_.clear();
    } else {
      cell_.runs.on_start(name);
    }
  }

  void on_text(std::string_view text) override {
    if (cell_.in_result || cell_.runs.is_in_text()) value_.append(text);
    if (cell_.in_formula && formula_start_.size() < 3) formula_start_ += text.substr(0, 3);
  }

  [[gnu::flatten]] void on_end(std::string_view name) override {
    if (!position_.is_in_data) return;
    if (name == "v" || name == "f") {
      cell_.in_result = cell_.in_formula = false;
    } else if (name == "c") {
      --depth_;
      end_cell();
    } else if (name == "row") {
      --depth_;
      rows_.ends.push_back({position_.line, rows_.cells.size()});
      pause();
    } else {
      position_.is_in_data = name != "sheetData";
      cell_.runs.on_end(name);
    }
  }

  /// Refuses wrong nesting: a row must be a child of the sheet's data, and a cell a child of a row.
  void enter(int depth) {
    if (depth_++ != depth) refuse_damage(kWronglyNested);
  }

  void start_row(std::string_view number) {
    enter(0);
    const std::uint64_t row = number.empty() ? position_.line + 1 : parse_number<std::uint32_t>(number).value_or(0);
    if (row <= position_.line) refuse_damage("its rows are out of order");
    position_.line = row;
    column_ = 0;
  }

  void start_cell(XmlAttributes attributes) {
    enter(1);
    const std::string_view reference = attributes["r"];
    const std::size_t column = reference.empty() ? column_ + 1 : column_of(reference);
    if (column <= column_) refuse_damage("its cells are out of order");
    column_ = column;
    cell_ = {.stored = stored_as(attributes["t"])};
    value_.clear();
    if (cell_.stored != Stored::Number) return;
    const std::size_t style = parse_number<std::size_t>(attributes["s"]).value_or(0);
    if (style >= context_.styles.size()) return;
    const NumberFormat& format = context_.styles[style];
    cell_.shown = format.kind;
    if (!format.padding.empty()) cell_.padding = &format.padding;
  }

  void end_cell() {
    const std::size_t start = rows_.text.size();
    const Cell::Kind kind = append_value();
    const Cell cell{kind, rows_.text.view().substr(start)};
    // Many cells can repeat one long shared string.
    if (rows_.text.size() > most_text_) refuse_long_record(file(), position_.line);
    if (kind == Cell::Kind::Bare && cell.text.empty()) return;
    if (column_ > kMaxColumns && !has_value(cell)) return;
    rows_.cells.push_back({std::min(column_, kMaxColumns + 1), kind, start, cell.text.size()});
  }

  Cell::Kind append_value() {
    const std::string_view value = without_xml_spaces(value_.view());
    // The formula ="" is a sheet's way to tell an empty text from an empty cell. It needs no saved result.
    if (cell_.has_formula && formula_start_ == R"("")") return Cell::Kind::Quoted;
    const bool is_text = cell_.stored == Stored::Text;
    if (cell_.has_formula && (is_text ? !cell_.has_result : value.empty() || is_placeholder(value))) {
      return append_error("the formula has no saved result; recalculate the workbook in a spreadsheet and save it");
    }
    if (!is_text && value.empty()) return Cell::Kind::Bare;
    switch (cell_.stored) {
      case Stored::Number: return append_number(value);
      case Stored::SharedString: return append_shared_string(value);
      case Stored::Text: return append_own_text();
      case Stored::Boolean: return append_boolean(value);
      case Stored::IsoDate: return append_iso_cell(rows_.text, value);
      case Stored::Error: return append_error(in_quotes(value) + " is a spreadsheet error, not a value");
      case Stored::Unknown: break;
    }
    return append_unreadable(value);
  }

  bool is_placeholder(std::string_view result) const {
    return context_.awaits_calculation && cell_.stored == Stored::Number && parse_number<double>(result) == 0.0;
  }

  Cell::Kind append_number(std::string_view digits) {
    const std::optional<double> number = parse_number<double>(digits);
    if (!number || !std::isfinite(*number)) return append_unreadable(digits);
    if (cell_.shown != NumberFormatKind::Number)
      return append_serial(rows_.text, *number, cell_.shown, context_.date_system);
    if (cell_.padding != nullptr && append_padded(*number)) return Cell::Kind::Bare;
    rows_.text.append(digits);
    return Cell::Kind::SheetNumber;
  }

  /// Appends a whole number with the zeros that its format puts before it, if there are any. As text, it keeps them in
  /// a text column, and is still a number in a number column.
  bool append_padded(double number) {
    constexpr double kFirstInexact = 1e15;
    if (number < 0 || number >= kFirstInexact || number != std::floor(number)) return false;
    const std::string digits = std::to_string(static_cast<std::uint64_t>(number));
    const std::size_t width = cell_.padding->width_for(number);
    if (digits.size() >= width) return false;
    rows_.text.append(std::string(width - digits.size(), '0') + digits);
    return true;
  }

  Cell::Kind append_shared_string(std::string_view number) {
    const std::optional<std::size_t> index = parse_number<std::size_t>(number);
    const std::optional<std::string_view> text = index ? context_.strings.find(*index) : std::nullopt;
    if (!text) refuse_damage("a cell names a shared string that is missing");
    rows_.text.append(*text);
    return Cell::Kind::Bare;
  }

  Cell::Kind append_own_text() {
    unescape_cell_text(value_, 0);
    rows_.text.append(value_.view());
    return Cell::Kind::Bare;
  }

  Cell::Kind append_boolean(std::string_view value) {
    const bool is_true = value == "1" || equal_ignoring_ascii_case(value, "true");
    if (!is_true && value != "0" && !equal_ignoring_ascii_case(value, "false")) return append_unreadable(value);
    rows_.text.append(is_true ? "true" : "false");
    return Cell::Kind::Boolean;
  }

  [[gnu::noinline]] Cell::Kind append_unreadable(std::string_view value) {
    return append_error(fmt::format("the cell holds {}, which does not fit its type", in_quotes(value)));
  }

  [[gnu::noinline]] Cell::Kind append_error(std::string_view message) {
    rows_.text.append(message);
    return Cell::Kind::Error;
  }

  const SheetContext& context_;
  SheetPosition& position_;
  SheetRows& rows_;
  std::size_t most_text_;
  int depth_ = 0;
  std::size_t column_ = 0;
  OpenCell cell_;
  Bytes value_;
  std::string formula_start_;
};

}  // namespace

std::unique_ptr<XmlHandler> make_row_handler(const File& file, const SheetContext& context, SheetPosition& position,
                                             SheetRows& rows, std::size_t most_text) {
  return std::make_unique<RowHandler>(file, context, position, rows, most_text);
}

}  // namespace upsert
