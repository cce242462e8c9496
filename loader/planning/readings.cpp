#include "loader/planning/readings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/calendar.h"

namespace upsert {
namespace {

template <typename Choice>
class Vote {
 public:
  void add(const Choice& choice) { ++votes_[choice]; }
  std::optional<Choice> winner() const {
    const auto best = std::ranges::max_element(votes_, {}, [](const auto& entry) { return entry.second; });
    return best == votes_.end() ? std::nullopt : std::optional(best->first);
  }

 private:
  std::map<Choice, std::size_t> votes_;
};

double size_of(const Value& number) {
  return std::abs(number.kind == Value::Kind::Real ? number.as_real() : static_cast<double>(number.number));
}

bool mostly_counts_midnights(const TimeForm& form, std::span<const Value> stored) {
  Vote<bool> is_midnight;
  for (const Value& value : stored) {
    if (size_of(value) > 1) is_midnight.add(form.micros_of_count(value.number).value_or(1) % kMicrosPerDay == 0);
  }
  return is_midnight.winner() == true;
}

/// Tallies what the stored texts show of their column's TimeForm.
struct TimeVotes {
  Vote<bool> date_alone;
  Vote<char> separator;
  Vote<std::string_view> suffix;
  Vote<bool> is_dated;
  Vote<bool> omits_seconds;
  Vote<bool> pads_fraction;
  Vote<int> digits;
  Vote<bool> is_midnight;

