// Includes run one way, down a list that names every folder of the product. So no two folders can form a cycle.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <regex>
#include <set>

#include "tests/support/scratch.h"

namespace upsert::test {
namespace {

namespace fs = std::filesystem;

/// A folder may include those in later rows. Folders that share a row may not include each other.
const std::vector<std::set<std::string>>& layers() {
  static const std::vector<std::set<std::string>> rows{
      {"packaging/manual", "python/native"},
      {"apps/cli"},
      {"apps/service"},
      {"apps/common"},
      {"library"},
      {"include/upsert"},
      {"loader/run", "loader/export", "loader/inspect"},
      {"loader/records"},
      {"loader/merge"},
      {"loader/planning"},
      {"loader/reports"},
      {"loader/options"},
      {"workers"},
      {"workers/steps"},
      {"sources"},
      {"formats", "formats/parquet/helper"},
      {"formats/csv", "formats/parquet", "formats/xlsx"},
      {"formats/arrow"},
      {"formats/archive", "formats/json"},
      {"formats/typed"},
      {"formats/reading"},
      {"formats/common"},
      {"formats/stream"},
      {"core/plan"},
      {"dialects"},
      {"dialects/mysql", "dialects/postgres", "dialects/sqlite"},
      {"dialects/common"},
      {"core/rows"},
      {"core/values"},
      {"core/base"},
  };
  return rows;
}

std::string folder_of(std::string_view path) { return fs::path(path).parent_path(); }

auto layer_of(std::string_view path) {
  return std::ranges::find_if(layers(), [&](const auto& row) { return row.contains(folder_of(path)); });
}

bool may_include(std::string_view file, std::string_view header) {
  if (layer_of(file) == layers().end() || layer_of(header) == layers().end()) return false;
  return folder_of(file) == folder_of(header) || layer_of(header) > layer_of(file);
}

/// The text of each C++ file outside the tests, by its path.
std::map<std::string, std::string> product_sources() {
  const std::string header = "include/upsert/upsert.h";
  std::map<std::string, std::string> sources{{header, read_file(source_path(header))}};
  const std::string root = read_file(source_path("CMakeLists.txt"));
  const std::regex subdirectory(R"(\n *add_subdirectory\((?!tests)(\w+)\))");
  for (std::sregex_iterator folder(root.begin(), root.end(), subdirectory), end; folder != end; ++folder) {
    for (const auto& entry : fs::recursive_directory_iterator(source_path(folder->str(1)))) {
      if (entry.path().extension() != ".h" && entry.path().extension() != ".cpp") continue;
      sources[fs::relative(entry, source_path(""))] = read_file(entry.path());
    }
  }
  return sources;
}

/// The project's own headers that `source` includes.
std::vector<std::string> headers_in(std::string_view source) {
  constexpr std::string_view kDirective = "#include \"";
  std::vector<std::string> headers;
  for (std::size_t start = 0; (start = source.find(kDirective, start)) != std::string_view::npos;) {
    start += kDirective.size();
    headers.emplace_back(source.substr(start, source.find('"', start) - start));
  }
  return headers;
}

/// The folders of the product in which `text` appears.
std::set<std::string> folders_with(std::string_view text) {
  std::set<std::string> folders;
  for (const auto& [file, source] : product_sources()) {
    if (source.find(text) != std::string::npos) folders.insert(folder_of(file));
  }
  return folders;
}

TEST(Layers, TheRuleRefusesWhatItShould) {
  EXPECT_TRUE(may_include("apps/cli/main.cpp", "core/base/text.h"));
  EXPECT_FALSE(may_include("core/base/text.cpp", "core/rows/row.h"));
  EXPECT_FALSE(may_include("core/base/text.cpp", "../../loader/options/options.h"));
  EXPECT_FALSE(may_include("dialects/sqlite/reader.cpp", "dialects/postgres/wire.h"));
  EXPECT_FALSE(may_include("dialects/common/dialect.h", "core/plan/plan.h"));
  EXPECT_FALSE(may_include("dialects/registry.h", "core/plan/plan.h"));
  EXPECT_FALSE(may_include("loader/unlisted/new.cpp", "core/base/text.h"));
}

TEST(Layers, EveryFolderIsListedAndIncludesOnlyLowerOnes) {
  std::set<std::string> found;
  for (const auto& [file, source] : product_sources()) {
    found.insert(folder_of(file));
    for (const std::string& header : headers_in(source)) {
      EXPECT_TRUE(may_include(file, header)) << file << " includes " << header;
    }
  }
  std::set<std::string> listed;
  for (const std::set<std::string>& row : layers()) listed.insert(row.begin(), row.end());
  EXPECT_EQ(found, listed);
}

TEST(Layers, OnlyADialectUsesItsDatabasesLibrary) {
  EXPECT_EQ(folders_with("sqlite3.h>"), std::set<std::string>{"dialects/sqlite"});
  EXPECT_EQ(folders_with("mysql.h>"), std::set<std::string>{"dialects/mysql"});
  EXPECT_EQ(folders_with("libpq-fe.h>"), std::set<std::string>{"dialects/postgres"});
}

TEST(Layers, TheServiceReachesNeitherAMergeNorAWorkerThroughAnyHeader) {
  const std::map<std::string, std::string> sources = product_sources();
  std::set<std::string> reached;
  std::vector<std::string> open;
  for (const auto& [file, source] : sources) {
    if (folder_of(file) == "apps/service") open.push_back(file);
  }
  while (!open.empty()) {
    const std::string file = std::move(open.back());
    open.pop_back();
    for (const std::string& header : headers_in(sources.at(file))) {
      EXPECT_FALSE(header.starts_with("workers/") || header.starts_with("loader/merge/"))
          << file << " includes " << header;
      if (reached.insert(header).second) open.push_back(header);
    }
  }
}

TEST(Layers, OnlyTheOptionsKnowTheModes) {
  const std::set<std::string> options{"loader/options"};
  EXPECT_EQ(folders_with("kModes"), options);
  EXPECT_EQ(folders_with("\"sync\""), options);
}

TEST(Layers, OnlyTheAppsHandleSignalsAndOnlyOneClassStartsProcesses) {
  EXPECT_EQ(folders_with("::signalfd("), std::set<std::string>{"apps/common"});
  EXPECT_EQ(folders_with("::posix_spawn("), std::set<std::string>{"core/base"});
  EXPECT_EQ(folders_with("::fork("), std::set<std::string>{"core/base"});
}

}  // namespace
}  // namespace upsert::test
