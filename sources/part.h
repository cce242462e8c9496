// A part is one file's worth of bytes that can be read any number of times. All that it holds is plain data.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/file.h"
#include "core/values/table.h"
#include "formats/common/record_source.h"

namespace upsert {

/// What a source's listing says of one file.
struct Entry {
  std::string name;      ///< Safe to show. It also tells the format, unless an option does.
  std::string identity;  ///< Equal for all names of one file, or empty if that is not known. It may hold secrets.
  /// How much of `name` the user spelt out. The rest was found in a folder or by a glob.
  std::size_t named_length = std::string::npos;
  bool is_in_folder = false;        ///< The user named a folder above it.
  bool has_success_marker = false;  ///< A `_SUCCESS` file says that its folder has been written completely.
  /// Changes whenever a remote file does. Empty for a local file, and where the store cannot tell.
  std::string version;
  bool is_known_empty = false;  ///< So there is nothing to fetch.
  /// When it was last written, in seconds since 1970. Empty for a pipe, and where the server does not tell.
  std::optional<double> modified;

  /// `name` without the folder that the user gave.
  std::string own_name() const { return name.substr(std::min(named_length, name.rfind('/') + 1)); }
};

/// Where a part's bytes are: in `file` if that is set, and otherwise at `path`.
struct Storage {
  struct Range {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  std::string path;  ///< The file on this machine that the bytes come from, if any. The run must not write to it.
  std::shared_ptr<const File> file;
  std::optional<Range> range;   ///< Set if `file` holds other parts too.
  bool voids_version = false;   ///< Fetching has shown that the entry's version says nothing about the bytes.
  bool is_empty_frame = false;  ///< `file` holds the columns of a frame that has no rows.
  bool holds_mappings = false;  ///< `file` is JSON Lines in UTF-8, which a client has made of its own objects.
};

/// A regular file as it was when the run began.
class Part {
 public:
  Part(Entry entry, Storage storage);

  const Entry& entry() const { return entry_; }
  const Storage& storage() const { return storage_; }
  const std::string& name() const { return entry_.name; }
  std::uint64_t size() const { return static_cast<std::uint64_t>(state_.size); }

  /// The sheet of a workbook that this part stands for, where a load reads several.
  std::optional<std::string> sheet;
  /// A checksum has shown that the bytes are complete, so a last line needs no line end.
  bool is_whole = false;

  /// For the copy of a database's rows: the column behind each field.
  std::vector<Column> source_columns;

  /// The load's `layout`, with this part's sheet, or its format if that is fixed.
  Layout layout(Layout layout) const;

  /// A file with the part's name and only its bytes. Throws a Failure if the file has been written to or replaced since
  /// the run began, as when it is still arriving.
  std::shared_ptr<const File> open() const;
  /// Throws as `open` does if the file has changed. Call it after reading, with the file that `open` returned.
  void check_unchanged(const File& opened) const;

  /// The SHA-256 of the bytes, in lower-case hexadecimal. After this call, the checks also notice a write that sets the
  /// file's time back.
  std::string fingerprint();
  /// The same digest of only the first `length` bytes.
  std::string digest_of_start(std::uint64_t length) const;

 private:
  struct State {
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::int64_t modified = 0;
    std::int64_t changed = 0;  ///< The ctime. No program can set it, but renaming the file changes it too.
  };

  State state_of(const File* opened) const;

  Entry entry_;
  Storage storage_;
  State state_;
  bool has_fingerprint_ = false;
};

/// Opens a path for reading. A missing file is ErrorKind::NotReady, since it may be yet to arrive.
File open_for_reading(const std::string& path);

/// An empty file that never reaches a disk, and is far quicker to make than one that does.
File file_in_memory();

/// Writes `range` of `from` at the position of `to`.
void copy_range(const File& from, Storage::Range range, const File& to);

}  // namespace upsert
