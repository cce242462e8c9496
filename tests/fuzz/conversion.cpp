// Any cell into any column. A value that is accepted must read back from its own text as itself.
#include "core/values/conversion.h"

#include <array>
#include <cmath>

#include "core/values/comparer.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/support/storage.h"

namespace upsert::fuzz {
namespace {

ColumnType take_type(std::string_view& input) {
  ColumnType type{.type = static_cast<Type>(take_choice(input, static_cast<unsigned>(Type::TimeOfDay) + 1))};
  const unsigned variant = take_choice(input, 4);
  if (type.type == Type::Untyped || type.type == Type::TimeOfDay || (variant == 0 && type.type != Type::Instant)) {
    type.stores = kFourKinds;
  }
  type.prefers_numbers = type.type == Type::Untyped && variant == 1;
  type.padded = type.type == Type::Text && variant == 2;
  if (!type.stores.any_kind && variant >= 2) {
    type.bits = 32;
    type.precision = 5;
    type.scale = 2;
  }
  return type;
}

Spelling take_spelling(std::string_view& input) {
  Spelling spelling{.keep_spaces = take_choice(input, 2) == 0,
                    .decimal_mark = {static_cast<DecimalMark>(take_choice(input, 3))}};
  constexpr std::array kFormats{"%d/%m/%Y",     "%m/%d/%y %H:%M", "%b %Y", "%d %b %y %H:%M %p", "%F %T%z", "%s",
                                "milliseconds", "microseconds",   "excel"};
  for (unsigned count = take_choice(input, 3); count > 0; --count) {
    spelling.date_formats.value.emplace_back(kFormats.at(take_choice(input, kFormats.size())));
  }
  spelling.percent = static_cast<Percent>(take_choice(input, 3));
  if (take_choice(input, 2) == 0) spelling.first_year = 1950;
  if (take_choice(input, 4) == 0) spelling.nulls = {"NA", "-999", "NaN", "#N/A"};
  spelling.points_may_group = take_choice(input, 2) == 0;
  spelling.refuses_rounded_ids = take_choice(input, 2) == 0;
  spelling.counts_days_from_1904 = take_choice(input, 2) == 0;
  if (take_choice(input, 2) == 0) spelling.timezone = "America/New_York";
  return spelling;
}

}  // namespace

void test_input(std::string_view input) {
  const Column column{.name = "a", .type = take_type(input)};
  Converter converter(column, take_spelling(input));
  const auto kind = static_cast<Cell::Kind>(take_choice(input, static_cast<unsigned>(Cell::Kind::Error) + 1));
  if (kind != Cell::Kind::Binary && !is_utf8(input)) return;

  Value value;
  // A converter remembers things such as the column's currency, so the cell may follow another.
  if (const std::size_t bar = input.find('|'); bar != std::string_view::npos) {
    converter.convert({kind, input.substr(0, bar)}, value);
    input.remove_prefix(bar + 1);
  }
  if (!converter.convert({kind, input}, value)) {
    require(kind == Cell::Kind::Error || !converter.problem().message.empty());
    return;
  }
  // These two take their meaning from the cell's kind, which text does not carry.
  if (!value.has_content() || column.type.type == Type::Untyped || column.type.type == Type::Other) return;
  const std::string text = to_text(presentable(column.type, value));
  Converter plain(column, {});
  Value again;
  require(plain.convert({Cell::Kind::Quoted, text}, again));
  require(again == value || (value.kind == Value::Kind::Real && std::isnan(value.as_real())));
}

}  // namespace upsert::fuzz
