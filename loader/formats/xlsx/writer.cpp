#include <fmt/core.h>
#include <xlsxwriter.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "core/calendar.h"
#include "core/decimal.h"
#include "core/number_spelling.h"
#include "core/problem.h"
#include "core/text.h"
#include "loader/formats/xlsx/cell_text.h"
#include "loader/formats/xlsx/dates.h"
#include "loader/formats/xlsx/xlsx.h"

namespace upsert {
namespace {

constexpr lxw_row_t kSheetRows = 1'048'576;
constexpr int kDigitsMeant = 15;
constexpr int kDigitsWritten = 16;  // By libxlsxwriter, of each double.

/// The double for a numeric `value`, if reading it from a sheet gives that value back.
std::optional<double> sheet_number(const ColumnType& type, const Value& value) {
  if (value.kind == Value::Kind::Real && type.type == Type::Real) {
    std::array<char, 32> digits{};
    const double real = value.as_real();
    char* end = std::to_chars(digits.begin(), digits.end(), real, std::chars_format::general, kDigitsWritten).ptr;
    const bool survives = (real == 0 || std::isnormal(real)) && parse_double({digits.data(), end}) == real;
    return survives ? std::optional(real) : std::nullopt;
  }
  const std::string text = to_text(value);
  const std::optional<Decimal> number = Decimal::parse(text);
  if (!number || text.find('e') != std::string::npos) return std::nullopt;
  const bool loses_zeros = !type.precision && number->written_scale() != number->needed_scale();
  const bool is_too_fine = number->magnitude() + number->needed_scale() > kDigitsMeant;
  return loses_zeros || is_too_fine || number->magnitude() < -kDigitsMeant ? std::nullopt : parse_double(text);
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

/// Frees a workbook without writing it.
struct AbandonWorkbook {
  void operator()(lxw_workbook* workbook) const {
    lxw_worksheet* sheet = STAILQ_FIRST(workbook->worksheets);
    if (sheet != nullptr && sheet->optimize_tmpfile != nullptr) static_cast<void>(std::fclose(sheet->optimize_tmpfile));
    lxw_workbook_free(workbook);
  }
};

class XlsxSink final : public RecordSink {
 public:
  explicit XlsxSink(Output output) : output_(std::move(output)) {
    lxw_workbook_options options{.constant_memory = LXW_TRUE, .tmpdir = std::getenv("TMPDIR")};
    // The library writes only to a path, and this is the one way to name a file that has none.
    workbook_.reset(workbook_new_opt(fmt::format("/proc/self/fd/{}", zip_.descriptor()).c_str(), &options));
    if (workbook_) sheet_ = workbook_add_worksheet(workbook_.get(), nullptr);
    if (sheet_ == nullptr) fail("there is no room for its rows in $TMPDIR");
    date_ = number_format("yyyy-mm-dd");
    seconds_ = number_format("yyyy-mm-dd hh:mm:ss");
    milliseconds_ = number_format("yyyy-mm-dd hh:mm:ss.000");

    lxw_format* heading = workbook_add_format(workbook_.get());
    format_set_bold(heading);
    worksheet_freeze_panes(sheet_, 1, 0);
    for (const OutputColumn& column : output_.columns) {
      worksheet_set_column(sheet_, column_, column_, width_of(column), nullptr);
      write_text(column.name, heading);
      ++column_;
    }
  }

  void write(std::span<const Value> row) override {
    if (++row_ == kSheetRows) {
      throw Failure(Exit::Failed, fmt::format("a sheet holds at most {} rows below its header", kSheetRows - 1),
                    "export to .csv or .parquet, or pick a slice with --scope");
    }
    const std::optional<std::size_t> marked = place_to_mark_null_row(output_.columns, row);
    column_ = 0;
    for (const Value& value : row) {
      const ColumnType& type = output_.columns[column_].type;
      write_value(type, column_ == marked ? Value::text("") : as_typed(type, value));
      ++column_;
    }
  }

  void finish() override {
    if (std::fflush(sheet_->optimize_tmpfile) != 0 || std::ferror(sheet_->optimize_tmpfile) != 0) {
      fail("there is no room for its rows in $TMPDIR");
    }
    check(workbook_close(workbook_.release()));
    read_back();
    std::vector<char> piece(std::size_t{256} * 1024);
    for (std::uint64_t offset = 0; offset < zip_.size(); offset += piece.size()) {
      output_.content->write({piece.data(), zip_.read_at(offset, piece)});
    }
    output_.content->finish();
  }

 private:
  /// Too narrow a column shows its dates as ####.
  static double width_of(const OutputColumn& column) {
    const bool holds_times = column.type.type == Type::Timestamp || column.type.type == Type::Instant;
    return static_cast<double>(std::clamp<std::size_t>(count_characters(column.name) + 2, holds_times ? 24 : 12, 60));
  }

  lxw_format* number_format(const char* code) {
    lxw_format* format = workbook_add_format(workbook_.get());
    format_set_num_format(format, code);
    return format;
  }

  void write_value(const ColumnType& type, const Value& value) {
    using enum Value::Kind;
    std::optional<double> number;
    lxw_format* format = nullptr;
    switch (value.kind) {
      case Absent:
      case Null: return;
      case Boolean:
        check(worksheet_write_boolean(sheet_, row_, column_, static_cast<int>(value.number), nullptr));
        return;
      case Integer:
      case Real:
      case Decimal: number = sheet_number(type, value); break;
      case Date:
        number = sheet_serial(value);
        format = date_;
        break;
      case Timestamp:
        number = sheet_serial(value);
        format = value.number % kMicrosPerSecond == 0 ? seconds_ : milliseconds_;
        break;
      case Instant:  // A sheet's times have no zone.
      case Text:
      case Blob: break;
    }
    if (number) {
      check(worksheet_write_number(sheet_, row_, column_, *number, format));
    } else {
      write_text(to_text(value), nullptr);
    }
  }

  void write_text(std::string_view text, lxw_format* format) {
    if (text.empty()) {
      check(worksheet_write_formula_str(sheet_, row_, column_, R"("")", format, ""));
      return;
    }
    const OutputColumn& column = output_.columns[column_];
    require_utf8(column, text);
    std::string escaped = escape_cell_text(text);
    if (escaped.starts_with("<r>")) escaped.replace(0, 1, "_x003C_");  // The library would take it for its own markup.
    const lxw_error error = worksheet_write_string(sheet_, row_, column_, escaped.c_str(), format);
    if (error == LXW_ERROR_MAX_STRING_LENGTH_EXCEEDED) {
      throw Failure(Exit::Failed, Problem{.message = in_quotes(text) + " is longer than a cell's 32767 characters",
                                          .hint = "export to .csv or .parquet",
                                          .column = column.name});
    }
    check(error);
  }

  /// The library does not check its writes while it assembles the sheet, so a full disk would cut it unnoticed.
  void read_back() const {
    try {
      const auto source = read_xlsx({zip_, Layout{}, HeaderTest{}});
      while (source->next() != nullptr) {
      }
    } catch (const Failure& failure) {
      if (failure.exit() != Exit::BadFile) throw;
      fail(fmt::format("it does not read back ({}); $TMPDIR may be full", failure.what()));
    }
  }

  void check(lxw_error error) const {
    if (error != LXW_NO_ERROR) fail(lxw_strerror(error));
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw Failure(Exit::Failed, fmt::format("cannot write {}: {}", output_.file.name(), cause));
  }

  Output output_;
  File zip_ = File::temporary();
  std::unique_ptr<lxw_workbook, AbandonWorkbook> workbook_;
  lxw_worksheet* sheet_ = nullptr;
  lxw_format* date_ = nullptr;
  lxw_format* seconds_ = nullptr;
  lxw_format* milliseconds_ = nullptr;
  lxw_row_t row_ = 0;
  lxw_col_t column_ = 0;
};

}  // namespace

std::unique_ptr<RecordSink> write_xlsx(Output output) { return std::make_unique<XlsxSink>(std::move(output)); }

}  // namespace upsert
