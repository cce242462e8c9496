#include "formats/arrow/arrow_type.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <span>
#include <utility>

#include "core/rows/cells.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

using Id = ArrowType::Id;

constexpr std::int64_t kMilli = 1'000;
constexpr std::int64_t kMicro = 1'000'000;
constexpr std::int64_t kNano = 1'000'000'000;

/// The formats that take no parameters.
const std::map<std::string_view, ArrowType>& plain_formats() {
  using enum Id;
  using enum ArrowType::Extent;
  // clang-format off
  static const std::map<std::string_view, ArrowType> formats{
      {"n", {Null}}, {"b", {Boolean}},
      {"c", {Signed, 1}}, {"s", {Signed, 2}}, {"i", {Signed, 4}}, {"l", {Signed, 8}},
      {"C", {Unsigned, 1}}, {"S", {Unsigned, 2}}, {"I", {Unsigned, 4}}, {"L", {Unsigned, 8}},
      {"e", {Real, 2}}, {"f", {Real, 4}}, {"g", {Real, 8}},
      {"u", {Text, 4, Offsets}}, {"U", {Text, 8, Offsets}}, {"vu", {Text, 0, Views}},
      {"z", {Binary, 4, Offsets}}, {"Z", {Binary, 8, Offsets}}, {"vz", {Binary, 0, Views}},
      {"tdD", {Date, 4}}, {"tdm", {Date, 8, Fixed, kMilli}},
      {"tts", {TimeOfDay, 4, Fixed, 1}}, {"ttm", {TimeOfDay, 4, Fixed, kMilli}},
      {"ttu", {TimeOfDay, 8, Fixed, kMicro}}, {"ttn", {TimeOfDay, 8, Fixed, kNano}},
      {"tss", {Timestamp, 8, Fixed, 1}}, {"tsm", {Timestamp, 8, Fixed, kMilli}},
      {"tsu", {Timestamp, 8, Fixed, kMicro}}, {"tsn", {Timestamp, 8, Fixed, kNano}},
      {"tDs", {Duration, 8, Fixed, 1}}, {"tDm", {Duration, 8, Fixed, kMilli}},
      {"tDu", {Duration, 8, Fixed, kMicro}}, {"tDn", {Duration, 8, Fixed, kNano}},
      {"tiM", {Interval, 4}}, {"tiD", {Interval, 8}}, {"tin", {Interval, 16}},
      {"+l", {List, 4, Offsets}}, {"+L", {List, 8, Offsets}}, {"+vl", {List, 4, Views}}, {"+vL", {List, 8, Views}},
      {"+m", {Map, 4, Offsets}}, {"+s", {Struct}}, {"+r", {RunEnds}},
  };
  // clang-format on
  return formats;
}

/// Parses `19,10,256`. Any other text gives no numbers.
std::vector<int> parameters_in(std::string_view text) {
  std::vector<int> numbers;
  for (const char* next = text.begin();; ++next) {
    const auto [end, error] = std::from_chars(next, text.end(), numbers.emplace_back());
    if (error != std::errc() || (end != text.end() && *end != ',')) return {};
    if (end == text.end()) return numbers;
    next = end;
  }
}

ArrowType decimal_of(std::span<const int> parameters) {
  constexpr int kWidestScale = 1000;
  const int bits = parameters.size() == 3 ? parameters[2] : 128;
  const bool is_sound = (bits == 32 || bits == 64 || bits == 128 || bits == 256) && parameters[0] > 0 &&
                        parameters[1] >= -kWidestScale && parameters[1] <= kWidestScale;
  if (!is_sound) return {};
  return {.id = Id::Decimal, .width = bits / 8, .precision = parameters[0], .scale = parameters[1]};
}

ArrowType parse_format(std::string_view format) {
  const std::size_t colon = format.find(':');
  const std::string_view head = format.substr(0, colon);
  const std::string_view tail = colon == std::string_view::npos ? "" : format.substr(colon + 1);
  if (const auto plain = plain_formats().find(head); plain != plain_formats().end()) {
    ArrowType type = plain->second;
    if (type.id == Id::Timestamp && !tail.empty()) type.id = Id::Instant;  // With any zone, the count is in UTC.
    return type;
  }
  std::vector<int> parameters = parameters_in(tail);
  if (head == "d" && parameters.size() >= 2) return decimal_of(parameters);
  if (head == "+us") return {.id = Id::Union, .codes = std::move(parameters)};
  if (head == "+ud")
    return {.id = Id::Union, .width = 4, .extent = ArrowType::Extent::Offsets, .codes = std::move(parameters)};
  if (parameters.size() != 1 || parameters[0] < 0) return {};
  if (head == "w") return {Id::Binary, parameters[0]};
  return head == "+w" ? ArrowType{Id::List, parameters[0]} : ArrowType{};
}

