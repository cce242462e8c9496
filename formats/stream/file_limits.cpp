#include "formats/stream/file_limits.h"

#include <fmt/format.h>

#include <utility>

#include "core/base/problem.h"

namespace upsert {

void refuse(const File& file, std::uint64_t line, Code code, std::string message, Hint hint) {
  throw Failure(ErrorKind::BadFile, Problem{std::move(code), std::move(message), std::move(hint), file.name(), line});
}

void refuse_empty_file(const File& file) { refuse(file, 0, "empty-file"_code, "the file is empty"); }

void refuse_long_record(const File& file, std::uint64_t line) {
  refuse(file, line, "too-large"_code,
         fmt::format("the record is longer than the limit of {} MiB", kMaxRecordBytes / kMebibyte));
}

void refuse_deep_json(const File& file, std::uint64_t line) {
  refuse(file, line, "too-large"_code, fmt::format("the JSON nests deeper than the limit of {}", kMaxJsonDepth));
}

void refuse_many_columns(const File& file, std::uint64_t line) {
  refuse(file, line, "too-large"_code, fmt::format("the file has more than the limit of {} columns", kMaxColumns));
}

}  // namespace upsert
