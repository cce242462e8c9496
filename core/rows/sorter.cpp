#include "core/rows/sorter.h"

#include <algorithm>
#include <array>
#include <boost/sort/pdqsort/pdqsort.hpp>

namespace upsert {
namespace {

// A merge holds one chunk of each run in memory, and a chunk is at least as large as its largest row. These limits
// therefore cap how many runs a sorter leaves, and the total size of their largest chunks.
constexpr std::ptrdiff_t kMostRuns = 48;
constexpr std::uint64_t kMostChunkBytes = 4U << 20U;

/// How many of the first `runs` may be merged at once. It is at least two.
std::ptrdiff_t fan_in(const SpoolRuns& runs) {
  std::ptrdiff_t count = 0;
  for (std::uint64_t bytes = 0; const SpoolRun& run : runs) {
    bytes += run.largest_chunk;
    if (count == kMostRuns || bytes > kMostChunkBytes) break;
    ++count;
  }
  return std::max<std::ptrdiff_t>(count, 2);
}
constexpr std::size_t kDigitSize = sizeof(std::uint64_t);

/// The eight bytes of `key` from `depth` on, padded with zeros.
std::uint64_t digit_at(std::string_view key, std::size_t depth) {
  if (depth + kDigitSize <= key.size()) return load_big_endian<std::uint64_t>(key.data() + depth);
  std::array<char, kDigitSize> padded{};
  if (depth < key.size()) key.copy(padded.data(), kDigitSize, depth);
  return load_big_endian<std::uint64_t>(padded.data());
}

}  // namespace

void Sorter::add(const Row& row) {
  const std::size_t needed = encoded_size_at_most(row) + 2 * sizeof(Entry) * (entries_.size() + 1);
  if (!entries_.empty() && rows_.size() + needed > memory_) spill();
  if (entries_.empty()) rows_.room(memory_);  // Pages cost nothing until they are touched, and growing would copy.
  entries_.push_back({digit_at(row.key, 0), rows_.size()});
  append_row(rows_, row);
}

// Sorts by the first eight bytes, then each group of ties by the next eight. Each row is visited once per level. A
// plain sort of pointers is slow because it visits a row once per comparison.
void Sorter::sort() {
  struct Group {
    std::span<Entry> entries;
    std::size_t depth = 0;
  };
  const auto key_of = [this](const Entry& entry) { return key_of_row(rows_.data() + entry.offset); };
  std::vector<Group> groups{{entries_, 0}};
  while (!groups.empty()) {
    const auto [entries, depth] = groups.back();
    groups.pop_back();
    boost::sort::pdqsort_branchless(entries.begin(), entries.end(),
                                    [](const Entry& a, const Entry& b) { return a.digit < b.digit; });
    for (auto start = entries.begin(); start != entries.end();) {
      const auto end = std::find_if(start, entries.end(), [&](const Entry& e) { return e.digit != start->digit; });
      const std::span<Entry> ties(std::exchange(start, end), end);
      if (ties.size() == 1) continue;
      bool keys_go_on = false;
      for (Entry& entry : ties) {
        const std::string_view key = key_of(entry);
        entry.digit = digit_at(key, depth + kDigitSize);
        keys_go_on |= key.size() > depth + kDigitSize;
      }
      if (keys_go_on) {
        groups.push_back({ties, depth + kDigitSize});
      } else {  // The tied keys differ at most in trailing zero bytes.
        std::ranges::sort(ties, {}, [&](const Entry& entry) { return key_of(entry).size(); });
      }
    }
  }
}

void Sorter::spill() {
  constexpr std::size_t kPrefetchDistance = 8;
  sort();
  SpoolWriter writer(*spool_);
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (i + kPrefetchDistance < entries_.size()) {
      __builtin_prefetch(rows_.data() + entries_[i + kPrefetchDistance].offset);
    }
    writer.add(row_at(rows_.data() + entries_[i].offset));
  }
  append_runs(runs_, writer.finish());
  entries_.clear();
  rows_.clear();
}

SpoolRuns Sorter::finish() {
  spill();
  rows_ = {};
  entries_ = std::vector<Entry>();
  for (std::ptrdiff_t most = 0; std::ssize(runs_) > (most = fan_in(runs_));) {
    const auto end = runs_.begin() + std::min(most, std::ssize(runs_) - most + 1);
    MergeReader merged(*spool_, SpoolRuns(runs_.begin(), end));
    SpoolWriter writer(*spool_);
    while (const Row* row = merged.next()) writer.add(*row);
    runs_.erase(runs_.begin(), end);
    append_runs(runs_, writer.finish());
  }
  return std::exchange(runs_, {});
}

MergeReader::MergeReader(const Spool& spool, const SpoolRuns& runs) {
  readers_.reserve(runs.size());
  for (const SpoolRun& run : runs) {
    SpoolReader& reader = readers_.emplace_back(spool, SpoolRuns{run});
    heap_.push_back({reader.next(), &reader});
  }
  for (std::size_t i = heap_.size() / 2; i-- > 0;) sift_down(i);
}

const Row* MergeReader::next() {
  if (std::exchange(started_, true) && !heap_.empty()) {
    Head& top = heap_.front();
    top.row = top.reader->next();
    if (top.row == nullptr) {
      top = heap_.back();
      heap_.pop_back();
    }
    sift_down(0);
  }
  return heap_.empty() ? nullptr : heap_.front().row;
}

void MergeReader::sift_down(std::size_t parent) {
  for (std::size_t child = 2 * parent + 1; child < heap_.size(); child = 2 * parent + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1].row->key < heap_[child].row->key) ++child;
    if (heap_[parent].row->key <= heap_[child].row->key) return;
    std::swap(heap_[parent], heap_[child]);
    parent = child;
  }
}

}  // namespace upsert
