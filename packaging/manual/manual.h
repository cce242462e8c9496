// The commands as plain text, taken from their declarations, and the documents that are made of them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace upsert::manual {

struct Flag {
  std::string name;                  ///< Without its dashes.
  std::string value;                 ///< Empty if it takes none.
  std::string help;                  ///< It also tells of an alias, and that the flag repeats.
  std::vector<std::string> choices;  ///< Every value that it takes, if they are few.

  /// `--table TABLE`
  std::string usage() const { return "--" + name + (value.empty() ? "" : " " + value); }
  bool operator==(const Flag&) const = default;
};

struct Section {
  std::string title;
  std::vector<Flag> flags;
  std::string shown_under;  ///< An earlier command that has the very same section, if there is one.
};

struct Topic {
  std::string name;
  std::string summary;
  std::string usage;    ///< `upsert load FILE... [OPTIONS]`
  std::string operand;  ///< Empty if the command takes none.
  std::string operand_help;
  std::vector<Section> sections;

  std::vector<Flag> flags() const;
};

/// One for each command.
using Topics = std::vector<Topic>;
Topics all_topics();

std::string markdown_page(const Topics& topics);
std::string man_page(const Topics& topics);

std::string bash_completion(const Topics& topics);
std::string fish_completion(const Topics& topics);
std::string zsh_completion(const Topics& topics);

}  // namespace upsert::manual
