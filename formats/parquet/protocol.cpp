#include "formats/parquet/protocol.h"

#include <array>

namespace upsert::parquet_protocol {
namespace {

using FrameHead = std::array<char, 1 + sizeof(std::uint64_t)>;

}  // namespace

void send(const File& file, Frame frame, std::string_view payload) {
  FrameHead head{static_cast<char>(frame)};
  encoding::put_fixed<std::uint64_t>(&head[1], payload.size());
  file.write({head.data(), head.size()});
  file.write(payload);
}

std::optional<Frame> receive(const File& file, Bytes& payload) {
  FrameHead head{};
  if (file.read(head) < head.size()) return std::nullopt;
  const char* length = &head[1];
  const auto size = encoding::take_fixed<std::uint64_t>(length);
  payload.clear();
  if (file.read({payload.extend(size), size}) < size) return std::nullopt;
  return static_cast<Frame>(head[0]);
}

Bytes encode_fields(std::span<const Field> fields) {
  Bytes payload;
  for (const Field& field : fields) {
    const ColumnType& type = field.type.value();
    append_cell(payload, Value::text(field.name));
    for (const int number : {static_cast<int>(type.type), type.bits, type.precision.value_or(-1), type.scale}) {
      encoding::put_fixed(payload.extend(sizeof(int)), number);
    }
  }
  return payload;
}

std::vector<Field> decode_fields(std::string_view payload) {
  std::vector<Field> fields;
  for (const char* in = payload.data(); in != payload.data() + payload.size();) {
    const auto take_number = [&in] { return encoding::take_fixed<int>(in); };
    const std::string_view name = take_cell(in).bytes;
    ColumnType type{.type = static_cast<Type>(take_number()), .bits = take_number()};
    if (const int precision = take_number(); precision >= 0) type.precision = precision;
    type.scale = take_number();
    fields.push_back({std::string(name), type});
  }
  return fields;
}

}  // namespace upsert::parquet_protocol
