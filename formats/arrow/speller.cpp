#include "formats/arrow/speller.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/arrow/buffers.h"
#include "formats/arrow/json_builder.h"
#include "formats/arrow/scalars.h"

namespace upsert {
namespace {

/// Makes the speller of one array. Each kind of array gives `for_each_slot` a function that spells the value in a slot.
class SpellerMaker {
 public:
  SpellerMaker(const ArrowType& type, const ArrowArray& array) : type_(type), array_(array) {}

  Speller make() const {
    switch (type_.id) {
      case Id::Unreadable: return unreadable();
      case Id::Null: return [](std::int64_t /*row*/, Bytes& /*scratch*/) { return Cell{Kind::Null}; };
      case Id::Boolean:
      case Id::ByteBoolean: return booleans();
      case Id::Signed:
      case Id::Unsigned: return integers();
      case Id::Real: return reals();
      case Id::Decimal: return decimals();
      case Id::Text: return strings(Kind::Quoted);
      case Id::Json: return strings(Kind::Json);
      case Id::Binary: return strings(Kind::Binary);
      case Id::Uuid: return uuids();
      case Id::Date: return dates();
      case Id::TimeOfDay: return times(spell_time_of_day);
      case Id::Timestamp: return times(std::bind_front(spell_timestamp, Value::Kind::Timestamp));
      case Id::Instant: return times(std::bind_front(spell_timestamp, Value::Kind::Instant));
      case Id::Duration: return times(std::bind_front(spell_interval, 0, 0));
      case Id::Interval: return intervals();
      case Id::List: return lists();
      case Id::Map: return maps();
      case Id::Struct: return structs();
      case Id::Union: return unions();
      case Id::RunEnds: return runs();
      case Id::Dictionary: return dictionary_entries();
    }
    throw MalformedArray();
  }

 private:
  using Id = ArrowType::Id;
  using Extent = ArrowType::Extent;
  using Kind = Cell::Kind;
  using Slot = std::int64_t;

  /// The bytes of a text, or the rows of a list's child.
  struct Span {
    std::int64_t start;
    std::int64_t size;
  };

  /// A speller that checks the row, handles nulls, and leaves other values to `spell(slot, scratch)`.
  template <typename Spell>
  Speller for_each_slot(Spell spell) const {
    return [validity = ArrowBuffer::validity_of(array_), offset = array_.offset, length = array_.length,
            spell = std::move(spell)](std::int64_t row, Bytes& scratch) {
      if (row < 0 || row >= length) throw MalformedArray();
      return validity.bit(offset + row) ? spell(offset + row, scratch) : Cell{Kind::Null};
    };
  }

  /// Like `for_each_slot`, but calls `spell(number, scratch)`.
  template <typename Number, typename Spell>
  Speller for_each(Spell spell) const {
    return for_each_slot([values = buffer(1), spell](Slot slot, Bytes& scratch) {
      return spell(values.template at<Number>(slot), scratch);
    });
  }

  ArrowBuffer buffer(std::int64_t place) const { return {array_, place}; }
  Speller child(std::size_t place) const { return make_child_speller(type_, array_, place); }

  /// A function from a slot to its Span, for all lists, and for all texts but those in views.
  auto spans() const {
    const bool is_fixed = type_.extent == Extent::Fixed;
    return [extent = type_.extent, width = type_.width, offsets = buffer(is_fixed ? 0 : 1),
            sizes = buffer(type_.extent == Extent::Views ? 2 : 0)](Slot slot) -> Span {
      if (extent == Extent::Fixed) return {slot * width, width};
      const std::int64_t start = offsets.signed_at(slot, width);
      return {start,
              extent == Extent::Views ? sizes.signed_at(slot, width) : offsets.signed_at(slot + 1, width) - start};
    };
  }

  Speller unreadable() const {
    std::string message =
        fmt::format("the type {} cannot be read; write the column as text, or `ignore` it"_msg, type_.type_name);
    return for_each_slot([message = std::move(message)](Slot, Bytes&) { return Cell{Kind::Error, message}; });
  }

