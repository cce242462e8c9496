// What a worker notices about records that is neither a change nor a bad row.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "core/rows/look_alikes.h"

namespace upsert {

struct Finding {
  std::uint64_t record = 0;
  std::uint64_t line = 0;
  std::string key;    ///< As `describe_key` formats it.
  std::string other;  ///< What the record was compared with, if anything: a line, a stored key, or other values.
  std::vector<Difference> differences;  ///< For a look-alike, how the two keys differ.
  std::uint64_t other_record = 0;       ///< The record whose line `other` is.
};

/// A count of findings, and the first few in file order, which do not depend on how the work was divided.
struct Findings {
  static constexpr std::size_t kKept = 20;

  std::uint64_t count = 0;
  std::vector<Finding> first;

  /// Calls `make` only if the finding is to be kept.
  template <typename Make>
  void add(std::uint64_t record, Make make) {
    ++count;
    if (first.size() == kKept && first.back().record <= record) return;
    first.insert(std::ranges::upper_bound(first, record, {}, &Finding::record), make());
    if (first.size() > kKept) first.pop_back();
  }

  Findings& operator+=(const Findings& other) {
    for (const Finding& finding : other.first) add(finding.record, [&] { return finding; });
    count += other.count - other.first.size();
    return *this;
  }
};

}  // namespace upsert
