// A listing is a file by which one run's changes, rejects and problems can be paged and searched, without a database
// and in little memory. It holds the rejects and the problems, and for each change its place in the run's changes file.
// A service keeps listings across restarts, so a change to this format needs a new version of its state folder.
//
// The file is a sequence of blocks. Each holds either the columns of one list, or rows of one kind, and starts with its
// size and its count of rows, so that a reader can jump to any page. A value is its UTF-8 text, followed by a byte that
// UTF-8 never uses.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "apps/service/change_lines.h"

namespace upsert {

enum class List : std::uint8_t { Changes, Rejects, Problems };
inline constexpr std::array<std::string_view, 3> kListNames{"changes", "rejects", "problems"};

/// How many rows each list has, in the order of `kListNames`.
using ListSizes = std::array<std::uint64_t, kListNames.size()>;

class ListingWriter {
 public:
  /// `file` must be empty, and must outlive the writer.
  explicit ListingWriter(const File& file) : file_(&file) {}

  /// A row may have fewer cells than its list has columns, and has no old values.
  void add(const ListedRow& row);
  /// Completes `list`, whose rows have been added. Only completed lists can be read.
  void end_list(List list, const ListedColumns& columns);
  /// Lists the rows of a changes file.
  void index(const File& changes, const ListedColumns& columns);

  const ListSizes& sizes() const { return sizes_; }

 private:
  void append(const Value& value);
  void write_block(std::uint8_t tag);
  void end_rows();
  void end_list(List list, const ListedColumns& columns, std::uint8_t tag);

  const File* file_;
  std::uint64_t end_ = 0;
  Bytes block_;
  ListedKind kind_ = ListedKind::Update;
  std::uint64_t rows_in_block_ = 0;
  std::uint64_t rows_in_list_ = 0;
  ListSizes sizes_{};
};

/// Which rows of a list to read.
struct RowChoice {
  std::vector<ListedKind> kinds;  ///< Empty for all.
  std::string search;             ///< Words that a row must all hold somewhere, in any letter case.
  std::uint64_t offset = 0;
  std::uint64_t limit = UINT64_MAX;
};

/// Reads one list. Its values are all NULL, absent or text.
class ListReader {
 public:
  /// The files must outlive the reader. A list that `file` lacks has no columns and no rows.
  ListReader(const File& file, const File& changes, List list);

  const ListedColumns& columns() const { return columns_; }
  std::uint64_t size() const { return size_; }

  /// Calls `visit` with each chosen row, which is valid during the call. Those whose key the search names come first.
  /// Returns how many rows match the choice, whatever its offset and limit.
  std::uint64_t read(const RowChoice& choice, const std::function<void(const ListedRow&)>& visit) const;

 private:
  struct Block {
    ListedKind kind;
    std::uint64_t rows;
    std::uint64_t offset;
    std::uint64_t size;
  };

  std::string bytes_of(const Block& block) const;
  void read_columns(std::string_view json);

  const File* file_;
  const File* changes_;
  bool holds_places_ = false;
  std::vector<Block> blocks_;
  ListedColumns columns_;
  std::uint64_t size_ = 0;
};

}  // namespace upsert
