// The Feed that reads a load's input files.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "loader/merge/delivery.h"
#include "loader/merge/file_split.h"
#include "loader/merge/merge.h"
#include "loader/planning/field_map.h"
#include "loader/planning/planner.h"

namespace upsert {

class FileFeed final : public Feed {
 public:
  /// Moves the open first file out of `planned`. `options`, `parts` and `notices` must outlive the feed.
  FileFeed(const LoadOptions& options, std::span<const Part> parts, PlannedLoad& planned, std::uint64_t batch_size,
           Notices& notices);

  Split split(const Plan& plan, Pool& pool, const OnProgress& on_progress) override;
  std::uint64_t records() const override { return records_; }
  Problem locate(std::optional<std::uint64_t> record, Problem problem) const override;
  Hint offer_footer(std::uint64_t first, std::uint64_t last) const override;

  /// Skips the files whose `is_loaded` is false. Call it before `split`. `delivery` starts with one entry for each
  /// part.
  void pass_over(const Delivery& delivery);
  /// Counts the records of the skipped files, which takes a full read of those files.
  std::uint64_t count_passed_over() const;

  /// Whether any file is left to load after `pass_over`.
  bool has_parts() const { return !parts_.empty(); }
  /// After `split`: the files that were read, in order.
  const std::deque<ReadFile>& files() const { return files_; }
  /// After `split`: a file that may be truncated because its last line has no line end, or null.
  const Part* possibly_cut_file() const { return possibly_cut_file_; }

  /// After `split`: a problem for each sheet that was left unread although it has the header of the one that was read.
  const std::vector<Problem>& unread_sheets() const { return unread_sheets_; }

  /// Reads the files again, and shows `visit` each record with its number.
  void revisit(const std::function<void(std::uint64_t number, const FileCursor& cursor)>& visit) const;

 private:
  FileCursor open(const Part& part) const;
  const ReadFile& file_of(std::uint64_t record) const;
  FieldMap map_fields(const ReadFile& file, const std::vector<Field>& fields) const;
  /// Maps the fields of a file that has been read. The result is valid until the next call.
  const FieldMap& fields_of(const ReadFile& file) const;
  bool ends_file(std::uint64_t record) const;

  Reading given_reading(const Plan& plan) const;
  Restart try_split(FileSplit& split, const Plan& plan);
  void read(const Part& part, const Plan& plan, Reading& reading, FileSplit& split);
  void sniff(const ReadFile& file, FieldMap fields, const Plan& plan, Reading& reading);
  void finish_file(const ReadFile& file, FileTraits& traits);
  void note_other_sheets(const ReadFile& file, const RecordSource& source);
  void note_rounding(const Plan& plan, const Split& split);
  void review(const ReadFile& file, const FieldMap& fields);
  void notice(const ReadFile& file, Notice notice);

  const LoadOptions* options_;

  std::vector<const Part*> parts_;
  std::vector<const Part*> passed_over_;
  std::vector<std::string> file_key_;
  std::vector<std::string> table_columns_;
  ColumnOracle oracle_;
  std::optional<FileCursor> first_file_;
  std::uint64_t batch_size_;
  Notices* notices_;

  bool sniffs_ = false;  ///< Each file is read to its end before it is split.
  std::vector<Problem> unread_sheets_;
  const Plan* plan_ = nullptr;
  std::deque<ReadFile> files_;
  std::set<std::string> field_lists_;
  mutable std::optional<std::pair<const ReadFile*, FieldMap>> last_mapped_;
  std::set<std::string> noticed_;
  std::uint64_t records_ = 0;

  const Part* possibly_cut_file_ = nullptr;
};

}  // namespace upsert
