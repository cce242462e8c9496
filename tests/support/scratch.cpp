#include "tests/support/scratch.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/base/problem.h"

namespace upsert::test {

namespace fs = std::filesystem;

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "upsert-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_errno("create " + name);
  folder_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
  const fs::path file = folder_ / name;
  fs::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush)) throw_errno("write " + file.string());
  return file;
}

std::string Scratch::read(std::string_view name) const { return read_file(folder_ / name); }

std::vector<std::string> Scratch::entries() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::string read_file(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string source_path(std::string_view relative) { return fs::path(UPSERT_SOURCES) / relative; }

}  // namespace upsert::test
