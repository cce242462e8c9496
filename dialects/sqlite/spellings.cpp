#include "dialects/sqlite/spellings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/values/calendar.h"
#include "dialects/common/sql.h"
#include "dialects/sqlite/locator.h"

namespace upsert::sqlite {
namespace {

/// Sorts after every character that can appear in a time.
constexpr char kLast = '~';
constexpr std::size_t kYearAndDash = 5;

bool can_have_strays(const Column& column) {
  const Type type = column.type.type;
  return column.exists && (column.type.holds_dates() || type == Type::TimeOfDay || type == Type::Boolean);
}

bool starts_with_year(std::string_view text) {
  return text.size() > kYearAndDash && text[4] == '-' && std::ranges::all_of(text.substr(0, 4), is_digit);
}

std::string range_sql(const Table& table, std::span<const Column> columns) {
  const std::span given = columns.first(columns.size() - 1);
  return fmt::format(
      "SELECT t.{0} FROM {2} t WHERE {3} AND t.{0} >= ? COLLATE {1} AND t.{0} < ? COLLATE {1} ORDER BY t.{0} COLLATE "
      "{1}",
      quote_name(columns.back().name), collation_of(columns.back().equality), table.id,
      given.empty() ? "1" : columns_equal_parameters(given));
}

}  // namespace

bool has_many_spellings(const Column& column) {
  return can_have_strays(column) || (column.exists && column.type.type == Type::Uuid);
}

SpellingFinder::SpellingFinder(Connection& connection, const ScanSpec& spec, std::span<const Column> columns,
                               bool finds_doubles)
    : type_(columns.back().type),
      zone_is_utc_(spec.timezone == "UTC"),
      finds_doubles_(finds_doubles && columns.back().exists && holds_doubles(columns.back().type)),
      comparer_(spec.timezone) {
  if (can_have_strays(columns.back()) || finds_doubles_) range_.emplace(connection, range_sql(spec.table, columns));
}

const std::vector<std::string>& SpellingFinder::find(std::span<const Value> given, const Value& value) {
  found_.clear();
  add(value);
  if (!value.has_content()) return found_;
  add_known_spellings(value);
  if (range_) finds_doubles_ ? add_doubles(given, value) : add_strays(given, value);
  return found_;
}

void SpellingFinder::add(const Value& spelling) {
  const std::string_view cell = encode_cells(cell_, {&spelling, 1});
  if (std::ranges::count(found_, cell) == 0) found_.emplace_back(cell);
}

void SpellingFinder::add_known_spellings(const Value& value) {
  if (value.kind == Value::Kind::Blob) add(Value::text(to_text(value)));
  scratch_.clear();
  if (value.bytes.starts_with("\\x") && append_unhexed(scratch_, value.bytes.substr(2)))
    add(Value::blob(scratch_.view()));
  if (Bytes uuid; type_.type == Type::Uuid && UuidForm::read(value, uuid)) {
    for (const UuidForm& form : UuidForm::all()) add(form.spell(uuid.view(), scratch_));
  }
  if (type_.type == Type::Boolean) add(comparer_.canonical(type_, value));
}

/// Adds the stored doubles of which `value` is the rounding.
void SpellingFinder::add_doubles(std::span<const Value> given, const Value& value) {
  if (value.has_bytes()) return;
  const double number = value.as_double();
  const double reach = std::abs(number) * 1e-14;
  for (double start = number - reach;;) {
    for (const Value& each : given) range_->bind(each);
    if (!range_->bind(Value::real(start)).bind(Value::real(number + reach)).step()) return;
    const Value stored = range_->value(0);
    range_->reset();
    if (is_rounding_of(value, stored)) add(stored);
    start = std::nextafter(std::max(start, stored.as_double()), HUGE_VAL);
  }
}

void SpellingFinder::add_strays(std::span<const Value> given, const Value& value) {
  if (encode_cells(scratch_, given) != given_) {
    given_ = scratch_.view();
    searched_.clear();
    strays_.clear();
  }
  search(given, "", "");
  if (const auto micros = type_.holds_dates() ? comparer_.micros_of(type_, value) : std::nullopt) {
    add(type_.time_form.spell_timestamp(*micros, scratch_));
    const std::int64_t reach = zone_is_utc_ ? 1 : 2;  // Two zones may be more than a day apart.
    for (std::int64_t step = -reach; step <= reach; ++step) search_day(given, day_of(*micros) + step);
  }
  if (strays_.empty()) return;
  const std::string canonical = encode_cell(comparer_.canonical(type_, value));
  for (auto stray = strays_.lower_bound({canonical, ""}); stray != strays_.end() && stray->first == canonical;
       ++stray) {
    add(Value::text(stray->second));
  }
}

void SpellingFinder::search_day(std::span<const Value> given, std::int64_t day) {
  const std::string date = to_text({Value::Kind::Date, day}).substr(0, kIsoDateLength);
  if (searched_.contains(date)) return;
  search(given, date, date + kLast);
  // A month or a day of one digit may lack its zero.
  if (date[5] == '0') {
    const std::string month = date.substr(0, kYearAndDash) + date[6] + '-';
    search(given, month, month + kLast);
  }
  if (date[8] == '0') {
    const std::string short_date = date.substr(0, 8) + date[9];
    search(given, short_date, short_date + '0');
    search(given, short_date + ':', short_date + kLast);
  }
}

void SpellingFinder::search(std::span<const Value> given, std::string start, const std::string& end) {
  if (!searched_.insert(start).second) return;
  const bool skips_years = end.empty() && type_.holds_dates();
  const auto seek = [&] {
    range_->reset();
    for (const Value& value : given) range_->bind(value);
    range_->bind(Value::text(start)).bind(end.empty() ? Value::blob("") : Value::text(end));  // Blobs follow all text.
  };
  std::optional<std::string> previous;
  for (seek(); range_->step();) {
    const Value stored = range_->value(0);
    const bool is_year = skips_years && starts_with_year(stored.bytes);
    if (is_year || stored.bytes == previous) {  // Many rows may follow, so a seek is faster than stepping through them.
      const std::string past = is_year ? std::string(stored.bytes.substr(0, kYearAndDash)) + kLast : *previous + '\1';
      if (past <= start) continue;
      start = past;
      seek();
      continue;
    }
    previous = stored.bytes;
    if (type_.holds_dates() && type_.time_form.is_own_spelling(stored.bytes)) continue;
    strays_.emplace(encode_cell(comparer_.canonical(type_, stored)), stored.bytes);
  }
}

}  // namespace upsert::sqlite
