// Runs the `console` blocks of each page as one shell session, and holds what they print to what the page shows.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <regex>
#include <sstream>

#include "tests/support/scratch.h"
#include "tests/support/upsert.h"

namespace upsert::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> pages() {
  std::vector<fs::path> found{source_path("README.md")};
  for (const fs::path& page : fs::directory_iterator(source_path("docs"))) {
    if (page.extension() == ".md") found.push_back(page);
  }
  return found;
}

struct Transcript {
  std::string script = "exec 2>&1\n";
  std::string shown;
};

Transcript transcript_of(const fs::path& page) {
  Transcript transcript;
  std::istringstream lines(read_file(page));
  bool inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      inside = line == "```console";
    } else if (inside) {
      transcript.shown += line + '\n';
      if (line.starts_with("$ ")) {
        transcript.script += fmt::format("cat <<'LINE'\n{}\nLINE\n{}\n", line, line.substr(2));
      }
    }
  }
  return transcript;
}

std::string without_times(const std::string& text) {
  return std::regex_replace(text, std::regex(R"(in \d+\.\d+ s)"), "in ... s");
}

TEST(Docs, CommandsPrintWhatThePagesShow) {
  int pages_run = 0;
  for (const fs::path& page : pages()) {
    const Transcript transcript = transcript_of(page);
    if (transcript.shown.empty()) continue;
    const Scratch folder;
    fs::create_directory_symlink(source_path("samples"), folder.path("samples"));
    const std::string path =
        fmt::format("{}:{}", fs::path(upsert_executable()).parent_path().string(), std::getenv("PATH"));
    Process shell({"/bin/bash", "-c", transcript.script}, {.environment = {{"PATH", path}}, .folder = folder.path()});
    EXPECT_EQ(without_times(shell.wait().out), without_times(transcript.shown)) << page;
    ++pages_run;
  }
  EXPECT_GE(pages_run, 4);
}

TEST(Docs, LinksLeadToFiles) {
  const std::regex link(R"(\]\(([^)#:]+)[)#])");
  for (const fs::path& page : pages()) {
    const std::string text = read_file(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link); match != std::sregex_iterator(); ++match) {
      EXPECT_TRUE(fs::exists(page.parent_path() / match->str(1))) << page << " links to " << match->str(1);
    }
  }
}

}  // namespace
}  // namespace upsert::test
