#include "formats/arrow/arrow_records.h"

#include <algorithm>
#include <deque>
#include <future>
#include <span>
#include <thread>
#include <utility>

#include "core/base/text.h"
#include "formats/arrow/buffers.h"
#include "formats/arrow/scalars.h"

namespace upsert {
namespace {

constexpr std::int64_t kCellsInSlice = 32'768;
/// With more threads than this, the writing could not keep up.
constexpr unsigned kMostSpellingThreads = 4;

/// The slots of a batch that one thread spells.
struct BatchSlice {
  std::int64_t next;
  std::int64_t end;
  RecordBuffer records;

  /// Spells records until the slice is done or the buffer is full.
  void spell(std::span<const Speller> spellers) {
    Bytes scratch;
    for (; next < end && !records.is_full(); ++next) {
      for (const Speller& speller : spellers) {
        scratch.clear();
        records.add(speller(next, scratch));
      }
      records.end_record();
    }
  }
};

}  // namespace

ArrowRecords::ArrowRecords(ArrowType row_type, std::optional<RangeIndex> index)
    : row_type_(std::move(row_type)), index_(std::move(index)) {
  for (std::size_t place = 0; place < row_type_.children.size(); ++place) {
    const ArrowType& column = row_type_.children[place];
    if (holds_row_numbers(column)) continue;
    if (index_ && equal_ignoring_ascii_case(column.name, index_->name)) index_.reset();
    columns_.push_back(place);
    fields_.push_back({column.name, column_type_for(column)});
  }
  if (index_) fields_.push_back({index_->name, ColumnType{.type = Type::Integer, .bits = 64}});
}

/// The spellers take the slots of the batch, which are the rows of its children.
std::vector<Speller> ArrowRecords::spellers_for(const ArrowArray& batch, std::int64_t rows_before) const {
  std::vector<Speller> spellers;
  spellers.reserve(fields_.size());
  for (const std::size_t place : columns_) {
    Speller column = make_child_speller(row_type_, batch, place);
    if (batch.null_count != 0) {  // A column of structs can stand in for a table, and may have null rows.
      column = [column, rows = ArrowBuffer::validity_of(batch)](std::int64_t slot, Bytes& scratch) {
        return rows.bit(slot) ? column(slot, scratch) : Cell{Cell::Kind::Null};
      };
    }
    spellers.push_back(std::move(column));
  }
  if (index_) {
    spellers.emplace_back([this, shift = rows_before - batch.offset](std::int64_t slot, Bytes& scratch) {
      return spelt(Cell::Kind::Number, Value::integer(index_->at(slot + shift)), scratch);
    });
  }
  return spellers;
}

void ArrowRecords::write(const ArrowArray& batch, std::int64_t rows_before, TypedWriter& out) const {
  if (fields_.empty()) return;
  static const std::size_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, kMostSpellingThreads);
  const std::vector<Speller> spellers = spellers_for(batch, rows_before);
  const std::int64_t slice_rows = kCellsInSlice / std::ssize(spellers) + 1;
  const std::launch policy = batch.length > slice_rows && threads > 1 ? std::launch::async : std::launch::deferred;
  const auto start = [&spellers](BatchSlice slice) {
    slice.spell(spellers);
    return slice;
  };

  std::deque<std::future<BatchSlice>> started;
  const std::int64_t end = batch.offset + batch.length;
  for (std::int64_t next = batch.offset; next < end || !started.empty(); started.pop_front()) {
    for (; next < end && started.size() <= threads; next += slice_rows) {
      started.push_back(std::async(policy, start, BatchSlice{next, std::min(next + slice_rows, end)}));
    }
    BatchSlice slice = started.front().get();
    // A slice of long records fills its buffer early, and this thread spells the rest.
    for (out.flush(slice.records); slice.next < slice.end; out.flush(slice.records)) slice.spell(spellers);
  }
}

}  // namespace upsert
