// The reference, as Markdown and as a manual page. Both have one outline, and differ only in their markup.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <span>

#include "apps/cli/version.h"
#include "packaging/manual/manual.h"

namespace upsert::manual {
namespace {

using Entry = std::pair<std::string, std::string>;

const std::vector<Entry> kExitStatuses{
    {"0", "Committed, exported, or a clean preview."},
    {"1", "Any other failure, such as a full disk or a dead worker."},
    {"2", "Set-up: flags, the job file, no such database, table or key column, or no permission."},
    {"3", "The file is cut off, is badly encoded, does not fit the table, or has bad rows."},
    {"4", "A guard refused."},
    {"5", "Not ready, so retry: the file is absent, or the database is busy or unreachable."},
    {"6", "The commit's outcome is unknown. Only after this status and 0 may the database have changed."},
    {"7", "With --exit-code, a diff found that a row or the schema would change."},
    {"130, 143", "SIGINT or SIGTERM. The run was rolled back."}};

const std::vector<Entry> kVariables{
    {"UPSERT_DB", "The database, unless --db names one."},
    {"UPSERT_TOKEN", "The bearer token that the service asks for."},
    {"PGPASSFILE", "A file with PostgreSQL's password. The other variables of libpq work too."},
    {"TMPDIR", "The folder for the spool. Default: /tmp."},
    {"NO_COLOR", "Turns colour off."}};

class Markup {
 public:
  virtual ~Markup() = default;

  virtual std::string heading(const std::string& title) const = 0;
  virtual std::string subheading(const std::string& title) const = 0;
  virtual std::string paragraph(const std::string& text) const = 0;
  virtual std::string code(const std::string& line) const = 0;
  /// Literal terms, which are of the `kind`, and their meanings.
  virtual std::string terms(std::string_view kind, std::span<const Entry> entries) const = 0;
};

class Markdown final : public Markup {
 public:
  std::string heading(const std::string& title) const override { return "\n## " + title + '\n'; }
  std::string subheading(const std::string& title) const override { return "\n### " + title + '\n'; }
  std::string paragraph(const std::string& text) const override { return '\n' + escaped(text) + '\n'; }
  std::string code(const std::string& line) const override { return "\n    " + line + '\n'; }

  std::string terms(std::string_view kind, std::span<const Entry> entries) const override {
    std::string text = fmt::format("\n| {} | Meaning |\n| --- | --- |\n", kind);
    for (const auto& [term, meaning] : entries) {
      text += fmt::format("| `{}` | {} |\n", boost::replace_all_copy(term, "|", "\\|"), escaped(meaning));
    }
    return text;
  }

 private:
  static std::string escaped(std::string text) {
    for (const std::string special : {"\\", "|", "*", "<", "$"}) boost::replace_all(text, special, '\\' + special);
    return text;
  }
};

class Roff final : public Markup {
 public:
  std::string heading(const std::string& title) const override { return ".SH " + line(boost::to_upper_copy(title)); }
  std::string subheading(const std::string& title) const override { return ".SS " + line(title); }
  std::string paragraph(const std::string& text) const override { return ".PP\n" + line(text); }
  std::string code(const std::string& text) const override { return ".PP\n.B " + line(text); }

  std::string terms(std::string_view /*kind*/, std::span<const Entry> entries) const override {
    std::string text;
    for (const auto& [term, meaning] : entries) text += ".TP\n.B " + line(term) + line(meaning);
    return text;
  }

 private:
  static std::string line(std::string text) {
    boost::replace_all(text, "\\", "\\e");
    boost::replace_all(text, "-", "\\-");
    boost::replace_all(text, "'", "\\(aq");
    boost::replace_all(text, "\"", "\\(dq");
    return (text.starts_with('.') ? "\\&" : "") + text + '\n';
  }
};

std::string topic_text(const Topic& topic, const Markup& markup) {
  std::string text = markup.heading("upsert " + topic.name) + markup.code(topic.usage);
  text += markup.paragraph(topic.summary + '.');
  if (!topic.operand.empty()) text += markup.paragraph(topic.operand + ": " + topic.operand_help);

  std::map<std::string, std::vector<std::string>> shared;
  std::string own;
  for (const Section& section : topic.sections) {
    if (!section.shown_under.empty()) {
      shared[section.shown_under].push_back('"' + section.title + '"');
      continue;
    }
    std::vector<Entry> entries;
    entries.reserve(section.flags.size());
    for (const Flag& flag : section.flags) entries.emplace_back(flag.usage(), flag.help);
    own += markup.subheading(section.title) + markup.terms("Option", entries);
  }
  for (const auto& [command, titles] : shared) {
    text += markup.paragraph(fmt::format("It takes these options of upsert {}: {}.", command, fmt::join(titles, ", ")));
  }
  return text + own;
}

std::string body(const Topics& topics, const Markup& markup) {
  std::vector<Entry> commands;
  std::string details;
  for (const Topic& topic : topics) {
    commands.emplace_back(topic.usage, topic.summary + '.');
    details += topic_text(topic, markup);
  }
  commands.emplace_back("upsert help [COMMAND]",
                        "Print the commands, or one's examples and options. --help does the same.");
  commands.emplace_back("upsert --version", "Print the version and those of its libraries.");
  return markup.heading("Synopsis") + markup.terms("Command", commands) + details + markup.heading("Exit status") +
         markup.terms("Status", kExitStatuses) + markup.heading("Environment") + markup.terms("Variable", kVariables);
}

}  // namespace

std::string markdown_page(const Topics& topics) {
  return "# Reference\n\n<!-- Made from the options' declarations by `scripts/build release reference`. -->\n" +
         body(topics, Markdown());
}

std::string man_page(const Topics& topics) {
  return fmt::format(".TH UPSERT 1 \"\" \"upsert {}\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\nupsert \\- {}\n{}",
                     program_version(), program_summary(), body(topics, Roff()));
}

}  // namespace upsert::manual
