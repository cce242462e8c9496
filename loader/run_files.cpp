#include "loader/run_files.h"

#include "loader/reports/preview.h"

namespace upsert {

RunFiles::RunFiles(const RunOptions& options, std::span<const std::string> reads, std::span<const std::string> rejects)
    : options_(&options) {
  std::vector<std::string> replaced(rejects.begin(), rejects.end());
  if (options.report) replaced.push_back(*options.report);
  for (const std::string& path : replaced) {
    const OutputFile trial(path, OutputFile::kOwnerOnly);
    for (const std::string& input : reads) refuse_to_overwrite(path, input, "one of the run's own files");
    refuse_to_overwrite(path, describe_database(options.database).path, "the database");
  }
}

void RunFiles::start_afresh() { rejects_.clear(); }

void RunFiles::record(Transaction& transaction, const Merge& merge, LoadReport& report) {
  if (options_->intent != Intent::Commit)
    report.preview = make_preview(transaction.pool().spool(), merge.plan(), merge.written(), options_->show);
}

const File& RunFiles::add_rejects(const std::string& path) {
  return rejects_.emplace_back(path, OutputFile::kOwnerOnly).file();
}

void RunFiles::publish(Report& /*report*/) {
  for (OutputFile& file : rejects_) file.replace();
}

void RunFiles::close(Report& /*report*/) {}

}  // namespace upsert
