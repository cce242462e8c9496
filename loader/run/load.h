// One load of a job: files into a table.
#pragma once

#include <span>

#include "loader/merge/file_feed.h"
#include "loader/merge/merge.h"
#include "loader/records/recording.h"

namespace upsert {

class Load {
 public:
  /// Plans the load. All arguments must outlive it.
  Load(Transaction& transaction, const LoadOptions& options, std::span<const Part> parts, LoadReport& report,
       OtherMerges others = {});

  /// Before it runs: settles what the log knows its files by, given their `digests`. An append passes over the files
  /// that the log holds, so that it is safe to run again.
  void identify_files(std::span<const Part> parts, std::span<const std::string> digests);

  /// Splits, selects, matches and writes, but for the deletes that must wait.
  void run();
  /// Once the other loads have let go of those rows.
  void write_waiting_deletes();

  /// Only in a run that records its changes.
  std::optional<Recording>& recording() { return recording_; }
  const Delivery& delivery() const { return delivery_; }
  Merge& merge() { return merge_; }
  const Merge& merge() const { return merge_; }
  const SchemaChange& made() const { return made_; }
  bool read_files() const { return feed_.has_parts(); }
  void write_rejects_to(const File& file) const;

 private:
  Load(Transaction& transaction, const LoadOptions& options, std::span<const Part> parts, LoadReport& report,
       OtherMerges others, PlannedLoad planned);

  void review_match() const;
  void write(const std::vector<Operation>& operations);
  void guard(const std::function<void()>& check) const;
  void refuse_bad_rows() const;
  void tell_of_repeats() const;

  Transaction* transaction_;
  const LoadOptions* options_;
  LoadReport* report_;
  SchemaChange made_;
  FileFeed feed_;
  Merge merge_;
  Delivery delivery_;
  std::optional<Recording> recording_;
};

}  // namespace upsert
