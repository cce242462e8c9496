// Recognising a stored value in a dump that could not write it exactly, so that loading the dump changes nothing.
// SQLite's shell rounds doubles, pandas writes empty text as it writes NULL, and LibreOffice drops carriage returns.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/plan/file_traits.h"
#include "core/rows/row.h"

namespace upsert {

/// Whether files with these `traits` may have written `stored` as `given`, which is another value.
bool is_dump_of(const PlanColumn& column, const FileTraits& traits, const Value& given, const Value& stored);

/// Whether a spreadsheet that opens delimited text may save its cell `opened` as `saved`. It takes whatever it can for
/// a number, and then keeps neither outer zeros nor more than 15 digits.
bool is_resaving_of(const Value& saved, const Value& opened);

/// The keys that such a dump may write for a stored row. They have the hash of its own key.
class DumpedKeys {
 public:
  /// For a load with no key, in which all of a row's values serve as one.
  static DumpedKeys of_whole_rows(const ScanSpec& rows, const FileTraits& traits);
  static DumpedKeys with_rounded_doubles(const ScanSpec& rows);

  /// False if no key can be written inexactly.
  bool may_differ() const;

  /// Only those that are not the row's own key. They are valid until the next call.
  std::span<const std::string> forms_of(const Row& stored);
  /// How many doubles the last row's forms have rounded.
  std::size_t rounded_cells() const { return rounded_cells_; }

 private:
  struct Losses {
    bool digits = false;
    bool long_whole_numbers = false;  ///< These are doubles too, and not integers.
    bool empty_text = false;
  };

  std::vector<Losses> losses_;  ///< For each of the key's columns.
  std::vector<Value> values_;
  Bytes key_;
  std::vector<std::string> forms_;
  std::size_t rounded_cells_ = 0;
};

}  // namespace upsert