  Speller booleans() const {
    return for_each_slot([values = buffer(1), is_packed = type_.id == Id::Boolean](Slot slot, Bytes& scratch) {
      return spelt(Kind::Boolean, Value::boolean(is_packed ? values.bit(slot) : values.at<char>(slot) != 0), scratch);
    });
  }

  Speller integers() const {
    return for_each_slot(
        [values = buffer(1), width = type_.width, is_signed = type_.id == Id::Signed](Slot slot, Bytes& scratch) {
          return is_signed ? spelt(Kind::Number, Value::integer(values.signed_at(slot, width)), scratch)
                           : spell_unsigned(values.unsigned_at(slot, width), scratch);
        });
  }

  Speller reals() const {
    if (type_.width == 2) return for_each<std::uint16_t>(spell_half_float);
    if (type_.width == 4) return for_each<float>(spell_float);
    return for_each<double>([](double real, Bytes& scratch) { return spelt(Kind::Float, Value::real(real), scratch); });
  }

  Speller decimals() const {
    return for_each_slot([values = buffer(1), width = type_.width, scale = type_.scale](Slot slot, Bytes& scratch) {
      return spell_decimal(values.bytes(slot * width, width), scale, scratch);
    });
  }

  Speller strings(Kind kind) const {
    if (type_.extent == Extent::Views) return string_views(kind);
    const ArrowBuffer data = buffer(type_.extent == Extent::Fixed ? 1 : 2);
    return for_each_slot([kind, data, span_of = spans()](Slot slot, Bytes& /*scratch*/) {
      const Span span = span_of(slot);
      return Cell{kind, data.bytes(span.start, span.size)};
    });
  }

  /// A view is four 32-bit numbers: the size, and then either a short text itself, or a prefix, a buffer and an offset.
  Speller string_views(Kind kind) const {
    return for_each_slot([kind, views = buffer(1), array = &array_](Slot slot, Bytes& /*scratch*/) {
      constexpr std::int32_t kLongestInline = 12;
      const auto part = [&](int place) -> std::int64_t { return views.at<std::int32_t>(4 * slot + place); };
      if (part(0) <= kLongestInline) return Cell{kind, views.bytes(16 * slot + 4, part(0))};
      return Cell{kind, ArrowBuffer(*array, 2 + part(2)).bytes(part(3), part(0))};
    });
  }

  Speller uuids() const {
    return for_each_slot([values = buffer(1)](Slot slot, Bytes& scratch) {
      append_uuid(scratch, values.bytes(16 * slot, 16));
      return Cell{Kind::Quoted, scratch.view()};
    });
  }

  Speller dates() const {
    if (type_.width == 4) return for_each<std::int32_t>(spell_date);
    return for_each<std::int64_t>([](std::int64_t millis, Bytes& scratch) {
      return spell_date(std::chrono::floor<std::chrono::days>(std::chrono::milliseconds(millis)).count(), scratch);
    });
  }

  template <typename Spell>
  Speller times(Spell spell) const {
    return for_each_slot(
        [spell, values = buffer(1), width = type_.width, per_second = type_.per_second](Slot slot, Bytes& scratch) {
          return spell(Ticks{values.signed_at(slot, width), per_second}, scratch);
        });
  }

