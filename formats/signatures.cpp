#include "formats/signatures.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/archive/zip.h"
#include "formats/registry.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

using namespace std::string_view_literals;

/// Where to look for a kind of file's mark.
enum class MarkPlace : std::uint8_t {
  Start,   ///< In which `?` is any byte. No text starts so.
  Text,    ///< After any blanks, and in any letter case. A file with no header could start so too.
  Member,  ///< The name of a member of a zip archive.
  Tar,
};

struct FileKind {
  MarkPlace place;
  std::string_view mark;
  std::string_view name;
  std::string_view advice;
  std::string_view format;  ///< In place of `advice`, if it can be read as it is.
};

constexpr std::string_view kSaveAsXlsx = "open it in a spreadsheet program, and save it as .xlsx";
constexpr std::string_view kForPage =
    "if it is a sign-in or error page, mend the download; if it shows the table, open it in a spreadsheet program, and "
    "save it as .xlsx";
constexpr std::string_view kDecrypt = "decrypt it first, as with gpg --decrypt";
constexpr std::string_view kAsFrame = "convert it to Parquet or CSV, or load it as a frame from Python";
constexpr std::string_view kAskForData = "ask for its data as CSV or .xlsx";
constexpr std::string_view kUnpack = "unpack it first";

// clang-format off
constexpr auto kFileKinds = std::to_array<FileKind>({
    {MarkPlace::Start, "\xD0\xCF\x11\xE0", "an old .xls workbook, or one that is protected by a password",
     "open it in a spreadsheet program, and save it as .xlsx with no password"},
    {MarkPlace::Member, "xl/workbook.xml", "a workbook", "", "xlsx"},
    {MarkPlace::Member, "xl/workbook.bin", "a binary .xlsb workbook", kSaveAsXlsx},
    {MarkPlace::Member, "Index/Document.iwa", "a document of Apple's Numbers", "export it from there as .xlsx"},
    {MarkPlace::Member, "word/document.xml", "a Word document", kAskForData},
    {MarkPlace::Start, "PK\x03\x04??????????????????????????mimetypeapplication/vnd.oasis", "an OpenDocument file", kSaveAsXlsx},
    {MarkPlace::Text, "<!doctype html", "an HTML page", kForPage},
    {MarkPlace::Text, "<html", "an HTML page", kForPage},
    {MarkPlace::Text, "<table", "an HTML page", kForPage},
    {MarkPlace::Text, "<?xml", "an XML document", "if a spreadsheet program opens it, save it as .xlsx; or convert it to CSV or JSON"},
    {MarkPlace::Text, "%pdf-", "a PDF document", kAskForData},
    {MarkPlace::Text, "version https://git-lfs.", "a Git LFS pointer", "fetch the real file with git lfs pull"},
    {MarkPlace::Text, "-----begin pgp message", "encrypted with PGP", kDecrypt},
    {MarkPlace::Start, "\x84?\x03", "encrypted with PGP", kDecrypt},
    {MarkPlace::Start, "\x85??\x03", "encrypted with PGP", kDecrypt},
    {MarkPlace::Start, "\x8C?\x04", "encrypted with PGP", kDecrypt},
    {MarkPlace::Start, "\xC1?\x03", "encrypted with PGP", kDecrypt},
    {MarkPlace::Start, "\xC1\xC0?\x03", "encrypted with PGP", kDecrypt},
    {MarkPlace::Start, "\xC1\xC1?\x03", "encrypted with PGP", kDecrypt},
    {MarkPlace::Text, "age-encryption.org/", "encrypted with age", "decrypt it first, with age --decrypt"},
    {MarkPlace::Start, "PAR1\x15", "in Parquet's format", "", "parquet"},
    {MarkPlace::Start, "Obj\x01", "in Avro's format", kAsFrame},
    {MarkPlace::Start, "ARROW1\0"sv, "in Arrow's format, or Feather", kAsFrame},
    {MarkPlace::Start, "\x89HDF", "in HDF5's format", kAsFrame},
    {MarkPlace::Start, "SQLite format 3\0"sv, "a SQLite database", "read one of its tables with `from-db` and `from-table`"_msg},
    {MarkPlace::Start, "PGDMP\x01", "an archive of pg_dump", "restore it with pg_restore, and load from that database"},
    {MarkPlace::Start, "BZh?1AY&SY", "compressed with bzip2", "unpack it first, as with bzip2 -d"},
    {MarkPlace::Start, "\xFD" "7zXZ", "compressed with xz", "unpack it first, as with xz -d"},
    {MarkPlace::Start, "\x04\x22\x4D\x18", "compressed with LZ4", "unpack it first, as with lz4 -d"},
    {MarkPlace::Start, "7z\xBC\xAF", "a 7-Zip archive", kUnpack},
    {MarkPlace::Start, "Rar!\x1A", "a RAR archive", kUnpack},
    {MarkPlace::Tar, "ustar", "a tar archive", "unpack it first, as with tar -xf"},
});
// clang-format on

/// The first bytes of the file, or of what its compression holds.
std::string head_of(const File& file) {
  const std::span<const Compression> known = compressions();
  const auto compression =
      std::ranges::find_if(known, [&](const Compression& each) { return starts_with_bytes(file, each.signature); });
  std::string head(512, '\0');
  head.resize(compression != known.end() ? compression->read(file)->read(head) : file.read_at(0, head));
  return head;
}

std::optional<ZipArchive> archive_in(const File& file) try {
  return starts_with_bytes(file, "PK\x03\x04") ? std::optional(ZipArchive(file)) : std::nullopt;
} catch (const Failure& failure) {  // Its reader will say how it is damaged.
  if (failure.kind() != ErrorKind::BadFile) throw;
  return std::nullopt;
}

bool has_mark(std::string_view head, const std::optional<ZipArchive>& archive, const FileKind& kind) {
  constexpr std::size_t kTarMarkOffset = 257;
  switch (kind.place) {
    case MarkPlace::Start:
      return std::ranges::equal(kind.mark, head.substr(0, kind.mark.size()),
                                [](char wanted, char c) { return wanted == '?' || wanted == c; });
    case MarkPlace::Text:
      head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n\xEF\xBB\xBF"), head.size()));
      return equal_ignoring_ascii_case(head.substr(0, kind.mark.size()), kind.mark);
    case MarkPlace::Member: return archive && archive->find(std::string(kind.mark));
    case MarkPlace::Tar:
      return head.size() > kTarMarkOffset && head[kTarMarkOffset - 1] == '\0' &&
             head.substr(kTarMarkOffset).starts_with(kind.mark);
  }
  return false;
}

}  // namespace

void check_signature(const File& file, std::string_view format, const Layout& layout) {
  const std::string head = head_of(file);
  const std::optional<ZipArchive> archive = archive_in(file);
  // The first cell of a file with no header may well hold markup.
  const bool may_start_with_markup = format == "copy" || (layout.format && format != "xlsx" && !layout.columns.empty());
  for (const FileKind& kind : kFileKinds) {
    if ((kind.place == MarkPlace::Text && may_start_with_markup) || !has_mark(head, archive, kind)) continue;
    const std::string message = "the file is " + std::string(kind.name);
    if (kind.format.empty()) refuse(file, 0, "unreadable-file"_code, message, std::string(kind.advice));
    if (kind.format == format) return;
    if (!archive && !starts_with_bytes(file, kind.mark))
      refuse(file, 0, "unreadable-file"_code, message + ", and compressed", std::string(kUnpack));
    refuse(file, 0, "unknown-format"_code, message, offer({"format", std::string(kind.format)}, "give {}"));
  }
}

}  // namespace upsert
