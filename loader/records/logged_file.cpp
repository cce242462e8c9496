#include "loader/records/logged_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <filesystem>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "loader/reports/json_output.h"
#include "sources/remote_name.h"

namespace upsert {
namespace {

constexpr std::string_view kVersionMark = "#version=";
constexpr std::size_t kVersionLength = 64;

LoggedFile parse_source(const boost::json::object& source) {
  const auto text = [&](std::string_view name) {
    return source.contains(name) ? std::string(source.at(name).as_string()) : std::string();
  };
  DeliveredFile file{.name = std::string(source.at("file").as_string()),
                     .sha256 = std::string(source.at("sha256").as_string()),
                     .sheet = text("sheet"),
                     .own_name = text("name")};
  if (source.contains("version")) file.name = with_version(file.name, text("version"));
  if (source.contains("size")) file.size = source.at("size").to_number<std::uint64_t>();
  return {.file = std::move(file), .was_passed_over = source.contains("passed_over"), .mode = text("mode")};
}

}  // namespace

bool LoggedFile::names(const DeliveredFile& other) const {
  const std::string normal = normal_name(other.name);
  if (!is_version_1) return without_version(file.name) == normal;
  return std::ranges::any_of(std::array{other.name, normal, "./" + normal}, [&](const std::string& name) {
    return (' ' + file.name + ' ').find(' ' + name + ' ') != std::string::npos;
  });
}

std::string sources_json(const Delivery& delivery, bool keeps_all) {
  boost::json::array sources;
  for (const DeliveredFile& file : delivery.files) {
    if (!file.is_loaded && !file.is_learnt && !keeps_all) continue;
    boost::json::object source{{"file", normal_name(file.name)}, {"sha256", file.sha256}};
    if (!file.sheet.empty()) source["sheet"] = json_text(file.sheet);
    if (const std::string version = version_in(file.name); !version.empty()) source["version"] = version;
    if (!file.own_name.empty()) source["name"] = file.own_name;
    if (file.size > 0) source["size"] = file.size;
    if (!delivery.mode.empty()) source["mode"] = delivery.mode;
    if (!file.is_loaded) source["passed_over"] = true;
    sources.emplace_back(std::move(source));
  }
  return serialise(sources);
}

std::vector<LoggedFile> parse_sources(const std::string& text) try {
  const boost::json::value sources = boost::json::parse(text);
  std::vector<LoggedFile> files;
  for (const boost::json::value& source : sources.as_array()) files.push_back(parse_source(source.as_object()));
  return files;
} catch (const std::exception&) {
  throw setup_error("bad-log-table"_code,
                    fmt::format("`log-table`: a row's sources, {}, are not as upsert wrote them"_msg, in_quotes(text)));
}

std::string with_version(const std::string& name, const std::string& version) {
  return fmt::format("{}{}{}", name, kVersionMark, version);
}

std::string without_version(const std::string& name) {
  return version_in(name).empty() ? name : name.substr(0, name.size() - kVersionMark.size() - kVersionLength);
}

std::string version_in(const std::string& name) {
  const std::size_t length = kVersionMark.size() + kVersionLength;
  const bool has_one =
      name.size() > length && name.compare(name.size() - length, kVersionMark.size(), kVersionMark) == 0;
  return has_one ? name.substr(name.size() - kVersionLength) : "";
}

std::string normal_name(const std::string& versioned) {
  const std::string name = without_version(versioned);
  return std::string(json_text(is_remote(name) ? name : std::filesystem::path(name).lexically_normal().string()));
}

FolderValues folder_values(const std::string& name, const FolderTest& counts) {
  FolderValues values;
  for (FolderColumn& folder : folder_columns_of(name)) {
    if (!counts || counts(folder.name)) values.emplace(std::move(folder.name), std::move(folder.value));
  }
  return values;
}

}  // namespace upsert
