// The file's side of one partition: a hash table with one row for each key.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/rows/counts.h"
#include "core/rows/spool.h"

namespace upsert {

class KeyIndex {
 public:
  struct Entry {
    std::size_t offset = 0;
    std::uint32_t capacity = 0;
    // For the caller's use.
    std::uint32_t paired = 0;
    std::uint64_t tally = 0;
    Verdict verdict = Verdict::None;
    bool is_repeated = false;
  };

  /// The memory that an index of `rows` takes if no key repeats.
  static std::uint64_t bytes_for(const SpoolRuns& rows);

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

  static std::uint32_t slot_hash(std::string_view key);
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

}  // namespace upsert
