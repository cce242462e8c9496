#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/rows/spool.h"
#include "core/values/calendar.h"
#include "core/values/decimal.h"
#include "core/values/number_spelling.h"
#include "formats/xlsx/dates.h"
#include "formats/xlsx/new_workbook.h"
#include "formats/xlsx/xlsx.h"

namespace upsert {
namespace {

constexpr std::uint64_t kSheetRows = 1'048'576;
constexpr std::size_t kCellCharacters = 32'767;
constexpr int kDigitsKept = 15;
constexpr std::size_t kChunkSize = 64U << 10U;

bool is_numeric(const Value& value) {
  return value.kind == Value::Kind::Integer || value.kind == Value::Kind::Real || value.kind == Value::Kind::Decimal;
}

/// The double for a numeric `value`, if every spreadsheet would keep all its digits that matter.
std::optional<double> sheet_number(const Value& value) {
  constexpr std::int64_t kWidestSheetNumber = 300;
  const std::string text = to_text(value);
  const std::optional<Decimal> number = Decimal::parse(text);
  if (!number || number->significant_digits() > kDigitsKept || std::abs(number->magnitude()) > kWidestSheetNumber) {
    return std::nullopt;
  }
  return value.kind != Value::Kind::Real && number->magnitude() > kDigitsKept ? std::nullopt : parse_double(text);
}

/// The serial for a date or a timestamp, if every spreadsheet reads it as that.
std::optional<double> sheet_serial(const Value& value) {
  const bool is_date = value.kind == Value::Kind::Date;
  const std::int64_t day = is_date ? value.number : day_of(value.number);
  if (day < kSerialEpoch + kFirstSoundSerial || day > kSerialEpoch + kLastSerial) return std::nullopt;
  const std::int64_t micros = is_date ? 0 : value.number - day * kMicrosPerDay;
  if (micros % 1000 != 0) return std::nullopt;
  return static_cast<double>(day - kSerialEpoch) + static_cast<double>(micros) / kMicrosPerDay;
}

/// The rows wait in a temporary file until it is known which columns' numbers all fit a sheet.
class XlsxSink final : public RecordSink {
 public:
  explicit XlsxSink(Output output) : output_(std::move(output)), numbers_fit_(output_.columns.size(), true) {}

  void write(std::span<const Value> row) override {
    if (++rows_taken_ == kSheetRows) {
      throw Failure(ErrorKind::Internal, "too-large"_code,
                    fmt::format("a sheet holds at most {} rows below its header", kSheetRows - 1),
                    {"export to .csv or .parquet", offer(any_value("scope"), "or pick a slice with {}")});
    }
    const std::optional<std::size_t> marked = place_to_mark_null_row(output_.columns, row);
    cells_.clear();
    for (std::size_t place = 0; place < row.size(); ++place) {
      const Value value = place == marked ? Value::text("") : as_typed(output_.columns[place].type, row[place]);
      if (numbers_fit_[place] && is_numeric(value)) numbers_fit_[place] = sheet_number(value).has_value();
      append_cell(cells_, value);
    }
    waiting_.add({.cells = cells_.view()});
  }

  SinkCaveats caveats() const override {
    SinkCaveats caveats;
    for (std::size_t place = 0; place < numbers_fit_.size(); ++place) {
      if (!numbers_fit_[place]) caveats.numbers_as_text.insert(output_.columns[place].name);
    }
    return caveats;
  }

  void finish() override {
    NewWorkbook workbook(sheet_columns(), rows_taken_ + 1);
    const std::size_t width = output_.columns.size();
    for (std::size_t place = 0; place < width; ++place) {
      write_text(workbook, place, output_.columns[place].name, Style::Heading);
    }
    for (SpoolReader rows(spool_, waiting_.finish()); const Row* row = rows.next();) {
      workbook.start_next_row();
      const char* cells = row->cells.data();
      for (std::size_t place = 0; place < width; ++place) write_value(workbook, place, take_cell(cells));
    }
    const File zip = workbook.finish();
    std::vector<char> piece(std::size_t{256} * 1024);
    for (std::uint64_t offset = 0; offset < zip.size(); offset += piece.size()) {
      output_.content->write({piece.data(), zip.read_at(offset, piece)});
    }
    output_.content->finish();
  }

 private:
  using Style = NewWorkbook::Style;

  static std::vector<File> one_temporary_file() {
    std::vector<File> files;
    files.push_back(File::temporary());
    return files;
  }

  std::vector<NewWorkbook::SheetColumn> sheet_columns() const {
    std::vector<NewWorkbook::SheetColumn> columns;
    for (const OutputColumn& column : output_.columns) {
      const Type type = column.type.type;
      // Too narrow a column shows its dates as ####.
      const std::size_t narrowest = type == Type::Timestamp || type == Type::Instant ? 24 : 12;
      // In the Text format, what someone types into the column stays text too.
      const bool is_text = type == Type::Text || type == Type::Uuid || !numbers_fit_[columns.size()];
      columns.push_back({std::clamp<std::size_t>(count_characters(column.name) + 2, narrowest, 60),
                         is_text ? Style::Text : Style::General});
    }
    return columns;
  }

  void write_value(NewWorkbook& workbook, std::size_t place, const Value& value) const {
    using enum Value::Kind;
    std::optional<double> number;
    Style style = Style::General;
    switch (value.kind) {
      case Absent:
      case Null: return;
      case Boolean: workbook.add_boolean(place, value.number != 0); return;
      case Integer:
      case Real:
      case Decimal: number = numbers_fit_[place] ? sheet_number(value) : std::nullopt; break;
      case Date:
        number = sheet_serial(value);
        style = Style::Date;
        break;
      case Timestamp:
        number = sheet_serial(value);
        style = value.number % kMicrosPerSecond == 0 ? Style::Seconds : Style::Milliseconds;
        break;
      case Instant:  // A sheet's times have no zone.
      case Text:
      case Blob: break;
    }
    number ? workbook.add_number(place, *number, style) : write_text(workbook, place, to_text(value), Style::Text);
  }

  void write_text(NewWorkbook& workbook, std::size_t place, std::string_view text, Style style) const {
    const OutputColumn& column = output_.columns[place];
    require_utf8(column, text);
    if (count_characters(text) > kCellCharacters) {
      throw Failure(ErrorKind::Internal, Problem{.code = "too-large"_code,
                                                 .message = fmt::format("{} is longer than a cell's {} characters",
                                                                        in_quotes(text), kCellCharacters),
                                                 .hint = "export to .csv or .parquet",
                                                 .column = column.name});
    }
    workbook.add_text(place, text, style);
  }

  Output output_;
  std::vector<bool> numbers_fit_;  ///< For each column.
  Spool spool_{one_temporary_file(), 0, kChunkSize};
  SpoolWriter waiting_{spool_};
  std::uint64_t rows_taken_ = 0;
  Bytes cells_;
};

}  // namespace

std::unique_ptr<RecordSink> write_xlsx(Output output) { return std::make_unique<XlsxSink>(std::move(output)); }

}  // namespace upsert
