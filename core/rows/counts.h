// What became of a load's records. Counts add up across partitions and workers.
#pragma once

#include <cstdint>

namespace upsert {

/// What became of a record whose key is in the table. If it matches several rows, the greatest counts.
enum class Verdict : std::uint8_t { None, Skipped, Unchanged, Changed };

struct Counts {
  std::uint64_t inserts = 0;
  std::uint64_t changed = 0;
  std::uint64_t unchanged = 0;
  std::uint64_t deletes = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t skipped = 0;
  std::uint64_t rejects = 0;

  std::uint64_t updates() const { return changed + unchanged; }
  std::uint64_t records() const { return inserts + updates() + duplicates + skipped + rejects; }

  Counts& operator+=(const Counts& other) {
    inserts += other.inserts;
    changed += other.changed;
    unchanged += other.unchanged;
    deletes += other.deletes;
    duplicates += other.duplicates;
    skipped += other.skipped;
    rejects += other.rejects;
    return *this;
  }

  bool operator==(const Counts&) const = default;
};

}  // namespace upsert
