#include "loader/formats/record_sink.h"

#include <utility>

#include "loader/formats/registry.h"

namespace upsert {

std::unique_ptr<RecordSink> open_sink(const File& file, std::string_view name, const std::optional<std::string>& format,
                                      std::vector<Field> fields) {
  const FileType type = find_file_type(name, format);
  Output output{.file = file,
                .content = type.compression != nullptr ? type.compression->write(file) : write_plain(file)};
  for (Field& field : fields) output.columns.push_back({std::move(field.name), field.type.value_or(ColumnType{})});
  return type.format->write(std::move(output));
}

}  // namespace upsert