bool has_fitting_children(const ArrowType& type) {
  const std::vector<ArrowType>& children = type.children;
  const auto starts_with_integers = [&] { return children[0].id == Id::Signed || children[0].id == Id::Unsigned; };
  switch (type.id) {
    case Id::List: return children.size() == 1;
    case Id::Map: return children.size() == 1 && children[0].id == Id::Struct && children[0].children.size() == 2;
    case Id::Union: return children.size() == type.codes.size();
    case Id::RunEnds:
    case Id::Dictionary: return children.size() == 2 && starts_with_integers();
    default: return true;
  }
}

/// Any other extension is read as its storage.
void apply_extension(ArrowType& type, std::string_view extension) {
  const auto refuse_as = [&](std::string_view name) {
    type.id = Id::Unreadable;
    type.type_name = name;
  };
  if (extension == "arrow.uuid" && type.id == Id::Binary && type.width == 16) type.id = Id::Uuid;
  if (extension == "arrow.json" && type.id == Id::Text) type.id = Id::Json;
  if (extension == "arrow.bool8" && type.id == Id::Signed && type.width == 1) type.id = Id::ByteBoolean;
  // Without its type, the storage of these means nothing.
  if (extension == "arrow.opaque" && type.id == Id::Binary) refuse_as("that only its writer knows");
  if (extension == "pandas.period") refuse_as("pandas.Period");
  if (extension == "upsert.python_object") refuse_as("of this Python object");
  if (extension == "arrow.parquet.variant") refuse_as("VARIANT");
}

/// The value under `key` in the schema's metadata, or nothing.
std::string_view find_metadata(const ArrowSchema& schema, std::string_view key) {
  const char* in = schema.metadata;
  const auto take_text = [&in] {
    const auto size = encoding::take_fixed<std::uint32_t>(in);
    return std::string_view(std::exchange(in, in + size), size);
  };
  for (auto pairs = in != nullptr ? encoding::take_fixed<std::int32_t>(in) : 0; pairs > 0; --pairs) {
    const std::string_view name = take_text();
    const std::string_view value = take_text();
    if (name == key) return value;
  }
  return {};
}

ArrowType parse_nested_type(const ArrowSchema& schema, std::size_t depth) {
  ArrowType type = depth <= kMaxJsonDepth ? parse_format(schema.format) : ArrowType{};
  if (type.id != Id::Unreadable) {
    for (const ArrowSchema* child : std::span(schema.children, static_cast<std::size_t>(schema.n_children))) {
      type.children.push_back(parse_nested_type(*child, depth + 1));
    }
    if (schema.dictionary != nullptr) {
      type = {.id = Id::Dictionary, .children = {type, parse_nested_type(*schema.dictionary, depth + 1)}};
    }
  }
  if (!has_fitting_children(type)) type.id = Id::Unreadable;
  type.name = schema.name != nullptr ? schema.name : "";
  type.type_name = std::string("with Arrow's format \"") + schema.format + '"';
  apply_extension(type, find_metadata(schema, "ARROW:extension:name"));
  return type;
}

}  // namespace

ArrowType parse_arrow_type(const ArrowSchema& schema) { return parse_nested_type(schema, 0); }

std::optional<ColumnType> column_type_for(const ArrowType& type) {
  const int bits = std::min(type.width, 8) * 8;
  switch (type.id) {
    case Id::Boolean:
    case Id::ByteBoolean: return ColumnType{Type::Boolean};
    case Id::Signed: return ColumnType{.type = Type::Integer, .bits = std::max(bits, 16)};
    case Id::Unsigned:
      if (bits == 64) return ColumnType{.type = Type::Decimal, .precision = 20};
      return ColumnType{.type = Type::Integer, .bits = bits * 2};
    case Id::Real: return ColumnType{.type = Type::Real, .bits = std::max(bits, 32)};
    case Id::Decimal:
      return ColumnType{.type = Type::Decimal,
                        .precision = std::max(type.precision - std::min(type.scale, 0), type.scale),
                        .scale = std::max(type.scale, 0)};
    case Id::Binary: return ColumnType{Type::Blob};
    case Id::Uuid: return ColumnType{Type::Uuid};
    case Id::Date: return ColumnType{Type::Date};
    case Id::Timestamp: return ColumnType{Type::Timestamp};
    case Id::Instant: return ColumnType{Type::Instant};
    case Id::TimeOfDay: return ColumnType{Type::TimeOfDay};
    case Id::Duration:
    case Id::Interval: return ColumnType{Type::Interval};
    case Id::Json:
    case Id::List:
    case Id::Map:
    case Id::Struct: return ColumnType{Type::Json};
    case Id::Union: return std::nullopt;
    case Id::RunEnds:
    case Id::Dictionary: return column_type_for(type.children[1]);
    default: return ColumnType{Type::Text};
  }
}

}  // namespace upsert
