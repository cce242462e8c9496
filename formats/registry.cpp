#include "formats/registry.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/archive/compression.h"
#include "formats/csv/csv.h"
#include "formats/json/json.h"
#include "formats/parquet/parquet.h"
#include "formats/xlsx/xlsx.h"

namespace upsert {
namespace {

constexpr bool kIsText = true;

template <EscapeDialect Dialect>
constexpr Format dump_format(std::string_view name) {
  return {name, kIsText, [](const ReaderInput& input) { return read_dump(input, Dialect); },
          [](Output output) { return write_dump(std::move(output), Dialect); }};
}

// clang-format off
constexpr std::array kFormats{
    Format{"csv", kIsText, read_csv, write_csv},
    Format{"tsv", kIsText, read_tsv, write_tsv},
    Format{"txt", kIsText, read_csv, write_csv},
    Format{"dat", kIsText, read_csv, write_csv},
    dump_format<EscapeDialect::Either>("copy"),
    dump_format<EscapeDialect::Postgres>("postgres"),
    dump_format<EscapeDialect::Mysql>("mysql"),
    Format{"jsonl", kIsText, read_json_lines, write_json_lines},
    Format{"ndjson", kIsText, read_json_lines, write_json_lines},
    Format{"json", kIsText, read_json, write_json},
    Format{"xlsx", !kIsText, read_xlsx, write_xlsx},
    Format{"parquet", !kIsText, read_parquet, write_parquet},
};
// clang-format on

constexpr std::array kCompressions{
    Compression{"gz", "\x1F\x8B", read_gzip, write_gzip}, Compression{"zst", "\x28\xB5\x2F\xFD", read_zstd, write_zstd},
    Compression{"zst", "P*M\x18", read_zstd, write_zstd},  // pzstd starts with a skippable frame.
};

bool names_stream(std::string_view name) {
  return name == "-" || name.starts_with("/dev/std") || name.starts_with("/dev/fd/");
}

const Format* find_format(const std::string& name, const std::string& complaint) {
  const auto* format = std::ranges::find(kFormats, name, &Format::name);
  if (format == kFormats.end())
    throw setup_error("unknown-format"_code, complaint,
                      offer(any_value("format"), "give {} one of {}", format_names()));
  return format;
}

}  // namespace

std::string format_names() {
  std::string names;
  for (const Format& format : kFormats) names += fmt::format("{}{}", names.empty() ? "" : ", ", format.name);
  return names;
}

std::string format_named(std::string_view file_name, const std::optional<std::string>& chosen) {
  const bool is_compressed = std::ranges::count(kCompressions, ending_of(file_name), &Compression::ending) > 0;
  const std::string ending = ending_of(is_compressed ? file_name.substr(0, file_name.rfind('.')) : file_name);
  const std::string name = ascii_lower(chosen.value_or(names_stream(file_name) ? "csv" : ending));
  return name == "xlsm" ? "xlsx" : name;  // Its macros are never read.
}

FileType find_file_type(std::string_view file_name, const std::optional<std::string>& chosen) {
  const auto* compression = std::ranges::find(kCompressions, ending_of(file_name), &Compression::ending);
  const bool is_compressed = compression != kCompressions.end();
  const Format* format =
      find_format(format_named(file_name, chosen),
                  chosen ? "unknown format " + in_quotes(*chosen)
                         : fmt::format("the name {} does not tell the file's format", in_quotes(file_name)));
  if (is_compressed) require_text(*format);
  return {format, is_compressed ? compression : nullptr};
}

void require_text(const Format& format) {
  if (format.is_text) return;
  throw setup_error("unknown-format"_code,
                    fmt::format("only text can be compressed or zipped, and {} is not", format.name));
}

std::span<const Compression> compressions() { return kCompressions; }

std::string ending_of(std::string_view file_name) {
  const std::size_t period = file_name.rfind('.');
  return period == std::string_view::npos ? "" : ascii_lower(file_name.substr(period + 1));
}

}  // namespace upsert
