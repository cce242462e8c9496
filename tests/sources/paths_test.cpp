// The rules by which a name picks files.
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "sources/hive.h"
#include "sources/paths.h"

namespace upsert::test {
namespace {

using Paths = std::vector<std::string>;

Paths picked(const Paths& paths, const std::string& name) {
  Paths names;
  for (const Entry& entry : pick_paths(paths, name)) names.push_back(entry.name);
  return names;
}

TEST(Paths, NumbersGoByValueFoldersStayTogetherAndAFullLoadIsFirst) {
  const Paths sorted{"a/LOAD00000009.csv",
                     "a/LOAD0000000A.csv",
                     "a/LOAD00000010.csv.gz",
                     "a/2",
                     "a/10",
                     "a/2026/05/a.csv",
                     "a/LOAD1.csv",
                     "a-b",
                     "px_09",
                     "px_9",
                     "px_9a",
                     "px_10",
                     "px_99999999999999999999999",
                     "px_a"};
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    Paths paths = sorted;
    std::ranges::shuffle(paths, random);
    std::ranges::sort(paths, is_naturally_before);
    EXPECT_EQ(paths, sorted);
  }
}

TEST(Paths, ANameIsAFileOrAFolderOrAGlob) {
  const Paths paths{"in/a.csv",   "in/[a].csv",    "in/.b.csv",    "in/_tmp/c.csv",
                    "in/x/d.csv", "in/x/_SUCCESS", "in/x/y/e.txt", "inner.csv"};
  EXPECT_EQ(picked(paths, "in/[a].csv"), Paths{"in/[a].csv"});
  EXPECT_EQ(picked(paths, "in"), (Paths{"in/[a].csv", "in/a.csv", "in/x/d.csv", "in/x/y/e.txt"}));
  EXPECT_EQ(picked(paths, "in/x/y/"), Paths{"in/x/y/e.txt"});
  EXPECT_EQ(picked(paths, "in/?.csv"), Paths{"in/a.csv"});
  EXPECT_EQ(picked(paths, "in/**.txt"), Paths{"in/x/y/e.txt"});
  EXPECT_EQ(picked(paths, "in/[_x]*"), (Paths{"in/x/d.csv", "in/x/y/e.txt"}));
  EXPECT_EQ(picked(paths, "inn"), Paths{});
}

TEST(Paths, EveryFolderNameReadsBack) {
  using Text = std::optional<std::string>;
  for (const Text& value : {Text(), Text(""), Text("a/b=c%41"), Text("__HIVE_DEFAULT_PARTITION__"), Text(" é\n")}) {
    Bytes name;
    append_folder_name(name, "a=b", value);
    const std::vector<FolderColumn> columns = folder_columns_of(std::string(name.view()) + "/x=1.csv");
    ASSERT_EQ(columns.size(), 1);
    EXPECT_EQ(columns.front().name, "a=b");
    EXPECT_EQ(columns.front().value, value);
  }
  EXPECT_EQ(folder_columns_of("k=1/k=100%/f").at(0).value, "100%");
}

}  // namespace
}  // namespace upsert::test
