// One load of a job: files into a table.
#pragma once

#include <span>

#include "loader/merge/file_feed.h"
#include "loader/merge/merge.h"
#include "loader/records/recording.h"
#include "loader/run/driver.h"
#include "loader/run/source_savings.h"
#include "sources/hive.h"

namespace upsert {

class Load final : public TableRun {
 public:
  /// The transaction, options, parts, base and report must outlive this object.
  Load(Transaction& transaction, const LoadOptions& options, std::span<const Part> parts, std::span<const Part> base,
       PlannedLoad planned, LoadReport& report, const OtherMerges& others);

  /// Call it before `run`. `delivery` identifies the parts for the log table, and says which of them to pass over.
  void identify_files(std::span<const Part> parts, Delivery delivery);

  /// Call it before `run`, if the records begin with any.
  void expect(Placeholders placeholders) { placeholders_ = std::move(placeholders); }

  void run() override;
  void write_waiting_changes() override;
  void record(RunFiles& outputs) override;
  Merge& merge() override { return merge_; }
  const Delivery& delivery() const override { return delivery_; }

 private:
  void split();
  void review_match() const;
  void write(const std::vector<Operation>& operations);
  void guard(const std::function<void()>& check) const;
  void show_refused_changes() const;
  void refuse_bad_rows() const;
  void note_differing_repeats() const;

  Transaction* transaction_;
  const LoadOptions* options_;
  LoadReport* report_;
  SchemaChange made_;
  FileFeed feed_;
  Notices base_notices_;
  FileFeed base_;  ///< It has no parts unless the plan has a base.
  Merge merge_;
  Delivery delivery_;
  Placeholders placeholders_;
  FolderTest gives_column_;
  std::optional<Recording> recording_;  ///< Only in a run that records its changes.
};

}  // namespace upsert
