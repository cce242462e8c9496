// One of a load's files, open at its first record.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/cancellation.h"
#include "formats/common/record_source.h"
#include "loader/options/options.h"
#include "sources/source.h"

namespace upsert {

class FileCursor {
 public:
  /// `key` lists the columns that the file must have, and the header is a row that names them: the first that names the
  /// most of the table's `columns`. `part` and `options` must outlive the cursor.
  FileCursor(const Part& part, const LoadOptions& options, const std::vector<std::string>& key,
             const std::vector<std::string>& columns = {});

  const Part& part() const { return *part_; }
  const RecordSource& source() const { return *source_; }

  /// Throws a Failure if the file has changed since the run began.
  void check_unchanged() const { part_->check_unchanged(*file_); }

  const std::shared_ptr<const File>& file() const { return file_; }
  /// As for a RecordSource.
  std::shared_ptr<RemainingLines> hand_over() { return source_->hand_over(); }

  /// The current record, or nullptr at the end.
  const Record* record() const { return record_; }
  /// Throws if the run is cancelled.
  void advance() {
    constexpr std::uint64_t kRecordsBetweenChecks = 16'384;
    if (++advances_ % kRecordsBetweenChecks == 0) throw_if_cancelled();
    record_ = source_->next();
  }

 private:
  const Part* part_;
  std::shared_ptr<const File> file_;
  std::unique_ptr<RecordSource> source_;
  const Record* record_;
  std::uint64_t advances_ = 0;
};

/// The key columns that must come from the file, because neither --scope nor --set fills them.
std::vector<std::string> key_from_file(const LoadOptions& options, std::vector<std::string> key);

}  // namespace upsert
