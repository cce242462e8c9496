// A hash table with one row for each key, such as the file's side of one partition.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/plan/key.h"
#include "core/rows/spool.h"

namespace upsert {

inline constexpr std::size_t kMostBytesPerEntry = 64;

/// The memory that an index of `rows` takes if no key repeats.
inline std::uint64_t bytes_to_index(const SpoolRuns& rows) {
  return count_bytes(rows) + count_rows(rows) * kMostBytesPerEntry;
}

struct NoNotes {};

/// `Notes` is what the caller keeps about each key.
template <typename Notes = NoNotes>
class KeyIndex {
 public:
  struct Entry : Notes {
    std::size_t offset = 0;
    std::uint32_t capacity = 0;
  };

  /// If the rows given to `reset` would exceed `memory`, their keys presumably repeat, so no room is reserved.
  explicit KeyIndex(std::size_t memory) : memory_(memory) {}

  /// Empties the index, and reserves room for `rows`.
  void reset(const SpoolRuns& rows);

  /// Returns the entry for `row`'s key, valid until the next insert, and whether it is new. A new entry copies `row`.
  std::pair<Entry*, bool> insert(const Row& row) { return insert(row, slot_hash(row.key)); }
  /// Keys are compared in full, never by their hash alone.
  Entry* find(std::string_view key) { return find(key, slot_hash(key)); }

  /// Calls `visit` with each of `rows` in turn, and with what `insert` returns for it.
  template <typename Reader, typename Visit>
  void insert_each(Reader rows, Visit visit) {
    for_each_hashed(rows, [&](const Row& row, std::uint32_t hash) {
      const auto [entry, is_new] = insert(row, hash);
      visit(row, *entry, is_new);
    });
  }

  /// Calls `visit` with each of `rows` in turn, and with its entry, or null if the key is not in the index.
  template <typename Reader, typename Visit>
  void find_each(Reader rows, Visit visit) {
    for_each_hashed(rows, [&](const Row& row, std::uint32_t hash) { visit(row, find(row.key, hash)); });
  }

  /// `row` must have the entry's key, and must not point into the index's own memory.
  void replace(Entry& entry, const Row& row);

  /// The result is valid until the next insert or replace.
  Row row(const Entry& entry) const { return row_at(rows_.view().data() + entry.offset); }
  std::span<Entry> entries() { return entries_; }

 private:
  /// A slot keeps the hash, so that probing past other keys does not touch their entries.
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t entry = 0;  ///< An index into `entries_` plus one, or 0 for an empty slot.
  };

  static_assert(sizeof(Entry) + 4 * sizeof(Slot) <= kMostBytesPerEntry);

  static constexpr std::size_t kGroupSize = 16;
  using Hashes = std::array<std::uint32_t, kGroupSize>;

  /// The index outgrows the processor's cache, so rows are prefetched in groups to overlap their cache misses.
  template <typename Reader, typename Visit>
  void for_each_hashed(Reader& rows, Visit visit) {
    std::array<Row, kGroupSize> room;
    for (auto group = rows.next_few(room); !group.empty(); group = rows.next_few(room)) {
      const Hashes hashes = hash_and_prefetch(group);
      for (std::size_t i = 0; i < group.size(); ++i) visit(group[i], hashes.at(i));
    }
  }

  static std::size_t slots_for(std::size_t rows) { return std::bit_ceil(2 * rows + 2); }
  /// Uses the hash's upper half, because all rows of a partition may share bits of the lower half.
  static std::uint32_t slot_hash(std::string_view key) { return static_cast<std::uint32_t>(hash_bytes(key) >> 32U); }
  Hashes hash_and_prefetch(std::span<const Row> group) const;
  std::pair<Entry*, bool> insert(const Row& row, std::uint32_t hash);
  Entry* find(std::string_view key, std::uint32_t hash);
  Slot& slot_for(std::string_view key, std::uint32_t hash);
  void grow_slots();

  std::size_t memory_;
  Bytes rows_;
  std::vector<Entry> entries_;
  std::vector<Slot> slots_;  ///< At most half are taken.
};

