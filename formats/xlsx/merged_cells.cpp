#include "formats/xlsx/merged_cells.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <string>
#include <utility>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "formats/common/grid.h"
#include "formats/stream/file_limits.h"
#include "formats/xlsx/xml.h"

namespace upsert {
namespace {

constexpr std::size_t kMaxVerticalMerges = 4'000'000;  // They take 64 MB.
constexpr std::size_t kMergeSearchBytes = std::size_t{128} * 1024;
constexpr std::size_t kLongestTagName = 256;
constexpr std::string_view kMergeList = "mergeCells";

/// Where the start tag of the list of merges begins in `xml`. A cell's text cannot match, since it has no raw `<`.
std::size_t find_merge_list(std::string_view xml) {
  for (std::size_t from = 0;;) {
    // memmem is several times faster here than string_view::find.
    const void* match = ::memmem(xml.data() + from, xml.size() - from, kMergeList.data(), kMergeList.size());
    if (match == nullptr) return std::string_view::npos;
    const auto name = static_cast<std::size_t>(static_cast<const char*>(match) - xml.data());
    const std::size_t tag = xml.find_last_of("<>/!\"' \t\r\n", name);
    if (tag != std::string_view::npos && xml[tag] == '<') return tag;
    from = name + kMergeList.size();
  }
}

/// A worksheet part, from which the bytes before the list of merges can be dropped.
class MergeListSource final : public ByteSource {
 public:
  explicit MergeListSource(std::unique_ptr<ByteSource> xml) : xml_(std::move(xml)) {}

  /// Returns false if the sheet has no list. A part in UTF-16 cannot be searched as bytes, so it is kept whole.
  bool skip_to_list() {
    bool has_more = read_piece();
    if (std::string_view(held_).substr(0, 4).find('\0') != std::string_view::npos) return true;
    for (;; has_more = read_piece()) {
      if (const std::size_t tag = find_merge_list(held_); tag != std::string_view::npos) {
        held_.erase(0, tag);
        return true;
      }
      if (!has_more) return false;
      held_.erase(0, held_.size() - kLongestTagName);  // The tag may straddle two pieces.
    }
  }

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = held_.copy(buffer.data(), buffer.size());
    held_.erase(0, count);
    return count + xml_->read(buffer.subspan(count));
  }

  double progress() const override { return xml_->progress(); }

 private:
  bool read_piece() {
    throw_if_cancelled();
    const std::size_t kept = held_.size();
    held_.resize(kept + kMergeSearchBytes);
    const std::size_t count = xml_->read({held_.data() + kept, kMergeSearchBytes});
    held_.resize(kept + count);
    return count == kMergeSearchBytes;
  }

  std::unique_ptr<ByteSource> xml_;
  std::string held_;
};

class MergeListParser final : private XmlParser {
 public:
  MergeListParser(const File& file, std::unique_ptr<ByteSource> xml) : XmlParser(file, std::move(xml)) {}

  /// Stops at the end of the list, because what follows closes elements whose start was skipped.
  std::optional<CellRange> next() {
    range_.reset();
    while (!range_ && !ended_) {
      if (!parse()) ended_ = true;
    }
    return range_;
  }

 private:
  void on_start(std::string_view name, XmlAttributes attributes) override {
    if (name == "mergeCell") range_ = parse_cell_range(attributes["ref"]);
  }

  void on_end(std::string_view name) override {
    if (name == kMergeList) ended_ = true;
    if (ended_ || name == "mergeCell" || name == "row") pause();
  }

  std::optional<CellRange> range_;
  bool ended_ = false;
};

class MergeFiller final : public RowReader {
 public:
  MergeFiller(const File& file, std::unique_ptr<RowReader> rows, std::shared_ptr<const std::vector<CellRange>> merges)
      : file_(file), rows_(std::move(rows)), merges_(std::move(merges)) {}

  const Record* next() override {
    const Record* row = rows_->next();
    if (row == nullptr) return nullptr;
    std::erase_if(open_, [&](const auto& entry) { return entry.second.last_row < row->line; });
    open_merges_up_to(*row);
    if (open_.empty() || std::ranges::none_of(row->cells, has_value)) return row;
    return &filled(*row);
  }

  bool omits_empty_cells() const override { return rows_->omits_empty_cells(); }
  double progress() const override { return rows_->progress(); }
  std::string sheet() const override { return rows_->sheet(); }

 private:
  struct OpenMerge {
    std::uint32_t last_row = 0;
    Cell::Kind kind = Cell::Kind::Bare;
    std::string text;
  };

  void open_merges_up_to(const Record& row) {
    for (; next_merge_ < merges_->size() && (*merges_)[next_merge_].first_row <= row.line; ++next_merge_) {
      const CellRange& merge = (*merges_)[next_merge_];
      const bool is_stored = merge.first_row == row.line && merge.first_column <= row.cells.size();
      const Cell top = is_stored ? row.cells[merge.first_column - 1] : Cell{Cell::Kind::Bare, ""};
      open_[merge.first_column] = {merge.last_row, top.kind, std::string(top.text)};
    }
  }

  /// A covered cell may store a value of its own. A spreadsheet never shows that value, so it is replaced too.
  const Record& filled(const Record& row) {
    cells_.assign(row.cells.begin(), row.cells.end());
    std::size_t bytes = 0;
    for (const auto& [column, merge] : open_) {
      if (column > cells_.size() && merge.text.empty() && merge.kind == Cell::Kind::Bare) continue;
      if (column > cells_.size()) cells_.resize(column, {Cell::Kind::Bare, ""});
      cells_[column - 1] = {merge.kind, merge.text};
      bytes += merge.text.size();
    }
    if (bytes > kMaxRecordBytes) refuse_long_record(file_, row.line);
    row_ = row;
    row_.cells = cells_;
    return row_;
  }

  const File& file_;
  std::unique_ptr<RowReader> rows_;
  std::shared_ptr<const std::vector<CellRange>> merges_;
  std::size_t next_merge_ = 0;
  std::map<std::size_t, OpenMerge> open_;  ///< The merges that cover the current row, by column.
  std::vector<Cell> cells_;
  Record row_;
};

}  // namespace

std::vector<CellRange> read_vertical_merges(const File& file, std::unique_ptr<ByteSource> xml,
                                            std::uint64_t header_row) {
  auto list = std::make_unique<MergeListSource>(std::move(xml));
  if (!list->skip_to_list()) return {};
  MergeListParser parser(file, std::move(list));
  std::vector<CellRange> merges;
  while (const std::optional<CellRange> merge = parser.next()) {
    if (merge->first_row == merge->last_row || merge->first_row <= header_row) continue;
    if (merge->first_column > kMaxColumns) continue;
    if (merges.size() == kMaxVerticalMerges) {
      refuse(file, 0, "too-large"_code,
             fmt::format("the sheet has more merged ranges than the limit of {}", kMaxVerticalMerges),
             "unmerge the cells and fill each with its value");
    }
    merges.push_back(*merge);
  }
  std::ranges::sort(merges, {}, &CellRange::first_row);
  return merges;
}

std::unique_ptr<RowReader> fill_merged_cells(const File& file, std::unique_ptr<RowReader> rows,
                                             std::shared_ptr<const std::vector<CellRange>> merges) {
  if (merges->empty()) return rows;
  return std::make_unique<MergeFiller>(file, std::move(rows), std::move(merges));
}

}  // namespace upsert
