// Opening a file for reading or writing, through its compression and its format.
#include "formats/archive/zip.h"
#include "formats/csv/csv.h"
#include "formats/json/json.h"
#include "formats/parquet/parquet.h"
#include "formats/registry.h"
#include "formats/signatures.h"
#include "formats/stream/file_limits.h"
#include "formats/typed/reader.h"

namespace upsert {
namespace {

/// What a file holds once it is unpacked.
struct Content {
  const Format* format;
  std::function<std::unique_ptr<ByteSource>()> read;
  bool is_compressed;
};

Content zipped_content(const File& file, const Layout& layout) {
  const ZipArchive archive(file);
  const ZipArchive::Member member = archive.only_file();
  const FileType type = find_file_type(member.name, layout.format);
  require_text(*type.format);
  if (type.compression != nullptr)
    refuse(file, 0, "unreadable-file"_code, "the archive's file is compressed again", "unpack it first");
  return {type.format, [archive, member] { return archive.read(member); }, true};
}

Content find_content(const File& file, const Layout& layout) {
  check_signature(file, format_named(file.name(), layout.format), layout);
  if (ending_of(file.name()) == "zip") return zipped_content(file, layout);
  FileType type = find_file_type(file.name(), layout.format);
  if (type.format->is_text && type.compression == nullptr) {  // A pipe has no file name to show that it is compressed.
    if (starts_with_bytes(file, "PK\x03\x04")) return zipped_content(file, layout);
    for (const Compression& compression : compressions()) {
      if (starts_with_bytes(file, compression.signature)) type.compression = &compression;
    }
  }
  const auto read = type.compression != nullptr ? type.compression->read : read_plain;
  return {type.format, [&file, read] { return read(file); }, type.compression != nullptr};
}

}  // namespace

std::unique_ptr<RecordSource> open_source(const File& file, const Layout& layout, const HeaderTest& is_header,
                                          const HeaderTest& names_columns) {
  if (is_typed_file(file)) return read_typed_file(file);
  const Content content = find_content(file, layout);
  return content.format->read({file, layout, is_header, content.read, content.is_compressed, names_columns});
}

std::unique_ptr<RecordSource> open_slice(const File& file, const Slice& slice, const LineSyntax& syntax) {
  if (syntax.records == LineSyntax::Records::Typed) return read_typed_slice(file, slice);
  if (syntax.records == LineSyntax::Records::Parquet) return read_parquet_slice(file, slice);
  TextWindow text(file, {read_range(file, slice.offset, slice.size), "UTF-8"});
  return (syntax.json ? resume_json_lines : resume_csv)(std::move(text), slice.line, syntax);
}

std::string_view format_of(const File& file, const Layout& layout) {
  return is_typed_file(file) ? "" : find_content(file, layout).format->name;
}

bool unpacks_to_nothing(const File& file, const Layout& layout) {
  if (is_typed_file(file)) return false;
  const Content content = find_content(file, layout);
  char first = 0;
  return content.is_compressed && content.read()->read({&first, 1}) == 0;
}

std::unique_ptr<RecordSink> open_sink(const File& file, std::string_view name, const std::optional<std::string>& format,
                                      std::vector<Field> fields) {
  if (ending_of(name) == "xlsm") {
    throw setup_error("unknown-format"_code, "Excel opens an .xlsm only if it has macros", "end the name in .xlsx");
  }
  const FileType type = find_file_type(name, format);
  Output output{.file = file,
                .content = type.compression != nullptr ? type.compression->write(file) : write_plain(file)};
  for (Field& field : fields) output.columns.push_back({std::move(field.name), field.type.value_or(ColumnType{})});
  return type.format->write(std::move(output));
}

}  // namespace upsert