// All memory is reserved at once, because growing would hold the old and the new buffers together.
template <typename Notes>
void KeyIndex<Notes>::reset(const SpoolRuns& rows) {
  const bool fits = bytes_to_index(rows) <= memory_;
  rows_.clear();
  rows_.room(fits ? count_bytes(rows) + encoded_size_at_most(Row{}) : 0);
  entries_.clear();
  entries_.reserve(fits ? count_rows(rows) : 0);
  slots_.assign(slots_for(fits ? count_rows(rows) : 0), {});
}

template <typename Notes>
void KeyIndex<Notes>::grow_slots() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_for(entries_.size())));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.entry == 0) continue;
    std::size_t place = slot.hash & mask;
    while (slots_[place].entry != 0) place = (place + 1) & mask;
    slots_[place] = slot;
  }
}

// A slot points to an entry, and an entry to a row. Each level is prefetched for the whole group before it is read.
template <typename Notes>
auto KeyIndex<Notes>::hash_and_prefetch(std::span<const Row> group) const -> Hashes {
  constexpr std::size_t kCacheLine = 64;
  const std::size_t mask = slots_.size() - 1;
  Hashes hashes{};
  for (std::size_t i = 0; i < group.size(); ++i) {
    hashes.at(i) = slot_hash(group[i].key);
    __builtin_prefetch(&slots_[hashes.at(i) & mask]);
  }
  std::array<const Entry*, kGroupSize> likely{};
  std::size_t count = 0;
  for (const std::uint32_t hash : std::span(hashes).first(group.size())) {
    std::size_t place = hash & mask;
    while (slots_[place].entry != 0 && slots_[place].hash != hash) place = (place + 1) & mask;
    if (slots_[place].entry != 0) __builtin_prefetch(likely.at(count++) = &entries_[slots_[place].entry - 1]);
  }
  for (const Entry* entry : std::span(likely).first(count)) {
    __builtin_prefetch(rows_.view().data() + entry->offset);
    __builtin_prefetch(rows_.view().data() + entry->offset + std::min<std::size_t>(entry->capacity, kCacheLine));
  }
  return hashes;
}

template <typename Notes>
auto KeyIndex<Notes>::slot_for(std::string_view key, std::uint32_t hash) -> Slot& {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t place = hash & mask;; place = (place + 1) & mask) {
    Slot& slot = slots_[place];
    if (slot.entry == 0) return slot;
    if (slot.hash == hash && key_of_row(rows_.data() + entries_[slot.entry - 1].offset) == key) return slot;
  }
}

template <typename Notes>
auto KeyIndex<Notes>::insert(const Row& row, std::uint32_t hash) -> std::pair<Entry*, bool> {
  if (2 * entries_.size() >= slots_.size()) grow_slots();
  Slot& slot = slot_for(row.key, hash);
  if (slot.entry != 0) return {&entries_[slot.entry - 1], false};
  const std::size_t offset = rows_.size();
  append_row(rows_, row);
  entries_.push_back({Notes{}, offset, static_cast<std::uint32_t>(rows_.size() - offset)});
  slot = {hash, static_cast<std::uint32_t>(entries_.size())};
  return {&entries_.back(), true};
}

template <typename Notes>
auto KeyIndex<Notes>::find(std::string_view key, std::uint32_t hash) -> Entry* {
  const std::uint32_t entry = slot_for(key, hash).entry;
  return entry == 0 ? nullptr : &entries_[entry - 1];
}

// An outgrown entry at least doubles its capacity, so an endlessly repeated key wastes no more than its longest row.
template <typename Notes>
void KeyIndex<Notes>::replace(Entry& entry, const Row& row) {
  if (const std::size_t size = encoded_size_at_most(row); size > entry.capacity) {
    entry.offset = rows_.size();
    entry.capacity = std::max(static_cast<std::uint32_t>(size), 2 * entry.capacity);
    rows_.extend(entry.capacity);
  }
  put_row(rows_.data() + entry.offset, row);
}

}  // namespace upsert
