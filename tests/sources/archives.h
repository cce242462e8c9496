// Zip archives for the tests, made by another program than the one that reads them.
#pragma once

#include <fmt/format.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/process.h"
#include "tests/support/scratch.h"

namespace upsert::test {

/// The bytes of an archive that holds these members.
inline std::string archive_of(const std::map<std::string, std::string>& members) {
  const Scratch content;
  const Scratch result;
  for (const auto& [name, bytes] : members) content.write(name, bytes);
  Arguments command{"python3", "-m", "zipfile", "-c", result.path("made.zip")};
  for (const std::string& name : content.entries()) command.push_back(name);
  run_program(command, {.folder = content.path()});
  return result.read("made.zip");
}

/// Each sheet has one key under the heading `k`, though the first may have another heading.
inline std::string workbook_of(const std::vector<std::pair<std::string, int>>& sheets,
                               const std::string& first_heading = "k") {
  const std::string kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  std::map<std::string, std::string> members;
  std::string listed;
  std::string linked;
  for (const auto& [name, key] : sheets) {
    listed += fmt::format(R"(<sheet name="{0}" r:id="{0}"/>)", name);
    linked += fmt::format(R"(<Relationship Id="{0}" Type="{1}/worksheet" Target="{0}.xml"/>)", name, kinds);
    members["xl/" + name + ".xml"] = fmt::format(
        R"(<worksheet><sheetData><row><c t="inlineStr"><is><t>{}</t></is></c></row><row><c><v>{}</v></c></row>)"
        "</sheetData></worksheet>",
        name == sheets.front().first ? first_heading : "k", key);
  }
  members["[Content_Types].xml"] = "<Types/>";
  members["xl/workbook.xml"] = fmt::format(R"(<workbook xmlns:r="{}"><sheets>{}</sheets></workbook>)", kinds, listed);
  members["xl/_rels/workbook.xml.rels"] = "<Relationships>" + linked + "</Relationships>";
  members["_rels/.rels"] = fmt::format(
      R"(<Relationships><Relationship Id="b" Type="{}/officeDocument" Target="xl/workbook.xml"/></Relationships>)",
      kinds);
  return archive_of(members);
}

}  // namespace upsert::test
