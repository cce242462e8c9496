#include "formats/reading/reading.h"

#include <utility>

namespace upsert {
namespace {

template <typename T>
void forget_if_found(Setting<T>& setting) {
  if (setting.origin == Origin::Found) setting = {};
}

Origin origin_of(bool is_given) { return is_given ? Origin::Given : Origin::Found; }

}  // namespace

void ColumnReading::answer(const Question& question, const ColumnOracle& oracle) {
  using enum Origin;
  switch (question.topic) {
    case Question::Topic::DecimalMark: spelling.decimal_mark.origin = Found; break;
    case Question::Topic::DateOrder: spelling.date_formats.origin = Found; break;
    case Question::Topic::HoldsOnlyDates:
      column.type.may_hold_dates = false;
      if (oracle(column, ColumnQuestion::HoldsOnlyDates)) column.type = {.type = Type::Date, .as_text = true};
      break;
    case Question::Topic::TakesBytes: spelling.takes_bytes = {oracle(column, ColumnQuestion::TakesBytes), Found}; break;
    case Question::Topic::Currency: spelling.currency = {question.currency, Found}; break;
    case Question::Topic::StoredForm: column.type = question.type; break;
  }
}

void Reading::begin_file(const RecordSource& source, const Layout& layout) {
  FoundLayout found = source.found_layout();
  delimiter = {std::move(found.delimiter), origin_of(layout.delimiter.has_value())};
  header_line = {found.header_line, origin_of(layout.skip_rows.has_value())};
  record_list = {std::move(found.records), origin_of(layout.records.has_value())};
  totals_line = {0, layout.skip_footer || source.fields_may_grow() ? Origin::Given : Origin::Open};
  for (ColumnReading& column : std::exchange(columns, {})) add_column(std::move(column), source);
}

void Reading::add_column(ColumnReading column, const RecordSource& source) {
  Spelling& spelling = columns.emplace_back(std::move(column)).spelling;
  forget_if_found(spelling.decimal_mark);
  forget_if_found(spelling.date_formats);
  spelling.points_may_group = delimiter.value == ";";  // Semicolons divide cells wherever a comma is the decimal mark.
  spelling.counts_days_from_1904 = source.counts_days_from_1904();
  spelling.quotes_all_text = source.found_layout().is_dump;
}

void Reading::take_from_database(std::size_t column, SourceColumn source) {
  totals_line.origin = Origin::Given;
  Spelling& spelling = columns[column].spelling;
  spelling.source = std::move(source);
  spelling.quotes_all_text = true;
  spelling.decimal_mark.origin = spelling.date_formats.origin = spelling.takes_bytes.origin = Origin::Given;
}

CellReader::CellReader(ColumnReading reading, ColumnOracle oracle)
    : reading_(std::move(reading)),
      oracle_(std::move(oracle)),
      converter_(std::in_place, reading_.column, reading_.spelling) {}

bool CellReader::convert(const Cell& cell, Value& value) {
  for (;;) {
    const bool is_good = converter_->convert(cell, value);
    if (!converter_->question()) return is_good;
    reading_.answer(*converter_->question(), oracle_);
    converter_.emplace(reading_.column, reading_.spelling);
  }
}

}  // namespace upsert
