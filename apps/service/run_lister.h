// Writing the listing of a run of one load. Problems must be in the page's terms.
#pragma once

#include <span>

#include "apps/service/listing.h"

namespace upsert {

class RunLister {
 public:
  /// `file` must be empty, and must outlive the lister.
  explicit RunLister(const File& file) : file_(&file), listing_(file) {}

  /// Drops all that has been added.
  void start_afresh() {
    file_->clear();
    *this = RunLister(*file_);
  }
  const ListSizes& sizes() const { return listing_.sizes(); }
  bool has_problems() const { return has_problems_; }

  // A run has either problems or rejects, so the first problem drops any rejects.
  void add_problem(const Problem& problem);
  void add_reject(const boost::json::object& record, std::span<const Problem> problems);
  void copy_rejects(const ListReader& rejects);

  /// Completes those lists. The changes may follow.
  ListingWriter& finish();

 private:
  const File* file_;
  ListingWriter listing_;
  bool has_problems_ = false;
  ListedColumns reject_columns_;
};

}  // namespace upsert
