// upsert-manual FOLDER: writes the reference, the manual page and the shells' completions. The build runs it.
#include <fmt/os.h>

#include <cstdlib>
#include <iostream>

#include "packaging/manual/manual.h"

int main(int count, char** values) try {
  namespace manual = upsert::manual;
  if (count != 2) throw std::invalid_argument("usage: upsert-manual FOLDER");
  const manual::Topics topics = manual::all_topics();
  for (const auto& [name, make] : {std::pair{"reference.md", &manual::markdown_page},
                                   {"upsert.1", &manual::man_page},
                                   {"upsert.bash", &manual::bash_completion},
                                   {"upsert.fish", &manual::fish_completion},
                                   {"upsert.zsh", &manual::zsh_completion}}) {
    auto file = fmt::output_file(fmt::format("{}/{}", values[1], name));
    file.print("{}", make(topics));
    file.close();
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
