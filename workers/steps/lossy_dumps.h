// Recognising a stored value in a dump that could not write it exactly, so that loading the dump changes nothing.
// SQLite's shell rounds doubles, pandas writes empty text as it writes NULL, and LibreOffice drops carriage returns.
#pragma once

#include <vector>

#include "core/plan/file_traits.h"
#include "workers/steps/key_index.h"

namespace upsert {

/// Whether files with these `traits` may have written `stored` as `given`, which is another value.
bool is_dump_of(const PlanColumn& column, const FileTraits& traits, const Value& given, const Value& stored);

/// Finds the record whose key is a stored row's as such a dump writes it. The two keys have one hash.
class DumpedKeys {
 public:
  /// The arguments must outlive the object.
  DumpedKeys(const Plan& plan, const FileTraits& traits);

  /// False if no key of this load can be written inexactly.
  bool may_differ() const { return may_differ_; }

  using IsFree = bool (*)(const KeyIndex::Entry&);
  /// An entry of `index` that `is_free`, and that has a dumped form of the key of `stored`; or null.
  KeyIndex::Entry* find(const Row& stored, KeyIndex& index, IsFree is_free);

 private:
  const Plan* plan_;
  const FileTraits* traits_;
  bool may_differ_;
  std::vector<Value> values_;
  Bytes key_;
};

}  // namespace upsert
