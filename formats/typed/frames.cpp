#include "formats/typed/frames.h"

#include <cstring>
#include <string>

#include "core/base/text.h"
#include "core/rows/cells.h"

namespace upsert::typed {
namespace {

constexpr int kUnset = -1;

/// A field as it is sent. Its name follows it.
struct EncodedField {
  int type;
  int bits;
  int precision;
  int scale;
  int is_json;
  std::uint32_t name_size;
};

}  // namespace

FrameHead FrameHead::decode(const Encoded& bytes) {
  const char* size = &bytes[1];
  return {static_cast<Frame>(bytes[0]), encoding::take_fixed<std::uint64_t>(size)};
}

void send(const File& file, Frame frame, std::string_view payload) {
  FrameHead::Encoded head{static_cast<char>(frame)};
  encoding::put_fixed<std::uint64_t>(&head[1], payload.size());
  file.write({head.data(), head.size()});
  file.write(payload);
}

std::optional<Frame> receive(const File& file, Bytes& payload) {
  FrameHead::Encoded bytes{};
  if (file.read(bytes) < bytes.size()) return std::nullopt;
  const auto [frame, size] = FrameHead::decode(bytes);
  payload.clear();
  if (file.read({payload.extend(size), size}) < size) return std::nullopt;
  return frame;
}

Bytes encode_fields(std::span<const Field> fields) {
  Bytes payload;
  payload.append(kSignature);
  for (const Field& field : fields) {
    const std::string name = is_utf8(field.name) ? field.name : printable(field.name);
    const ColumnType type = field.type.value_or(ColumnType{});
    encoding::put_fixed(payload.extend(sizeof(EncodedField)),
                        EncodedField{.type = field.type ? static_cast<int>(type.type) : kUnset,
                                     .bits = type.bits,
                                     .precision = type.precision.value_or(kUnset),
                                     .scale = type.scale,
                                     .is_json = type.is_json ? 1 : 0,
                                     .name_size = static_cast<std::uint32_t>(name.size())});
    payload.append(name);
  }
  return payload;
}

std::optional<std::vector<Field>> decode_fields(std::string_view payload) {
  if (!payload.starts_with(kSignature)) return std::nullopt;
  payload.remove_prefix(kSignature.size());
  std::vector<Field> fields;
  while (!payload.empty()) {
    EncodedField sent{};
    if (payload.size() < sizeof sent) return std::nullopt;
    std::memcpy(&sent, payload.data(), sizeof sent);
    const std::string_view name = payload.substr(sizeof sent, sent.name_size);
    if (name.size() != sent.name_size || !is_utf8(name)) return std::nullopt;
    if (sent.type < kUnset || sent.type > static_cast<int>(Type::Interval)) return std::nullopt;
    payload.remove_prefix(sizeof sent + name.size());

    Field& field = fields.emplace_back(Field{std::string(name)});
    if (sent.type == kUnset) continue;
    field.type = {
        .type = static_cast<Type>(sent.type), .bits = sent.bits, .scale = sent.scale, .is_json = sent.is_json != 0};
    if (sent.precision >= 0) field.type->precision = sent.precision;
  }
  return fields;
}

}  // namespace upsert::typed
