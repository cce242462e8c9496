// Includes run one way: loader -> workers -> dialects -> core.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>

#include "tests/support/scratch.h"

namespace upsert::test {
namespace {

/// Each may include those before it.
constexpr std::array<std::string_view, 5> kLayers{"core/", "dialects/", "workers/", "loader/", "tests/"};

bool may_include(std::string_view file, std::string_view header) {
  if (header.ends_with("sqlite3.h")) return file.starts_with("dialects/sqlite/");
  if (header.ends_with("libpq-fe.h")) return file.starts_with("dialects/postgres/");
  if (header.starts_with("..")) return false;
  const auto layer_of = [](std::string_view path) {
    return std::ranges::find_if(kLayers, [&](std::string_view layer) { return path.starts_with(layer); });
  };
  return layer_of(header) == kLayers.end() || layer_of(header) <= layer_of(file);
}

std::vector<std::string> headers_in(const std::string& source) {
  std::vector<std::string> headers;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("#include ")) continue;
    const std::size_t start = line.find_first_of("<\"") + 1;
    headers.push_back(line.substr(start, line.find_first_of(">\"", start) - start));
  }
  return headers;
}

TEST(Layers, TheRuleRefusesWhatItShould) {
  EXPECT_TRUE(may_include("loader/cli/main.cpp", "core/text.h"));
  EXPECT_TRUE(may_include("dialects/sqlite/dialect.cpp", "sqlite3.h"));
  EXPECT_FALSE(may_include("core/text.cpp", "dialects/dialect.h"));
  EXPECT_FALSE(may_include("core/text.cpp", "../loader/options.h"));
  EXPECT_FALSE(may_include("workers/write.cpp", "libpq-fe.h"));
}

TEST(Layers, TheSourcesKeepToIt) {
  int includes = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_path(""))) {
    const std::string layer = entry.path().filename().string() + '/';
    if (layer == kLayers.back() || std::ranges::count(kLayers, layer) == 0) continue;
    for (const auto& source : std::filesystem::recursive_directory_iterator(entry)) {
      const std::string file = std::filesystem::relative(source, source_path(""));
      for (const std::string& header : headers_in(read_file(source))) {
        EXPECT_TRUE(may_include(file, header)) << file << " includes " << header;
        ++includes;
      }
    }
  }
  EXPECT_GT(includes, 0);
}

}  // namespace
}  // namespace upsert::test
