#include "loader/run/inbox.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "loader/planning/column_names.h"
#include "loader/planning/file_cursor.h"
#include "loader/planning/part_columns.h"
#include "loader/records/recollection.h"
#include "loader/run/once.h"
#include "sources/paths.h"

namespace upsert {
namespace {

/// Whether the file has a header for the table and nothing else. Anything doubtful is left to the load, which says what
/// is wrong with it.
bool has_no_records(const Part& part, const Table& table, const LoadOptions& options) try {
  constexpr std::uint64_t kLargestEmptyFile = std::uint64_t{64} << 10U;
  if (part.size() > kLargestEmptyFile) return false;
  std::vector<std::string> key = options.key;
  if (key.empty() && options.rules().needs_key()) {
    for (const std::size_t column : table.primary_key) key.push_back(table.columns[column].name);
  }
  std::vector<std::string> columns;
  columns.reserve(table.columns.size());
  for (const Column& column : table.columns) columns.push_back(column.name);
  const FileCursor cursor(part, options, key_from_headers({&part, 1}, options, key), columns);
  if (cursor.record() != nullptr) return false;

  const std::vector<std::string> fields = names_of(cursor.source().fields());
  const ColumnNames names(table);
  const auto is_column = [&](const std::string& name) { return names.find(name).has_value(); };
  return fields.empty() || std::ranges::any_of(fields, [&](const std::string& field) {
           return std::ranges::any_of(target_names(options, field, fields), is_column);
         });
} catch (const Failure& failure) {
  if (failure.kind() != ErrorKind::BadFile) throw;
  return false;
}

class Inbox {
 public:
  Inbox(const LogTable& log, const LoadIdentity& identity, const LoadOptions& options, std::span<const Part> parts,
        Delivery& delivery)
      : log_(&log),
        identity_(&identity),
        options_(&options),
        parts_(parts),
        delivery_(&delivery),
        counts_(folders_that_count(identity.scope.table, options, parts)),
        known_(delivery, counts_) {
    const std::int64_t others_end =
        log.read_files(identity, delivery.mode, [&](const LoggedFile& entry) { known_.see(entry); });
    if (const std::optional<LoggedFile>& last = known_.last_loaded(); last && last->end >= others_end) {
      previous_ = {known_.contents_of(*last), without_version(last->file.name)};
    }
  }

  void sort(Notices& notices) {
    pass_over_by_contents_alone();
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      DeliveredFile& file = delivery_->files[i];
      const std::optional<LoggedFile>& namesake = known_.namesake(i);
      if (namesake && namesake->file.sha256 == file.sha256) {
        file.is_loaded = false;
        file.is_learnt = !version_in(file.name).empty() && !known_.has_version_of(i);
        continue;
      }
      file.is_loaded = file.is_loaded && is_to_load(i);
      file.is_learnt = !file.is_loaded;
      if (!file.is_loaded) continue;
      previous_ = {known_.contents_of(i), parts_[i].name()};
      loaded_.insert(*previous_);
    }
    note_late_files();
    for (std::size_t i = parts_.size(); i < delivery_->files.size(); ++i)
      delivery_->files[i].is_loaded = !known_.has_version_of(i);
    for (auto& [notice, more] : notices_) {
      if (more > 0) notice.message += fmt::format(" (and {} more)", more);
      notices.push_back(std::move(notice));
    }
  }

 private:
  /// An append never takes the same bytes twice. Nor does any load take those of a version 1 row, which does not say
  /// which of its files had which name.
  void pass_over_by_contents_alone() {
    Delivery asked{{}, delivery_->set_values, delivery_->mode};
    std::vector<std::size_t> indexes;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (!options_->rules().appends() && (known_.namesake(i) || !known_.has_twin_in_version_1(i))) continue;
      asked.files.push_back(delivery_->files[i]);
      indexes.push_back(i);
    }
    if (indexes.empty()) return;
    log_->pass_over_logged(*identity_, asked, counts_);
    for (std::size_t i = 0; i < indexes.size(); ++i) delivery_->files[indexes[i]].is_loaded = asked.files[i].is_loaded;
  }

