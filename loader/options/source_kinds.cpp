#include "loader/options/source_kinds.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "formats/registry.h"

namespace upsert {
namespace {

enum class SourceKind : std::uint8_t { Delimited, Dump, Json, JsonLines, Workbook, Parquet, Frame, Mappings, Database };
enum class IfIdle : std::uint8_t { Refuse, Tell };

struct SourceOption {
  std::string_view name;
  IfIdle if_idle;
  std::vector<SourceKind> kinds;
  bool (*is_given)(const LoadOptions&);
};

const std::vector<SourceOption>& source_options() {
  using enum SourceKind;
  using enum IfIdle;
  using Load = const LoadOptions&;
  // clang-format off
  static const std::vector<SourceOption> options{
      {"sheet", Refuse, {Workbook}, [](Load load) { return load.layout.sheet.has_value(); }},
      {"records", Refuse, {Json, JsonLines, Mappings}, [](Load load) { return load.layout.records.has_value(); }},
      {"flatten", Refuse, {Json, JsonLines, Mappings}, [](Load load) { return load.layout.nesting.flatten; }},
      {"skip-rows", Refuse, {Delimited, Dump, Workbook}, [](Load load) { return load.layout.skip_rows > 0U; }},
      {"skip-footer", Refuse, {Delimited, Dump, Workbook}, [](Load load) { return load.layout.skip_footer > 0U; }},
      {"columns", Refuse, {Delimited, Dump, Workbook}, [](Load load) { return !load.layout.columns.empty(); }},
      {"format", Tell, {Delimited, Dump, Json, JsonLines, Workbook, Parquet},
       [](Load load) { return load.layout.format.has_value(); }},
      {"encoding", Tell, {Delimited, Dump, Json, JsonLines}, [](Load load) { return load.layout.encoding.has_value(); }},
      {"delimiter", Tell, {Delimited, Dump}, [](Load load) { return load.layout.delimiter.has_value(); }},
      {"quote", Tell, {Delimited}, [](Load load) { return load.layout.quote != Layout().quote; }},
      {"escape", Tell, {Delimited}, [](Load load) { return !load.layout.escape.empty(); }},
      {"short-rows", Tell, {Delimited, Dump}, [](Load load) { return load.layout.short_rows; }},
      {"whole", Tell, {Delimited, Dump}, [](Load load) { return load.layout.is_whole; }},
      {"keep-spaces", Tell, {Delimited, Workbook}, [](Load load) { return load.keep_spaces; }},
      {"absent", Tell, {Json, JsonLines, Mappings}, [](Load load) { return load.absent_is_null; }},
      {"exact-keys", Tell, {Delimited, Dump, Json, JsonLines, Workbook, Parquet, Frame, Mappings},
       [](Load load) { return load.exact_keys; }},
      {"resent", Tell, {Delimited, Dump, Json, JsonLines, Workbook, Parquet}, [](Load load) { return load.resent.has_value(); }},
      {"optional", Tell, {Delimited, Dump, Json, JsonLines, Workbook, Parquet}, [](Load load) { return load.optional; }},
  };
  // clang-format on
  return options;
}

std::string_view name_of(SourceKind kind) {
  constexpr std::array kNames{"delimited text", "a dump",  "a JSON document", "JSON Lines", "a workbook",
                              "Parquet",        "a frame", "mappings",        "a database"};
  return kNames.at(static_cast<std::size_t>(kind));
}

SourceKind kind_of(const Part& part, const LoadOptions& load) {
  if (load.from_db) return SourceKind::Database;
  if (part.storage().holds_mappings) return SourceKind::Mappings;
  const std::string_view format = format_of(*part.open(), load.layout);
  const auto is = [&](auto... names) { return (... || (format == names)); };
  if (is("copy", "postgres", "mysql")) return SourceKind::Dump;
  if (is("json")) return SourceKind::Json;
  if (is("jsonl", "ndjson")) return SourceKind::JsonLines;
  if (is("xlsx")) return SourceKind::Workbook;
  if (is("parquet")) return SourceKind::Parquet;
  return format.empty() ? SourceKind::Frame : SourceKind::Delimited;
}

}  // namespace

bool applies_to(std::string_view option, const Part& part, const LoadOptions& load) try {
  const auto known = std::ranges::find(source_options(), option, &SourceOption::name);
  return known == source_options().end() || std::ranges::count(known->kinds, kind_of(part, load)) > 0;
} catch (const Failure&) {  // Reading the part reports that.
  return true;
}

void check_options_apply(const LoadOptions& load, std::span<const Part> parts, Notices& notices) {
  if (parts.empty()) return;
  for (const SourceOption& option : source_options()) {
    const auto takes_it = [&](const Part& part) { return applies_to(option.name, part, load); };
    if (!option.is_given(load) || std::ranges::any_of(parts, takes_it)) continue;
    const Problem idle{
        "idle-option"_code,
        fmt::format("{} does not apply to {}", option_named(option.name), name_of(kind_of(parts.front(), load))),
        offer(left_out(std::string(option.name)), "leave out {}"), parts.front().name()};
    if (option.if_idle == IfIdle::Refuse) throw Failure(ErrorKind::Setup, idle);
    notices.push_back(idle);
  }
}

}  // namespace upsert
