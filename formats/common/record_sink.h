// Writing a table's rows as a file, whatever its format, so that loading the file back changes nothing.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/file.h"
#include "core/values/value.h"
#include "formats/common/record_source.h"

namespace upsert {

/// What someone who opens the files in a spreadsheet should know.
struct SinkCaveats {
  std::uint64_t formulas = 0;  ///< Text cells that start with `=`, in a format that cannot mark them as text.
  /// The columns whose numbers were written as text, because a sheet would change some of them.
  std::set<std::string> numbers_as_text;

  SinkCaveats& operator+=(const SinkCaveats& other);
  void append_notices(Notices& notices) const;
};

/// Writes in bounded memory. What the format cannot hold is a thrown Failure, never a changed value. After a failure,
/// or without `finish`, the file's content is worthless.
class RecordSink {
 public:
  virtual ~RecordSink() = default;

  /// Adds a row: one value for each field, in the form in which its column stores it. They need only last the call.
  virtual void write(std::span<const Value> row) = 0;

  /// Completes the file, but does not sync it. Call it once, last.
  virtual void finish() = 0;

  /// Call it only after `finish`.
  virtual SinkCaveats caveats() const { return {}; }
};

}  // namespace upsert
