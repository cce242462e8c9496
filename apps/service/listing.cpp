#include "apps/service/listing.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <charconv>
#include <cstring>
#include <span>
#include <sstream>

#include "core/base/text.h"
#include "loader/reports/json_output.h"

namespace upsert {
namespace {

constexpr std::size_t kListingBlockSize = 256U << 10U;
/// A block starts with a tag, a count of rows and a size. The tag of rows is their kind.
constexpr std::size_t kBlockHeadSize = 1 + 2 * sizeof(std::uint64_t);
/// The tag of a list's columns is this plus the list. That block follows the list's rows.
constexpr std::uint8_t kColumnsTag = 128;
/// Takes the place of that tag if the rows are places in the changes file. In version 1 of a state folder they never
/// are.
constexpr std::uint8_t kPlacesTag = 192;

// A row is its line, then its values, then its end. In version 1, a value that an update replaces comes before
// the new one. A place has its two offsets for a line and a value.
constexpr char kEndOfAbsent = '\xF8';
constexpr char kEndOfNull = '\xF9';
constexpr char kEndOfText = '\xFA';
constexpr char kIsOld = '\xFB';  ///< Follows the end of an old value.
constexpr char kEndOfRow = '\xFF';

bool is_separator(char byte) { return static_cast<unsigned char>(byte) >= static_cast<unsigned char>(kEndOfAbsent); }

Value take_listed_value(std::string_view& bytes) {
  const auto size = static_cast<std::size_t>(std::ranges::find_if(bytes, is_separator) - bytes.begin());
  const std::string_view text = bytes.substr(0, size);
  const char end = bytes.at(size);
  bytes.remove_prefix(size + 1);
  if (end == kEndOfText) return Value::text(text);
  return end == kEndOfNull ? Value::null() : Value();
}

std::uint64_t take_listed_number(std::string_view& bytes) {
  const std::string_view text = take_listed_value(bytes).bytes;
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

const ListedRow& parse_listed_row(std::string_view bytes, ListedRow& row) {
  row.line = take_listed_number(bytes);
  for (ListedCell& cell : row.cells) {
    cell = {bytes.empty() ? Value() : take_listed_value(bytes)};
    if (!bytes.starts_with(kIsOld)) continue;
    bytes.remove_prefix(1);
    cell.old = std::exchange(cell.value, take_listed_value(bytes));
  }
  return row;
}

std::vector<std::string_view> rows_in(std::string_view block) {
  std::vector<std::string_view> rows;
  for (std::size_t end = 0; (end = block.find(kEndOfRow)) != std::string_view::npos; block.remove_prefix(end + 1))
    rows.push_back(block.substr(0, end));
  return rows;
}

/// Counts the rows that match, and tells which of them lie between a choice's offset and its limit.
class Window {
 public:
  explicit Window(const RowChoice& choice) : offset_(choice.offset), limit_(choice.limit) {}

  /// If it takes none of the next `rows`, counts them and returns true.
  bool passes_over(std::uint64_t rows) {
    const bool is_full = matches_ >= offset_ && matches_ - offset_ >= limit_;
    if (rows > 0 && matches_ + rows > offset_ && !is_full) return false;
    matches_ += rows;
    return true;
  }

  bool takes_next() {
    if (passes_over(1)) return false;
    ++matches_;
    return true;
  }

  std::uint64_t matches() const { return matches_; }

 private:
  std::uint64_t offset_;
  std::uint64_t limit_;
  std::uint64_t matches_ = 0;
};

class WordSearch {
 public:
  enum class Fit : std::uint8_t { None, Anywhere, Key };

  WordSearch(const std::string& text, const ListedColumns& columns)
      : is_ascii_(count_characters(text) == text.size()),
        key_size_(static_cast<std::size_t>(std::ranges::count_if(columns, &ListedColumn::is_key))) {
    std::istringstream words(in_case(text, LetterCase::Lower));
    for (std::string word; words >> word;) words_.push_back(word);
  }

  bool is_empty() const { return words_.empty(); }

  /// `Key` if each of the words is a whole word of the row's key.
  Fit fit_of(const ListedRow& row) {
    if (!holds_words(std::span(row.cells).first(key_size_), " "))
      return holds_words(row.cells, "") ? Fit::Anywhere : Fit::None;
    return Fit::Key;
  }

 private:
  bool holds_words(std::span<const ListedCell> cells, const std::string& edge) {
    lowered_.clear();
    for (const ListedCell& cell : cells)
      lowered_.append(cell.old.bytes).append(1, ' ').append(cell.value.bytes).append(1, ' ');
    std::ranges::transform(lowered_, lowered_.begin(), [](char byte) { return ascii_lower(byte); });
    // Lowering other letters is far slower, and matters only if both sides have some.
    if (!is_ascii_ && count_characters(lowered_) < lowered_.size()) lowered_ = in_case(lowered_, LetterCase::Lower);
    return std::ranges::all_of(words_, [&](const std::string& word) {
      const std::string wanted = edge + word + edge;
      return ::memmem(lowered_.data(), lowered_.size(), wanted.data(), wanted.size()) != nullptr;
    });
  }

  bool is_ascii_;
  std::size_t key_size_;
  std::vector<std::string> words_;
  std::string lowered_;
};

}  // namespace

void ListingWriter::add(const ListedRow& row) {
  if (row.kind != kind_ || block_.size() >= kListingBlockSize) end_rows();
  kind_ = row.kind;
  append(Value::integer(static_cast<std::int64_t>(row.line)));
  for (const ListedCell& cell : row.cells) append(cell.value);
  block_.push_back(kEndOfRow);
  ++rows_in_block_;
  ++rows_in_list_;
}

void ListingWriter::append(const Value& value) {
  if (!value.has_content()) {
    block_.push_back(value.is_null() ? kEndOfNull : kEndOfAbsent);
    return;
  }
  if (value.kind == Value::Kind::Text && !is_utf8(value.bytes)) {
    block_.append(printable(value.bytes));
  } else {
    append_text(block_, value);
  }
  block_.push_back(kEndOfText);
}

void ListingWriter::end_rows() {
  if (rows_in_block_ > 0) write_block(static_cast<std::uint8_t>(kind_));
}

void ListingWriter::index(const File& changes, const ListedColumns& columns) {
  ListedRow row{.cells = {{}}};
  for_each_change(changes, [&](const ChangePlace& place) {
    row.kind = place.kind;
    row.line = place.before;
    row.cells.front().value = Value::integer(static_cast<std::int64_t>(place.after));
    add(row);
  });
  end_list(List::Changes, columns, kPlacesTag);
}

void ListingWriter::end_list(List list, const ListedColumns& columns) { end_list(list, columns, kColumnsTag); }

void ListingWriter::end_list(List list, const ListedColumns& columns, std::uint8_t tag) {
  end_rows();
  boost::json::array json;
  for (const ListedColumn& column : columns) {
    json.emplace_back(
        boost::json::object{{"name", json_text(column.name)}, {"key", column.is_key}, {"number", column.is_number}});
  }
  block_.append(serialise(json));
  write_block(tag + static_cast<std::uint8_t>(list));
  sizes_.at(static_cast<std::size_t>(list)) = std::exchange(rows_in_list_, 0);
}

void ListingWriter::write_block(std::uint8_t tag) {
  Bytes head;
  head.append_big_endian(tag);
  head.append_big_endian(std::exchange(rows_in_block_, 0));
  head.append_big_endian(std::uint64_t{block_.size()});
  file_->write_at(end_, head.view());
  file_->write_at(end_ + head.size(), block_.view());
  end_ += head.size() + block_.size();
  block_.clear();
}

ListReader::ListReader(const File& file, const File& changes, List list) : file_(&file), changes_(&changes) {
  std::vector<Block> blocks;
  std::array<char, kBlockHeadSize> head{};
  for (std::uint64_t offset = 0; file.read_at(offset, head) == head.size();) {
    const auto tag = static_cast<std::uint8_t>(head[0]);
    const Block block{static_cast<ListedKind>(tag), load_big_endian<std::uint64_t>(&head[1]), offset + head.size(),
                      load_big_endian<std::uint64_t>(&head[1 + sizeof(std::uint64_t)])};
    offset = block.offset + block.size;
    if (tag < kColumnsTag) {
      blocks.push_back(block);
    } else if (static_cast<List>(tag - (tag < kPlacesTag ? kColumnsTag : kPlacesTag)) != list) {
      blocks.clear();
    } else {
      holds_places_ = tag >= kPlacesTag;
      read_columns(bytes_of(block));
      blocks_ = std::move(blocks);
      break;
    }
  }
  for (const Block& block : blocks_) size_ += block.rows;
}

std::string ListReader::bytes_of(const Block& block) const {
  std::string bytes(block.size, '\0');
  bytes.resize(file_->read_at(block.offset, bytes));
  return bytes;
}

void ListReader::read_columns(std::string_view json) {
  const boost::json::value columns = boost::json::parse(json);
  for (const boost::json::value& column : columns.as_array()) {
    columns_.push_back(
        {std::string(column.at("name").as_string()), column.at("key").as_bool(), column.at("number").as_bool()});
  }
}

std::uint64_t ListReader::read(const RowChoice& choice, const std::function<void(const ListedRow&)>& visit) const {
  WordSearch search(choice.search, columns_);
  ListedRow scratch{.cells = std::vector<ListedCell>(columns_.size())};
  ChangeLines lines(*changes_, columns_);
  const auto parse = [&](const Block& block, std::string_view listed) -> const ListedRow& {
    scratch.kind = block.kind;
    return holds_places_ ? lines.read({block.kind, take_listed_number(listed), take_listed_number(listed)})
                         : parse_listed_row(listed, scratch);
  };
  Window window(choice);
  std::vector<Block> blocks = blocks_;
  std::erase_if(blocks, [&](const Block& each) {
    return !choice.kinds.empty() && std::ranges::count(choice.kinds, each.kind) == 0;
  });
  // A search first gives the rows whose key it names, and leaves each block with the count of its other matches.
  for (Block& block : search.is_empty() ? std::span<Block>() : blocks) {
    block.rows = 0;
    for (const std::string bytes = bytes_of(block); const std::string_view listed : rows_in(bytes)) {
      const WordSearch::Fit fit = search.fit_of(parse(block, listed));
      if (fit == WordSearch::Fit::Key && window.takes_next()) visit(parse(block, listed));
      if (fit == WordSearch::Fit::Anywhere) ++block.rows;
    }
  }
  for (const Block& block : blocks) {
    if (window.passes_over(block.rows)) continue;
    for (const std::string bytes = bytes_of(block); const std::string_view listed : rows_in(bytes)) {
      const bool fits = search.is_empty() || search.fit_of(parse(block, listed)) == WordSearch::Fit::Anywhere;
      if (fits && window.takes_next()) visit(parse(block, listed));
    }
  }
  return window.matches();
}

}  // namespace upsert
