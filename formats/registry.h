// Opens a file for reading or writing. Also lists the known formats and compressions, and picks them by file name.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/common/input.h"
#include "formats/common/line_syntax.h"
#include "formats/common/output.h"
#include "formats/stream/byte_sink.h"

namespace upsert {

struct Format {
  std::string_view name;  ///< Also the ending of a file's name.
  bool is_text;           ///< Only text can be compressed: the other formats are not read from front to back.
  std::unique_ptr<RecordSource> (*read)(const ReaderInput&);
  std::unique_ptr<RecordSink> (*write)(Output);
};

struct Compression {
  std::string_view ending;
  std::string_view signature;  ///< A file's first bytes, with which no text starts.
  std::unique_ptr<ByteSource> (*read)(const File&);
  std::unique_ptr<ByteSink> (*write)(const File&);
};

struct FileType {
  const Format* format;
  const Compression* compression;  ///< Null if there is none.
};

/// Opens a regular `file`, which must outlive the source. The format comes from `layout`, or else from the file's name;
/// `-` is CSV. Only `read_at` is used, so a file can be opened any number of times. If no row passes `is_header`, the
/// row that looks most like a header is taken, and the caller reports the columns that it lacks. A typed record file
/// (formats/typed/writer.h) is known by its first bytes, and no name or layout applies to it.
///
/// A load with no key has no `is_header`. If it has a table, `names_columns` counts the names that are its columns,
/// which tells a JSON object that is one record from one that wraps the records.
std::unique_ptr<RecordSource> open_source(const File& file, const Layout& layout, const HeaderTest& is_header,
                                          const HeaderTest& names_columns = {});

/// Opens one `slice` of the lines that a source has handed over. `file` holds the slice, and must outlive the result.
std::unique_ptr<RecordSource> open_slice(const File& file, const Slice& slice, const LineSyntax& syntax);

/// The name of the format in which `open_source` reads `file`. It is empty for a typed record file.
std::string_view format_of(const File& file, const Layout& layout);

/// Whether `file` is compressed, and holds no bytes once it is unpacked. Throws as `open_source` does.
bool unpacks_to_nothing(const File& file, const Layout& layout);

/// Starts to write into the empty `file`, which must outlive the sink. The format is `format`, or else the one that
/// `name` ends in, and `name` also tells the compression. A field without a type is text. A name or a format that
/// cannot be written is ErrorKind::Setup.
std::unique_ptr<RecordSink> open_sink(const File& file, std::string_view name, const std::optional<std::string>& format,
                                      std::vector<Field> fields);

/// The format and compression that the ending of `file_name` gives. A `chosen` format overrides the name's. Throws
/// ErrorKind::Setup if the format is unknown, or is compressed and not text.
FileType find_file_type(std::string_view file_name, const std::optional<std::string>& chosen);

/// The name of the format that is `chosen`, or else that `file_name` tells. It need not be a known one.
std::string format_named(std::string_view file_name, const std::optional<std::string>& chosen);

/// The names of all formats, for messages: `csv, tsv, ...`.
std::string format_names();

/// Throws ErrorKind::Setup for a format that cannot be read or written through a compression.
void require_text(const Format& format);

std::span<const Compression> compressions();

/// What follows the last period of `file_name`, in lower case.
std::string ending_of(std::string_view file_name);

}  // namespace upsert