  void add(const IsoParts& parts) {
    if (parts.is_midnight()) date_alone.add(parts.clock.empty());
    is_midnight.add(parts.is_midnight());
    if (parts.clock.empty()) return;
    separator.add(parts.separator);
    suffix.add(parts.suffix);
    is_dated.add(parts.has_date);
    omits_seconds.add(parts.clock.size() == 5);
    if (parts.is_whole_second()) pads_fraction.add(!parts.fraction.empty());
    if (!parts.fraction.empty()) digits.add(parts.fixed_digits());
  }
};

/// Sets each member of `form` by the majority of the `stored` values.
void follow_times(TimeForm& form, std::span<const Value> stored) {
  TimeVotes votes;
  Vote<bool> holds_numbers;
  double greatest = 0;
  for (const Value& value : stored) {
    const bool is_number = value.kind == Value::Kind::Integer || value.kind == Value::Kind::Real;
    const std::optional<IsoParts> parts = value.kind == Value::Kind::Text ? IsoParts::of(value.bytes) : std::nullopt;
    if (is_number && size_of(value) <= 1) continue;  // 0 and -1 stand for "never", whatever the column's form.
    if (is_number || parts) holds_numbers.add(is_number);
    if (is_number) greatest = std::max(greatest, size_of(value));
    if (parts) votes.add(*parts);
  }
  if (holds_numbers.winner() == true) {
    form = {.count = TimeForm::count_of_size(greatest), .date_alone = false, .has_clock = true};
    form.holds_utc_days = mostly_counts_midnights(form, stored);
    return;
  }
  if (votes.date_alone.winner()) form.date_alone = votes.date_alone.winner();
  if (!votes.separator.winner()) return;
  form.date_alone = votes.date_alone.winner().value_or(false);
  form.separator = *votes.separator.winner();
  form.is_dated = *votes.is_dated.winner();
  form.omits_seconds = *votes.omits_seconds.winner();
  const std::optional<std::int64_t> ahead = IsoParts{.suffix = *votes.suffix.winner()}.offset();
  form.suffix = ahead ? *votes.suffix.winner() : "";
  form.offset = ahead.value_or(0);
  form.holds_utc_days = ahead == 0 && votes.is_midnight.winner() == true;
  // Python and Ruby leave out a fraction of zero, and write any other with six digits.
  form.digits = votes.digits.winner().value_or(kMicroDigits);
  form.pads_fraction =
      votes.pads_fraction.winner().value_or(form.has_clock ? form.pads_fraction : true) && form.digits > 0;
  form.has_clock = true;
}

/// The form in which most of the `stored` values are, of those that `read` knows.
template <typename Form, typename Read>
std::optional<Form> most_usual(std::span<const Value> stored, Read read) {
  Vote<Form> forms;
  for (const Value& value : stored) {
    if (const std::optional<Form> form = read(value)) forms.add(*form);
  }
  return forms.winner();
}

bool has_shape_of_date(const Value& value) {
  const auto fits = [](char c, char pattern) { return pattern == '-' ? c == '-' : is_digit(c); };
  return value.kind == Value::Kind::Text && std::ranges::equal(value.bytes, std::string_view("0000-00-00"), fits);
}

bool may_hold_uuids(const Column& column) {
  return !column.type.stores.uuids && (column.declared.ends_with("(32)") || column.declared.ends_with("(36)"));
}

bool has_own_spelling(const Column& column) {
  const ColumnType& type = column.type;
  if (type.type == Type::Text) return may_hold_uuids(column);
  if (type.type == Type::Boolean) return !type.stores.booleans;
  if (type.type == Type::Uuid) return !type.stores.uuids;
  return type.spells_times() && (type.holds_dates() || type.type == Type::TimeOfDay);
}

void follow_sample(ColumnType& type, std::span<const Value> stored) {
  if (type.type == Type::Date) type.time_form.date_alone = true;
  if (stored.empty()) return;
  if (type.type == Type::Boolean) {
    type.boolean_form = most_usual<BooleanForm>(stored, BooleanForm::read).value_or(BooleanForm());
  } else if (type.type != Type::Uuid && type.type != Type::Text) {
    follow_times(type.time_form, stored);
  } else if (!type.stores.uuids) {
    Bytes bytes;
    const auto form = most_usual<UuidForm>(stored, [&](const Value& value) { return UuidForm::read(value, bytes); });
    if (form) type.uuid_form = form;
  }
}

/// A library such as Prisma stores all its times as counts since 1970, so a column that has no values yet will too.
void follow_sibling_counts(PlanningContext& context, const Table& table, Column& empty) {
  if (empty.type.stores.times || empty.type.type != Type::Timestamp) return;
  ScanSpec siblings{.table = table};
  for (const Column& column : table.columns) {
    if (column.declared == empty.declared && column.name != empty.name) siblings.columns.push_back(column);
  }
  if (siblings.columns.empty()) return;
  std::optional<TimeForm> shared;
  for (std::string& cells : context.sample({siblings})) {
    if (cells.empty()) continue;
    TimeForm form;
    follow_times(form, ColumnSample(std::move(cells)).values());
    if (!form.counts_from_1970() || (shared && shared->count != form.count)) return;
    form.holds_utc_days = false;
    shared = form;
  }
  if (shared) empty.type.time_form = *shared;
}

}  // namespace

void read_as(Column& column, Type type) {
  ColumnType& own = column.type;
  const auto is_time = [](Type each) { return each == Type::Timestamp || each == Type::Instant; };
  if (own.type == type || (is_time(own.type) && is_time(type))) return;
  if (type == Type::TimeOfDay && own.drops_offsets && own.rounds_to && !own.element) return;  // The server's own type.
  if (type == Type::Json && (own.is_json || own.type == Type::Text || own.type == Type::Untyped)) {
    own.is_json = true;
  } else if (own.type == Type::Text) {
    own = {.type = type, .as_text = true};
  } else if (own.stores.any_kind && type != Type::Json) {
    const bool turns_text_into_numbers = own.type != Type::Blob && (own.type != Type::Untyped || own.prefers_numbers);
    own = type == Type::Text && turns_text_into_numbers
              ? ColumnType{.type = Type::Untyped, .stores = own.stores, .prefers_numbers = true}
              : ColumnType{.type = type, .stores = own.stores};
  } else {
    throw setup_error("unfit-column"_code,
                      fmt::format("`type`: column {} is {}, and only a text column can be read as another type"_msg,
                                  in_quotes(column.name), column.declared));
  }
}

std::vector<Value> ColumnSample::values() const {
  std::vector<Value> values;
  decode_cells(cells_, values);
  return values;
}

std::vector<ColumnSample> follow_stored_spellings(PlanningContext& context, Table& table,
                                                  std::span<const std::size_t> columns,
                                                  std::span<const std::size_t> key) {
  ScanSpec sampled{.table = table};
  std::vector<std::size_t> places;
  for (const std::size_t place : columns) {
    const Column& column = table.columns[place];
    if (!has_own_spelling(column) && (column.type.type != Type::Text || std::ranges::count(key, place) == 0)) continue;
    sampled.columns.push_back(column);
    places.push_back(place);
  }
  std::vector<ColumnSample> samples(table.columns.size());
  if (places.empty()) return samples;
  for (std::size_t i = 0; std::string & cells : context.sample({sampled})) {
    const std::size_t place = places[i++];
    samples[place] = ColumnSample(std::move(cells));
    follow_sample(table.columns[place].type, samples[place].values());
  }
  for (const std::size_t place : places) {
    if (samples[place].empty()) follow_sibling_counts(context, table, table.columns[place]);
  }
  return samples;
}

void suspect_dates(Column& column, const ColumnSample& sample) {
  column.type.may_hold_dates =
      column.type.type == Type::Text && !sample.empty() && std::ranges::all_of(sample.values(), has_shape_of_date);
}

bool can_look_up(const Column& column, const ColumnSample& sample) {
  const ColumnType& type = column.type;
  if (type.type == Type::Untyped) return type.prefers_numbers;
  if (type.as_text) return false;
  if (type.stores.times || !type.holds_dates()) return true;
  return std::ranges::all_of(sample.values(), [&](const Value& value) {
    return value.kind != Value::Kind::Text || type.time_form.is_own_spelling(value.bytes);
  });
}

ColumnOracle search_columns(PlanningContext& context, const Table& table) {
  return [&context, table](const Column& column, ColumnQuestion question) {
    const auto holds = [&](SampleKind kind) {
      return !context.sample({{.table = table, .columns = {column}}, kind}).front().empty();
    };
    if (question == ColumnQuestion::HoldsLocalSpellings) {
      const ColumnSample sample(context.sample({{.table = table, .columns = {column}}}).front());
      return std::ranges::any_of(sample.values(), [](const Value& value) {
        return value.kind == Value::Kind::Text && value.bytes.find_first_of(",/") != std::string_view::npos &&
               std::ranges::any_of(value.bytes, is_digit);
      });
    }
    if (question == ColumnQuestion::HoldsOnlyDates) return !holds(SampleKind::NotADate);
    // In an empty column, text such as `\x00ff` most likely comes from an export of blobs.
    const bool may_be_anything = column.type.type == Type::Untyped || column.type.type == Type::Uuid;
    return holds(SampleKind::Blob) || (may_be_anything && !holds(SampleKind::Some));
  };
}

}  // namespace upsert
