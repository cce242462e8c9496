// A worker's share of the split: slices of a file, or whole files, that the coordinator has read the top of.
//
// A slice is split on the assumption that it holds nothing new. If it raises a question, or has a JSON field not seen
// before, then other slices would depend on it, and the split starts again. So the outcome never depends on where the
// slices were cut.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/common/line_syntax.h"
#include "workers/steps/split.h"

namespace upsert {

/// Comes before a worker's first slice, and forgets any earlier ones.
struct StartSplit {
  using Reply = Done;
  Plan plan;
};

/// Why a split must start again. A later value overrides an earlier one.
enum class Restart : std::uint8_t {
  None,
  Sniffing,  ///< Only the whole of a file can answer a question.
  Alone,     ///< Only a reader that takes all the records in order can go on.
};

/// What the `questions` of a record ask of a split that cannot answer them on the spot.
Restart restart_for(const std::map<std::size_t, Question>& questions);

struct SliceNotes {
  FileNotes notes;
  Restart restart = Restart::None;
};

/// The file that holds the slice comes with the request. A worker gets its slices in file order.
struct SplitSlice {
  using Reply = SliceNotes;
  std::string name;
  /// If there is no `slice`, the whole file is read by `layout`, and only the `names` and `has_key` of `syntax` count.
  std::optional<Slice> slice;
  LineSyntax syntax;
  Layout layout;

  std::uint64_t first_record = 0;
  std::uint64_t most_records = 0;  ///< The numbers after these belong to the next slice.
  FieldRoutes routes;
  FileWatch watch;
  std::vector<ColumnReading> columns;
};

/// Replies with the rows of all the worker's slices.
struct FinishSplit {
  using Reply = Split;
};

class SliceSplitter {
 public:
  SliceSplitter(StartSplit request, Spool& spool);
  SliceSplitter(const SliceSplitter&) = delete;
  SliceSplitter& operator=(const SliceSplitter&) = delete;
  ~SliceSplitter() = default;

  SliceNotes split(const SplitSlice& request, const File& file);
  Split finish() { return splitter_.finish(); }

 private:
  Restart read(const SplitSlice& request, const File& file, FileNotes& notes);

  Plan plan_;
  Splitter splitter_;
};

}  // namespace upsert
