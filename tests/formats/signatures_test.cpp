// Files that are not what their names say.
#include "formats/archive/compression.h"
#include "tests/formats/files.h"

namespace upsert::test {
namespace {

using namespace std::string_literals;

TEST(Signatures, NameWhatCannotBeReadUnderAnyName) {
  const std::string ods =
      "PK\x03\x04" + std::string(26, '\0') + "mimetypeapplication/vnd.oasis.opendocument.spreadsheet";
  const std::vector<std::pair<std::string, std::string>> kinds{
      {"\xD0\xCF\x11\xE0\xA1", "old .xls"},
      {zipped({{"xl/workbook.bin", ""}, {"a", ""}}), ".xlsb"},
      {ods, "OpenDocument"},
      {"\xEF\xBB\xBF\r\n<!DOCTYPE HTML>\n", "HTML"},
      {"<?xml version=\"1.0\"?>", "XML"},
      {"-----BEGIN PGP MESSAGE-----\n", "PGP"},
      {"\x85\x01\x0C\x03", "PGP"},
      {"Obj\x01\x04", "Avro"},
      {"SQLite format 3\0"s, "SQLite"},
      {"BZh91AY&SY", "bzip2"},
      {"a.csv" + std::string(252, '\0') + "ustar", "tar"},
  };
  for (const auto& [bytes, kind] : kinds) {
    for (const char* name : {"in.csv", "in.json", "in.xlsx", "in.xls", "in.zip", "-"}) {
      EXPECT_THAT(refusal_of(name, bytes), says("exit 3", kind)) << name;
    }
  }
}

TEST(Signatures, AreSeenThroughACompression) {
  const File file = File::temporary().duplicate("page.csv.gz");
  const std::unique_ptr<ByteSink> sink = write_gzip(file);
  sink->write("<html><body>Please sign in</body></html>");
  sink->finish();
  EXPECT_THAT(refusal_of("page.csv.gz", content_of(file)), says("exit 3", "HTML"));
}

TEST(Signatures, OfferTheFormatOfWhatCanBeRead) {
  const std::string workbook = exported("out.xlsx", {{"k"}}, {{Value::text("a")}});
  EXPECT_THAT(refusal_of("in.xls", workbook), says("exit 3", "--format xlsx"));
  EXPECT_THAT(refusal_of("000000_0", "PAR1\x15\x04"), says("exit 3", "--format parquet"));
  EXPECT_EQ(read_all("in.XLSM", workbook), read_all("in.xlsx", workbook));
  EXPECT_THAT(failure_of([] { exported("out.xlsm", {{"k"}}, {}); }), says("exit 2", ".xlsx"));
}

TEST(Signatures, LeaveTextAloneThatOnlyResemblesOne) {
  for (const std::string header : {"PAR1", "Obj", "BZh", "ARROW1", "Rar!", "\"<html>\"", "version"}) {
    EXPECT_EQ(read_all("in.csv", header + ",k\n1,2\n").size(), 2) << header;
  }
  EXPECT_EQ(read_all("in.csv", "<html>,1\n", {.format = "csv", .columns = {"page", "k"}}).size(), 2);
}

}  // namespace
}  // namespace upsert::test
