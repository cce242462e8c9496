// Files for one test.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace upsert::test {

/// A new, empty folder that is removed with all that it holds when this object goes.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path() const { return folder_; }
  std::string path(std::string_view name) const { return folder_ / name; }

  /// Makes or replaces the file `name`, and any folders above it. Returns its path.
  std::string write(std::string_view name, std::string_view bytes) const;
  std::string read(std::string_view name) const;
  /// The names directly inside, sorted.
  std::vector<std::string> entries() const;

 private:
  std::filesystem::path folder_;
};

/// The whole of a file, or nothing if it cannot be read.
std::string read_file(const std::filesystem::path& path);

/// The path of one of the project's own files, such as `samples/stocks/stocks.sql`.
std::string source_path(std::string_view relative);

}  // namespace upsert::test
