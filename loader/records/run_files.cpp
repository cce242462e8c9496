#include "loader/records/run_files.h"

#include <fmt/format.h>

#include <filesystem>
#include <random>

#include "core/base/problem.h"
#include "dialects/registry.h"
#include "formats/registry.h"
#include "loader/reports/render.h"
#include "loader/reports/report.h"

namespace upsert {
namespace {

bool is_folder(const std::string& path) {
  std::error_code absent;
  return is_remote(path) ? path.ends_with('/') : std::filesystem::is_directory(path, absent);
}

Failure changes_file_exists(const std::string& path) {
  return {ErrorKind::Setup, "changes-file-exists"_code,
          fmt::format("the changes file \"{}\" exists, and is never overwritten", shown_name(path)),
          offer(any_value("changes"),
                "give {} a new name, or a folder that ends in /, in which each run gets a file of its own")};
}

/// An apply's report names its file as it was given, which may be with a password or a signature.
void hide_secrets(Report& report) {
  for (LoadReport& load : report.loads) {
    for (std::string& name : load.files) {
      const std::string given = std::exchange(name, shown_name(name));
      if (name == given) continue;
      for (Problem& problem : report.problems) problem.file = shown_name(problem.file);
      for (Notice& notice : report.notices) notice.file = shown_name(notice.file);
    }
  }
}

}  // namespace

void RunFiles::check_paths(std::span<const std::string> reads, std::span<const std::string> rejects) {
  std::vector<std::string> written(rejects.begin(), rejects.end());
  if (options_->report) written.push_back(*options_->report);
  if (options_->changes) {
    const std::string& path = *options_->changes;
    if (!provide_folder(path) && output_exists(path)) throw changes_file_exists(path);
    written.push_back(new_changes_path({}, 1));
  }
  std::vector<std::string> taken(reads.begin(), reads.end());
  for (const std::string& path : written) {
    const OutputFile trial(path, OutputFile::kOwnerOnly);
    for (const std::string& other : taken) refuse_to_overwrite(path, other, "another of the run's files");
    refuse_to_overwrite(path, describe_database(options_->database).path, "the database");
    taken.push_back(path);
  }
  paths_are_sound_ = true;
}

std::string RunFiles::new_changes_path(const Report& report, int attempt) const {
  std::string given = options_->changes.value_or("");
  if (!is_folder(given)) return given;
  std::string name = report.started_text();
  std::erase(name, ':');
  // A store cannot refuse to replace an object, so two runs of the same second must not choose the same name.
  if (is_remote(given)) return fmt::format("{}{}_{:08x}.jsonl", given, name, std::random_device()());
  // With `_`, a later file of the same second still sorts later.
  return (std::filesystem::path(given) /
          (attempt == 1 ? name + ".jsonl" : fmt::format("{}_{:03}.jsonl", name, attempt)))
      .string();
}

void RunFiles::start_afresh() {
  rejects_.clear();
  recorded_.clear();
  withdraw_changes();
}

void RunFiles::preview(const Merge& merge) const {
  if (options_->intent != Intent::Commit || options_->report || options_->changes_descriptor)
    merge.preview(merge.written());
}

const File& RunFiles::add_rejects(const std::string& path) {
  return rejects_.emplace_back(path, OutputFile::kOwnerOnly).file();
}

void RunFiles::publish_changes(Transaction& transaction) {
  Report& report = transaction.report();
  if (options_->changes) {
    std::string path = new_changes_path(report, 1);
    OutputFile output(path, OutputFile::kOwnerOnly);
    write_changes(output.file(), transaction, recorded_);
    for (int attempt = 2; !output.publish_as_new(path); ++attempt) {
      if (!is_folder(*options_->changes)) throw changes_file_exists(*options_->changes);
      path = new_changes_path(report, attempt);
    }
    published_changes_ = path;
    report.changes_file = shown_name(path);
  }
}

void RunFiles::publish_rejects() {
  for (OutputFile& file : rejects_) file.replace();
}

void RunFiles::withdraw_changes() {
  if (!published_changes_.empty()) remove_output(std::exchange(published_changes_, {}));
}

Report RunFiles::close(Report report) {
  hide_secrets(report);
  if (report.status == Status::Failed) {
    withdraw_changes();
    report.changes_file.reset();
  }
  if (!options_->report || !paths_are_sound_) return report;
  try {
    const CancellationScope scope(context_->cancellation);
    OutputFile page(*options_->report, OutputFile::kOwnerOnly);
    const std::string ending = ending_of(*options_->report);
    page.file().write(ending == "md" || ending == "markdown" ? markdown_report(report) : html_report(report));
    page.replace();
  } catch (const std::exception& error) {
    report.notices.push_back({"cannot-write"_code, spell_options(error.what(), context_->spell_option)});
  }
  return report;
}

}  // namespace upsert
