#include "workers/steps/key_index.h"

#include <bit>

#include "core/plan/key.h"

namespace upsert {
namespace {

std::size_t slots_for(std::size_t rows) { return std::bit_ceil(2 * rows + 2); }

}  // namespace

std::uint64_t KeyIndex::bytes_for(const SpoolRuns& rows) {
  return count_bytes(rows) + count_rows(rows) * (sizeof(Entry) + 4 * sizeof(Slot));
}

// All memory is reserved at once, because growing would hold the old and the new buffers together.
void KeyIndex::reset(const SpoolRuns& rows) {
  const bool fits = bytes_for(rows) <= memory_;
  rows_.clear();
  rows_.room(fits ? count_bytes(rows) + encoded_size_at_most(Row{}) : 0);
  entries_.clear();
  entries_.reserve(fits ? count_rows(rows) : 0);
  slots_.assign(slots_for(fits ? count_rows(rows) : 0), {});
}

void KeyIndex::grow_slots() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_for(entries_.size())));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.entry == 0) continue;
    std::size_t place = slot.hash & mask;
    while (slots_[place].entry != 0) place = (place + 1) & mask;
    slots_[place] = slot;
  }
}

// Uses the hash's upper half, because all rows of a partition may share bits of the lower half.
std::uint32_t KeyIndex::slot_hash(std::string_view key) { return static_cast<std::uint32_t>(hash_bytes(key) >> 32U); }

// A slot points to an entry, and an entry to a row. Each level is prefetched for the whole group before it is read.
KeyIndex::Hashes KeyIndex::hash_and_prefetch(std::span<const Row> group) const {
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

KeyIndex::Slot& KeyIndex::slot_for(std::string_view key, std::uint32_t hash) {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t place = hash & mask;; place = (place + 1) & mask) {
    Slot& slot = slots_[place];
    if (slot.entry == 0) return slot;
    if (slot.hash == hash && key_of_row(rows_.data() + entries_[slot.entry - 1].offset) == key) return slot;
  }
}

std::pair<KeyIndex::Entry*, bool> KeyIndex::insert(const Row& row, std::uint32_t hash) {
  if (2 * entries_.size() >= slots_.size()) grow_slots();
  Slot& slot = slot_for(row.key, hash);
  if (slot.entry != 0) return {&entries_[slot.entry - 1], false};
  const std::size_t offset = rows_.size();
  append_row(rows_, row);
  entries_.push_back({offset, static_cast<std::uint32_t>(rows_.size() - offset)});
  slot = {hash, static_cast<std::uint32_t>(entries_.size())};
  return {&entries_.back(), true};
}

KeyIndex::Entry* KeyIndex::find(std::string_view key, std::uint32_t hash) {
  const std::uint32_t entry = slot_for(key, hash).entry;
  return entry == 0 ? nullptr : &entries_[entry - 1];
}

// An outgrown entry at least doubles its capacity, so an endlessly repeated key wastes no more than its longest row.
void KeyIndex::replace(Entry& entry, const Row& row) {
  if (const std::size_t size = encoded_size_at_most(row); size > entry.capacity) {
    entry.offset = rows_.size();
    entry.capacity = std::max(static_cast<std::uint32_t>(size), 2 * entry.capacity);
    rows_.extend(entry.capacity);
  }
  put_row(rows_.data() + entry.offset, row);
}

}  // namespace upsert