  /// For a file whose name is new, or last had other bytes.
  bool is_to_load(std::size_t i) {
    if (has_no_records(parts_[i], identity_->scope.table, *options_)) {
      delivery_->files[i].size = 0;
      note(i, "empty-file"_code, "passed over, because it has no records");
      return false;
    }
    if (const std::optional<LoggedFile>& namesake = known_.namesake(i)) {
      if (options_->rules().appends()) refuse_if_grown(parts_[i], namesake->file);
      return true;
    }
    return options_->rules().appends() || !is_resent(i);
  }

  void note_late_files() {
    const std::string& last = known_.last_name();
    const auto files = std::span(delivery_->files).first(parts_.size());
    const bool reloads_last =
        std::ranges::any_of(files, [&](const DeliveredFile& each) { return each.is_loaded && each.own_name == last; });
    for (std::size_t i = 0; i < files.size() && !last.empty(); ++i) {
      if (!files[i].is_loaded || !is_naturally_before(files[i].own_name, last)) continue;
      if (known_.namesake(i) && reloads_last) continue;
      note(i, "late-file"_code,
           fmt::format("this file {}, but sorts before {}, which is loaded already and whose values it may replace",
                       known_.namesake(i) ? "has changed" : "is new", last));
    }
  }

  bool is_resent(std::size_t i) {
    const Recollection::Contents contents = known_.contents_of(i);
    const bool equals_previous = previous_ && previous_->first == contents;
    const auto in_this_run = loaded_.find(contents);
    std::optional<std::string> twin = in_this_run != loaded_.end() ? in_this_run->second : known_.twin(i);
    if (equals_previous) twin = previous_->second;
    if (!twin || (!equals_previous && options_->resent == Resent::Load)) return false;
    if (equals_previous || options_->resent == Resent::Skip) {
      note(i, "resent-file"_code, "passed over, because it equals " + *twin);
      return true;
    }
    throw Failure(ErrorKind::Guard, Problem{"unclear-resend"_code,
                                            fmt::format("this file equals the older {}, so it may have been sent "
                                                        "again, or the values may really have gone back",
                                                        *twin),
                                            {offer({"resent", "skip"}, "give {} to pass over it"),
                                             offer({"resent", "load"}, "or {} to load it")},
                                            parts_[i].name()});
  }

  static void refuse_if_grown(const Part& part, const DeliveredFile& before) {
    if (before.size == 0 || before.size >= part.size() || part.digest_of_start(before.size) != before.sha256) return;
    throw Failure(ErrorKind::Guard,
                  Problem{"grown-file"_code,
                          "the file has only grown since it was appended, so its earlier records would be added again",
                          "load a file once it is complete; for now, put only the new records into a file of another "
                          "name, and move this one away",
                          part.name()});
  }

  /// Only the first file with each code is named.
  void note(std::size_t i, const Code& code, std::string message) {
    const auto alike = std::ranges::find_if(notices_, [&](const auto& each) { return each.first.code == code; });
    if (alike != notices_.end()) {
      ++alike->second;
    } else {
      notices_.emplace_back(Notice{.code = code, .message = std::move(message), .file = parts_[i].name()}, 0);
    }
  }

  const LogTable* log_;
  const LoadIdentity* identity_;
  const LoadOptions* options_;
  std::span<const Part> parts_;
  Delivery* delivery_;
  FolderTest counts_;
  Recollection known_;
  std::map<Recollection::Contents, std::string> loaded_;  ///< The names of the files that this run loads.
  std::optional<std::pair<Recollection::Contents, std::string>> previous_;  ///< The file that is loaded last so far.
  std::vector<std::pair<Notice, std::size_t>> notices_;
};

}  // namespace

void sort_inbox(const LogTable& log, const LoadIdentity& identity, const LoadOptions& options,
                std::span<const Part> parts, Delivery& delivery, Notices& notices) {
  Inbox(log, identity, options, parts, delivery).sort(notices);
}

}  // namespace upsert
