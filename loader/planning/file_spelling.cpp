#include "loader/planning/file_spelling.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/base/cancellation.h"
#include "core/base/text.h"
#include "core/values/date_formats.h"
#include "loader/planning/field_map.h"
#include "workers/steps/totals.h"

namespace upsert {
namespace {

constexpr std::array kMarks{DecimalMark::Point, DecimalMark::Comma};
constexpr const char* kDayFirst = "%d/%m/%Y";
constexpr const char* kMonthFirst = "%m/%d/%Y";

bool holds_numbers(const ColumnType& type) {
  return type.type == Type::Integer || type.type == Type::Real || type.type == Type::Decimal || type.is_amount;
}

/// 0 if `text` is no number with this decimal mark.
double number_in(std::string_view text, DecimalMark mark, Bytes& scratch) {
  const std::optional<BareNumber> bare = without_number_signs(text);
  if (respell_number(bare ? bare->digits : text, mark, scratch) != NumberSpelling::Clear) return 0;
  return parse_double(scratch.view()).value_or(0) * (bare && bare->is_negative ? -1 : 1);
}

class Evidence {
 public:
  explicit Evidence(const Plan& plan) : plan_(&plan), columns_(plan.columns.size()) {}

  void add(const Record& record, const FieldRoutes& fields) {
    ++records_;
    ends_with_total_ = false;
    if (record.defect) return;
    const bool may_be_total = records_ > 2 && has_total_word(record);
    for (const auto& [field, column] : fields.routes) {
      const Cell& cell = record.cells[field];
      const ColumnType& type = plan_->columns[column].read_as().type;
      const bool is_text = cell.kind == Cell::Kind::Bare || cell.kind == Cell::Kind::Quoted;
      if (holds_numbers(type)) {
        if (is_text) marks_.insert(mark_shown_by(trim(cell.text)));
        ends_with_total_ |= add_to_sums(columns_[column], trim(cell.text)) && may_be_total;
      } else if (is_text && (type.holds_dates() || type.type == Type::Instant)) {
        add_date(columns_[column], trim(cell.text));
      }
    }
  }

  FileSpelling result(std::span<const Spelling> spellings, const ColumnOracle& oracle) const {
    FileSpelling settled;
    if (ends_with_total_) settled.totals_record = records_;
    if (marks_.contains(DecimalMark::Point) != marks_.contains(DecimalMark::Comma))
      settled.decimal_mark = *marks_.rbegin();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Column& column = plan_->columns[i].column;
      // If the table stores such text as it is, the file is likely its dump, and converting the text would change it.
      const auto stores_it_verbatim = [&] {
        return column.type.holds_any_text() && oracle(column, ColumnQuestion::HoldsLocalSpellings);
      };
      if (spellings[i].decimal_mark != DecimalMark::Unstated || (holds_numbers(column.type) && stores_it_verbatim())) {
        settled.decimal_mark = DecimalMark::Unstated;
      }
      if (columns_[i].date_orders.size() == 1 && spellings[i].date_formats.empty() && !stores_it_verbatim()) {
        settled.date_formats[i] = *columns_[i].date_orders.begin();
      }
    }
    return settled;
  }

 private:
  struct ColumnEvidence {
    std::set<std::string> date_orders;
    std::array<double, kMarks.size()> sums{};  ///< By each decimal mark, since the right one is not known yet.
  };

  static void add_date(ColumnEvidence& column, std::string_view text) {
    if (text.find('/') > 2) return;
    const bool fits_day_first = read_by_format(text, kDayFirst).has_value();
    if (fits_day_first != read_by_format(text, kMonthFirst).has_value()) {
      column.date_orders.insert(fits_day_first ? kDayFirst : kMonthFirst);
    }
  }

  /// Returns whether `text` is the sum of the column's numbers before it, to the cent.
  bool add_to_sums(ColumnEvidence& column, std::string_view text) {
    bool is_sum = false;
    for (std::size_t i = 0; i < kMarks.size(); ++i) {
      const double number = number_in(text, kMarks.at(i), scratch_);
      is_sum |= number != 0 && std::abs(number - column.sums.at(i)) <= 0.005 + 1e-9 * std::abs(number);
      column.sums.at(i) += number;
    }
    return is_sum;
  }

  const Plan* plan_;
  std::vector<ColumnEvidence> columns_;
  std::set<DecimalMark> marks_;
  std::uint64_t records_ = 0;
  bool ends_with_total_ = false;
  Bytes scratch_;
};

}  // namespace

FileSpelling settle_spelling(FileCursor& cursor, const Plan& plan, const LoadOptions& options,
                             std::span<const Spelling> spellings, const ColumnOracle& oracle) {
  constexpr std::uint64_t kRecordsBetweenChecks = 16'384;
  const RecordSource& source = cursor.source();
  FieldMap fields(plan, options, cursor.part().name(), source.fields_may_grow());
  Evidence evidence(plan);
  for (std::uint64_t records = 1; cursor.record() != nullptr; cursor.advance(), ++records) {
    if (fields.size() < source.fields().size()) fields.extend(source.fields());
    evidence.add(*cursor.record(), fields.routes());
    if (records % kRecordsBetweenChecks == 0) throw_if_cancelled();
  }
  FileSpelling settled = evidence.result(spellings, oracle);
  if (options.footer_is_stated || source.fields_may_grow()) settled.totals_record.reset();
  return settled;
}

}  // namespace upsert
