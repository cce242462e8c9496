#include <algorithm>
#include <array>
#include <utility>

#include "core/base/text.h"
#include "core/values/conversion.h"
#include "formats/csv/csv.h"
#include "formats/reading/header_search.h"

namespace upsert {
namespace {

class CsvSink final : public TextSink {
 public:
  CsvSink(Output output, char delimiter) : TextSink(std::move(output)), delimiter_(delimiter) {
    for (const char byte : {delimiter, '"', '\r', '\n'}) is_special_[static_cast<unsigned char>(byte)] = true;
    for (const OutputColumn& column : columns()) {
      // Nothing in the header may look like another delimiter, or like a byte-order mark.
      const bool misleads =
          column.name.find_first_of(kUsualDelimiters) != std::string::npos || column.name.starts_with("\uFEFF");
      append_cell(column.name, misleads);
      out().push_back(delimiter_);
    }
    end_row();
  }

  SinkCaveats caveats() const override { return {.formulas = formulas_}; }

 private:
  void append_row(std::span<const Value> row) override {
    const std::optional<std::size_t> marked = place_to_mark_null_row(columns(), row);
    for (std::size_t place = 0; place < row.size(); ++place) {
      const ColumnType& type = columns()[place].type;
      const Value& value = row[place];
      if (value.kind == Value::Kind::Text || place == marked) {
        append_cell(value.bytes, type.type == Type::Untyped && number_spelt_exactly(value.bytes));
      } else {
        append_text(out(), as_shown(type, value));
      }
      out().push_back(delimiter_);
    }
    end_row();
    is_first_row_ = false;
  }

  void append_cell(std::string_view text, bool must_quote) {
    formulas_ += text.starts_with('=') ? 1 : 0;
    if (!must_quote && survives_bare(text)) {
      out().append(text);
      return;
    }
    char* next = out().room(2 * text.size() + 2);
    *next++ = '"';
    for (const char byte : text) {
      if (byte == '"') *next++ = '"';
      *next++ = byte;
    }
    *next++ = '"';
    out().advance_to(next);
  }

  /// A bare `\.` would end PostgreSQL's COPY, and many readers take a bare `\N` for NULL. Bare dashes could
  /// pass for the line under a header.
  bool survives_bare(std::string_view text) const {
    return !text.empty() && trim(text).size() == text.size() && text != "\\." && text != "\\N" &&
           !(is_first_row_ && is_dashes(text)) &&
           std::ranges::none_of(text, [&](char byte) { return is_special_[static_cast<unsigned char>(byte)]; });
  }

  void end_row() {
    if (!columns().empty()) out().truncate(out().size() - 1);
    out().push_back('\n');
  }

  char delimiter_;
  bool is_first_row_ = true;
  std::uint64_t formulas_ = 0;
  std::array<bool, 256> is_special_{};
};

}  // namespace

std::unique_ptr<RecordSink> write_csv(Output output) { return std::make_unique<CsvSink>(std::move(output), ','); }
std::unique_ptr<RecordSink> write_tsv(Output output) { return std::make_unique<CsvSink>(std::move(output), '\t'); }

}  // namespace upsert
