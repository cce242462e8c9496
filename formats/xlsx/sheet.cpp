// A large sheet is cut into chunks that seem to end where a row does, and threads parse the chunks ahead of the reader.
// That is only a guess. A chunk's rows count if the stream has paused just before the chunk, and if they are plain and
// in order. Every other chunk goes through the stream, so the result never depends on where the cuts fall.
#include "formats/xlsx/sheet.h"

#include <algorithm>
#include <deque>
#include <future>
#include <optional>
#include <thread>
#include <utility>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "formats/stream/file_limits.h"
#include "formats/xlsx/sheet_rows.h"
#include "formats/xlsx/xml_fragment.h"

namespace upsert {
namespace {

/// Often only a sheet's top rows are wanted.
constexpr std::size_t kFirstChunkBytes = std::size_t{32} * 1024;
constexpr std::size_t kSheetChunkBytes = std::size_t{512} * 1024;
/// The tree of this much XML stays in the processor's cache.
constexpr std::size_t kFragmentBytes = std::size_t{4} * 1024;
constexpr std::size_t kMostChunkText = 2 * kMebibyte;
constexpr unsigned kMostChunksAhead = 6;
constexpr std::string_view kEndOfRowTag = "row>";

struct SheetChunk {
  Bytes xml;
  SheetRows rows;
  std::future<bool> is_parsed;  ///< Declared last, because its destructor waits for the thread.
};

bool parse_chunk(const File& file, const SheetContext& context, SheetChunk& chunk) try {
  SheetPosition position{.is_in_data = true};
  const std::unique_ptr<XmlHandler> handler = make_row_handler(file, context, position, chunk.rows, kMostChunkText);
  for (std::string_view rest = chunk.xml.view(); !rest.empty();) {
    const std::size_t tag = rest.find(kEndOfRowTag, kFragmentBytes);
    const std::string_view fragment = tag == std::string_view::npos ? rest : rest.substr(0, tag + kEndOfRowTag.size());
    if (!parse_plain_fragment(fragment, *handler)) return false;
    rest.remove_prefix(fragment.size());
  }
  return !chunk.rows.ends.empty() && chunk.xml.view().ends_with(kEndOfRowTag);
} catch (const Failure&) {  // The stream will meet the same fault, and knows its place.
  return false;
}

class SheetReader final : public RowReader {
 public:
  SheetReader(const File& file, std::unique_ptr<ByteSource> xml, std::shared_ptr<const SheetContext> context)
      : xml_(std::move(xml)),
        context_(std::move(context)),
        handler_(make_row_handler(file, *context_, position_, rows_, kMaxRecordBytes)),
        stream_(*handler_, [this] { return take_chunk().xml.view(); }) {}

  const Record* next() override {
    if (next_row_ == rows_.ends.size() && !read_rows()) return nullptr;
    const std::size_t first = next_row_ == 0 ? 0 : rows_.ends[next_row_ - 1].cells;
    const SheetRows::RowEnd& end = rows_.ends[next_row_++];
    cells_.clear();
    for (const SheetRows::Filled& filled : std::span(rows_.cells).subspan(first, end.cells - first)) {
      if (cells_.size() + 1 != filled.column) cells_.resize(filled.column - 1, {Cell::Kind::Bare, ""});
      cells_.push_back({filled.kind, rows_.text.view().substr(filled.start, filled.size)});
    }
    row_ = {.line = end.line, .cells = cells_};
    return &row_;
  }

  bool omits_empty_cells() const override { return true; }
  double progress() const override { return xml_->progress(); }
  std::string sheet() const override { return context_->name; }

 private:
  bool read_rows() {
    next_row_ = 0;
    rows_.clear();
    if (!stream_.can_skip_elements() || !next_chunk_is_parsed()) return stream_.parse();
    std::swap(rows_, take_chunk().rows);
    position_.line = rows_.ends.back().line;
    return true;
  }

  bool next_chunk_is_parsed() {
    static const std::size_t most_ahead = std::min(2 * std::thread::hardware_concurrency() + 1, kMostChunksAhead);
    throw_if_cancelled();
    while (ahead_.size() < most_ahead && (ahead_.empty() || !ahead_.back()->xml.empty())) {
      SheetChunk& chunk = cut_chunk();
      chunk.is_parsed = std::async(std::launch::async | std::launch::deferred, parse_chunk, std::cref(handler_->file()),
                                   std::cref(*context_), std::ref(chunk));
    }
    SheetChunk& next = *ahead_.front();
    // If the first row has no number, the chunk has taken it for row 1, and the stream must parse it again.
    return next.is_parsed.get() && next.rows.ends.front().line > position_.line;
  }

  /// The result is valid until the next chunk is cut.
  SheetChunk& take_chunk() {
    if (ahead_.empty()) cut_chunk();
    taken_ = std::move(ahead_.front());
    ahead_.pop_front();
    taken_->is_parsed = {};
    return *taken_;
  }

  /// Reuses the memory of the last chunk that was taken.
  SheetChunk& cut_chunk() {
    SheetChunk& chunk = *ahead_.emplace_back(taken_ ? std::move(taken_) : std::make_unique<SheetChunk>());
    chunk.rows.clear();
    chunk.xml.clear();
    chunk.xml.append(uncut_);
    const std::size_t wanted = std::exchange(chunk_bytes_, kSheetChunkBytes);
    char* room = chunk.xml.room(wanted);
    const std::size_t count = xml_->read({room, wanted});
    chunk.xml.advance_to(room + count);
    const std::size_t tag = chunk.xml.view().rfind(kEndOfRowTag);
    const std::size_t end = tag == std::string_view::npos ? chunk.xml.size() : tag + kEndOfRowTag.size();
    uncut_ = chunk.xml.view().substr(end);
    chunk.xml.truncate(end);
    return chunk;
  }

  std::unique_ptr<ByteSource> xml_;
  std::shared_ptr<const SheetContext> context_;
  SheetPosition position_;
  SheetRows rows_;
  std::unique_ptr<XmlHandler> handler_;
  XmlStream stream_;

  std::deque<std::unique_ptr<SheetChunk>> ahead_;
  std::unique_ptr<SheetChunk> taken_;
  std::string uncut_;  ///< What has been read past the last cut.
  std::size_t chunk_bytes_ = kFirstChunkBytes;

  std::size_t next_row_ = 0;  ///< An index into `rows_.ends`.
  std::vector<Cell> cells_;
  Record row_;
};

}  // namespace

std::unique_ptr<RowReader> read_sheet(const File& file, std::unique_ptr<ByteSource> xml,
                                      std::shared_ptr<const SheetContext> context) {
  return std::make_unique<SheetReader>(file, std::move(xml), std::move(context));
}

}  // namespace upsert
