// One attempt at splitting a load's files. The coordinator reads the first records itself, which shows how the files
// spell their values. With several workers, it then only cuts the rest into slices for them.
#pragma once

#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "loader/merge/merge.h"
#include "loader/merge/slice_queue.h"
#include "loader/planning/field_map.h"
#include "loader/planning/file_cursor.h"

namespace upsert {

/// One file of a load, and what reading it has shown. It is kept small, since a load may have any number of files.
struct ReadFile {
  const Part* part;
  std::uint64_t records_before;  ///< The numbers of its records are greater than this.
  std::string sheet;
  const std::string* fields = nullptr;  ///< Encoded. Files that have the same ones share them.
  bool is_json = false;
  bool may_have_second_header = false;  ///< Its first record has no number or date at all.
  bool is_delimited = false;
  bool is_whole = false;       ///< It is known not to be cut.
  std::list<FileNotes> notes;  ///< For each of its slices, in order. Numbers may be left out between slices.
};

class FileSplit {
 public:
  struct Settings {
    Layout layout;
    bool has_key = false;
    ColumnOracle oracle;
    std::uint64_t batch_size = 0;  ///< Sets the size of a slice. If it is 0, the coordinator reads everything.
    std::uint64_t all_bytes = 0;
    Feed::OnProgress on_progress;
  };

  /// `pool` and `plan` must outlive the split.
  FileSplit(Pool& pool, const Plan& plan, Settings settings);

  std::uint64_t next_record() const { return next_record_; }

  /// Reads the file from its first record, or has workers read it. `reading` gets the answers to the questions that its
  /// cells raise, and `mapped` any further fields. `file` must outlive the split.
  void read(FileCursor& cursor, ReadFile& file, FieldMap& mapped, Reading& reading);

  Restart restart() const { return restart_; }

  bool has_shared_work() const { return queue_.is_used() || has_cut_; }
  /// Waits for the workers' slices, which may ask for a restart.
  void drain() { queue_.drain(); }
  Split finish();

 private:
  /// Returns the lines that it has left for the workers, if any.
  std::shared_ptr<RemainingLines> read_here(FileCursor& cursor, ReadFile& file, FieldMap& mapped, Reading& reading);
  /// Answers the builder's questions, or returns false if the split must start again.
  bool answer_questions(Reading& reading);
  bool may_cut(const RecordSource& source) const;
  bool has_read_enough() const;
  std::uint64_t slice_bytes() const;
  bool is_worth_sharing_whole(const FileCursor& cursor) const;
  void share_slices(RemainingLines& rest, const FileCursor& cursor, ReadFile& file, SplitSlice request);
  void share(SplitSlice request, const File& holder, const FileCursor& cursor, ReadFile& file);
  void report_progress(double bytes_of_file) const;

  Pool* pool_;
  Settings settings_;
  Splitter splitter_;
  SliceQueue queue_;
  Restart restart_ = Restart::None;
  bool has_cut_ = false;
  std::uint64_t next_record_ = 1;
  std::uint64_t records_here_ = 0;

  // These two grow together, so their ratio gives the load's size.
  std::uint64_t records_met_ = 0;
  double bytes_met_ = 0;
};

}  // namespace upsert