  /// By its width, an interval is months; or days and milliseconds; or months, days and nanoseconds.
  Speller intervals() const {
    return for_each_slot([values = buffer(1), width = type_.width](Slot slot, Bytes& scratch) {
      const auto part = [&](int place) { return values.at<std::int32_t>(slot * (width / 4) + place); };
      if (width == 4) return spell_interval(part(0), 0, {0, 1}, scratch);
      if (width == 8) return spell_interval(0, part(0), {part(1), 1000}, scratch);
      return spell_interval(part(0), part(1), {values.at<std::int64_t>(2 * slot + 1), 1'000'000'000}, scratch);
    });
  }

  Speller lists() const {
    return for_each_slot([element = child(0), span_of = spans()](Slot slot, Bytes& scratch) {
      const Span span = span_of(slot);
      JsonBuilder json(scratch, "[]");
      for (std::int64_t row = span.start; row < span.start + span.size; ++row) json.add_value(element, row);
      return json.finish();
    });
  }

  Speller maps() const {
    if (array_.n_children != 1) throw MalformedArray();
    const ArrowArray& entries = *array_.children[0];
    return for_each_slot([key = make_child_speller(type_.children[0], entries, 0),
                          item = make_child_speller(type_.children[0], entries, 1), offset = entries.offset,
                          span_of = spans()](Slot slot, Bytes& scratch) {
      const Span span = span_of(slot);
      JsonBuilder json(scratch, "{}");
      for (std::int64_t row = offset + span.start; row < offset + span.start + span.size; ++row) {
        json.add_name(key, row);
        json.add_value(item, row);
      }
      return json.finish();
    });
  }

  Speller structs() const {
    std::vector<std::pair<std::string, Speller>> members;
    members.reserve(type_.children.size());
    for (const ArrowType& member : type_.children) members.emplace_back(member.name, child(members.size()));
    return for_each_slot([members = std::move(members)](Slot slot, Bytes& scratch) {
      JsonBuilder json(scratch, "{}");
      for (const auto& [name, member] : members) {
        json.add_name({Kind::Quoted, name});
        json.add_value(member, slot);
      }
      return json.finish();
    });
  }

  /// A union has no bitmap of nulls, so its type codes come first. A dense one then has offsets into its children.
  Speller unions() const {
    std::vector<Speller> members;
    while (members.size() < type_.children.size()) members.push_back(child(members.size()));
    const bool is_dense = type_.extent == Extent::Offsets;
    return [members = std::move(members), codes = type_.codes, is_dense, chosen = buffer(0),
            rows = buffer(is_dense ? 1 : 0), offset = array_.offset,
            length = array_.length](std::int64_t row, Bytes& scratch) {
      if (row < 0 || row >= length) throw MalformedArray();
      const Slot slot = offset + row;
      const auto code = std::ranges::find(codes, chosen.at<std::int8_t>(slot));
      if (code == codes.end()) throw MalformedArray();
      return members[static_cast<std::size_t>(code - codes.begin())](is_dense ? rows.at<std::int32_t>(slot) : slot,
                                                                     scratch);
    };
  }

  /// The first child holds the slot at which each run ends, and the second holds the run's value.
  Speller runs() const {
    Speller value = child(1);
    const ArrowArray& ends = *array_.children[0];
    std::vector<Slot> slots(static_cast<std::size_t>(ends.length));
    for (Slot run = ends.offset; Slot & end : slots)
      end = ArrowBuffer(ends, 1).signed_at(run++, type_.children[0].width);
    return for_each_slot([value = std::move(value), slots = std::move(slots)](Slot slot, Bytes& scratch) {
      return value(std::ranges::upper_bound(slots, slot) - slots.begin(), scratch);
    });
  }

  Speller dictionary_entries() const {
    if (array_.dictionary == nullptr) throw MalformedArray();
    const ArrowType& index = type_.children[0];
    return for_each_slot([entry = make_speller(type_.children[1], *array_.dictionary), indexes = buffer(1),
                          width = index.width, is_signed = index.id == Id::Signed](Slot slot, Bytes& scratch) {
      return entry(
          is_signed ? indexes.signed_at(slot, width) : static_cast<std::int64_t>(indexes.unsigned_at(slot, width)),
          scratch);
    });
  }

  const ArrowType& type_;
  const ArrowArray& array_;
};

}  // namespace

Speller make_speller(const ArrowType& type, const ArrowArray& array) { return SpellerMaker(type, array).make(); }

Speller make_child_speller(const ArrowType& type, const ArrowArray& array, std::size_t place) {
  if (array.n_children != std::ssize(type.children)) throw MalformedArray();
  return make_speller(type.children[place], *array.children[place]);
}

}  // namespace upsert
