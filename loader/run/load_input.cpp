#include "loader/run/load_input.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/base/text.h"
#include "formats/registry.h"
#include "loader/run/freshness.h"
#include "loader/run/inbox.h"
#include "loader/run/once.h"
#include "sources/paths.h"
#include "sources/sha256.h"

namespace upsert {
namespace {

bool is_workbook(const Part& part, const Layout& layout) {
  return format_named(part.name(), part.layout(layout).format) == "xlsx";
}

bool tells_format(std::string_view name) {
  try {
    return ending_of(name) == "zip" || find_file_type(name, std::nullopt).format != nullptr;
  } catch (const Failure&) {
    return false;
  }
}

/// Whether a file whose name tells no format might hold rows all the same, as `000000_0` and `b.csv.bz2` do.
bool may_hold_rows(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.find('.') == std::string_view::npos || tells_format(name.substr(0, name.rfind('.')));
}

/// One notice for all the `names`, if there are any.
void note_passed_over(const std::set<std::string>& names, Notice reason, Notices& notices) {
  if (names.empty()) return;
  reason.file = *names.begin();
  reason.message.insert(0, "passed over, because ");
  if (names.size() > 1) reason.message += fmt::format(" (and {} more)", names.size() - 1);
  notices.push_back(std::move(reason));
}

[[noreturn]] void refuse_empty(const Part& part) {
  if (part.storage().is_empty_frame) {
    throw Failure(
        ErrorKind::BadFile,
        Problem{"empty-part"_code,
                "the frame is empty, as from a reader that has been used up, and a sync would delete its rows",
                offer(any_value("expect-rows"), "if it is meant to be empty, leave it out, or give {}"), part.name()});
  }
  throw Failure(
      ErrorKind::BadFile,
      Problem{"empty-part"_code, "the file is empty, as after a failed upload, and a sync would delete its rows",
              offer(any_value("expect-rows"),
                    "if it is meant to be empty, give {}, or put a _SUCCESS file into its folder"),
              part.name()});
}

}  // namespace

LoadInput::LoadInput(const LoadOptions& options, const RunOptions& run, const Part* copied, const Context& context,
                     Inputs& inputs, Report& report)
    : options_(&options), run_(&run) {
  if (copied != nullptr) {
    parts_.push_back(*copied);
  } else {
    open_files(inputs, context, report.notices);
  }
  leave_out_empty_files(report.notices);
  divide_into_sheets();
  identify();
  if (options.base && !parts_.empty()) open_base(inputs, context, report);
}

std::vector<Part> LoadInput::all_parts() const {
  std::vector<Part> all = parts_;
  all.insert(all.end(), base_.begin(), base_.end());
  return all;
}

/// The options that choose among files are not for the base.
void LoadInput::open_base(Inputs& inputs, const Context& context, Report& report) {
  const LoadOptions of_base{.files = {options_->base.value()},
                            .table = options_->table,
                            .layout = options_->layout,
                            .more_sheets = options_->more_sheets};
  base_ = LoadInput(of_base, {}, nullptr, context, inputs, report).parts_;
  for (const Part& part : base_) {
    const auto is_same = [&](const Part& other) {
      std::error_code not_on_disk;
      return other.name() == part.name() || std::filesystem::equivalent(other.name(), part.name(), not_on_disk);
    };
    if (std::ranges::none_of(parts_, is_same)) continue;
    throw Failure(ErrorKind::Setup, Problem{"conflicting-options"_code, "it is both a file to load and the `base`"_msg,
                                            "the base must be a copy from before the edits", part.name()});
  }
  if (options_->layout.skip_footer.value_or(0) == 0) return;
  report.notices.push_back({"base-footer-skipped"_code, "`skip-footer` passes over the last rows of the base too"_msg,
                            "if only the edited file has a footer, delete that instead", base_.front().name()});
}

/// The data files that the names stand for. An archive is one file, whatever its members.
std::vector<Entry> LoadInput::list_files(Inputs& inputs) const {
  std::vector<Entry> entries;
  const auto notes_and_skips = [&](const Entry& entry) {
    const bool is_marker = entry.own_name().ends_with(kSuccessMarker);
    if (is_data(entry) && !is_marker) entries.push_back(entry);
    return true;
  };
  inputs.open({options_->files, options_->optional, notes_and_skips, true});
  return entries;
}

/// Applies --max-age and --latest. For the latter, returns the name of the file, or of the archive that holds it.
std::optional<std::string> LoadInput::judge_times(Inputs& inputs) const {
  if (!options_->latest && !options_->max_age) return std::nullopt;
  const std::vector<Entry> entries = list_files(inputs);
  if (options_->max_age) check_age(entries, *options_->max_age);
  if (!options_->latest) return std::nullopt;
  return entries.empty() ? "" : choose_latest(entries).name;
}

void LoadInput::open_files(Inputs& inputs, const Context& context, Notices& notices) {
  const std::optional<std::string> latest = judge_times(inputs);
  bool trusts_log = options_->once && !options_->expect_rows;  // To check `expect_rows`, all records are counted.
  std::optional<std::multimap<std::string, DeliveredFile>> logged;
  std::set<std::string> not_data;
  const auto skips = [&](const Entry& entry) {
    if (!is_data(entry)) {
      not_data.insert(entry.name);
      return true;
    }
    if (latest && entry.name != *latest && !entry.name.starts_with(*latest + '/')) return true;
    if (!trusts_log || entry.version.empty()) return false;
    if (!logged) logged = read_logged_versions(*options_, *run_, context);
    const auto [first, end] = logged->equal_range(version_of(entry));
    std::transform(first, end, std::back_inserter(unfetched_), [](const auto& each) { return each.second; });
    return first != end;
  };
  const Inputs::Request request{options_->files, options_->optional, skips, options_->once};
  parts_ = inputs.open(request);
  // A sync reads all its files or none. For a sync, `logged` holds the files of its latest row.
  if (options_->rules().deletes_missing_rows() && !unfetched_.empty() &&
      (unfetched_.size() != logged->size() || std::ranges::any_of(parts_, &Part::size))) {
    trusts_log = false;
    unfetched_.clear();
    parts_ = inputs.open(request);
  }
  if (latest && parts_.size() > 1) parts_ = {*std::ranges::max_element(parts_, is_naturally_before, &Part::name)};

  note_passed_over(
      not_data, {"not-data"_code, "its name tells no format", offer(any_value("format"), "{} could tell it")}, notices);
  if (!parts_.empty() || !unfetched_.empty()) return;
  if (!options_->optional) throw NoMatch(fmt::format("there is no data file for table {}", in_quotes(options_->table)));
  notices.push_back(
      {"no-file"_code, fmt::format("table {}: nothing to load, because no file matches", in_quotes(options_->table))});
}

// A file that counts as data and tells no format fails the run with a hint. A sync would rather fail than delete the
// rows of a file that was left out wrongly.
bool LoadInput::is_data(const Entry& entry) const {
  return !entry.is_in_folder || options_->layout.format || tells_format(entry.name) ||
         (options_->rules().deletes_missing_rows() && may_hold_rows(entry.name));
}

// A reader that has been used up gives a frame with no rows, which says as little as a file with no bytes. Outside a
// sync such a frame does no harm, and its columns may be wanted.
bool LoadInput::is_empty(const Part& part) const {
  constexpr std::uint64_t kLargestEmptyArchive = 1024;  // Its header may hold a name.
  if (part.storage().is_empty_frame) return options_->rules().deletes_missing_rows();
  return part.size() == 0 ||
         (part.size() <= kLargestEmptyArchive && unpacks_to_nothing(*part.open(), part.layout(options_->layout)));
}

void LoadInput::leave_out_empty_files(Notices& notices) {
  if (parts_.size() + unfetched_.size() < 2) return;
  std::vector<Part> empty;
  std::vector<Part> filled;
  for (const Part& part : parts_) (is_empty(part) ? empty : filled).push_back(part);
  const bool syncs = options_->rules().deletes_missing_rows();
  if ((syncs || options_->expect_rows) && unfetched_.empty() && filled.empty()) return;
  std::set<std::string> names;
  for (const Part& part : empty) {
    names.insert(part.name());
    if (syncs && !part.entry().has_success_marker && !options_->expect_rows) refuse_empty(part);
  }
  parts_ = std::move(filled);
  note_passed_over(names, {"empty-file"_code, "it is empty"}, notices);
}

void LoadInput::divide_into_sheets() {
  if (options_->more_sheets.empty()) return;
  for (Part& part : std::exchange(parts_, {})) {
    parts_.push_back(part);
    if (!is_workbook(part, options_->layout)) continue;
    std::set<std::string> taken{fold_unicode(options_->layout.sheet.value())};
    for (const std::string& sheet : options_->more_sheets) {
      if (taken.insert(fold_unicode(sheet)).second) parts_.emplace_back(part).sheet = sheet;
    }
  }
}

void LoadInput::identify() {
  // A log table needs the files' digests, either in this run or when its changes file is applied.
  const bool needs_digests =
      run_->log_table || (run_->records_changes() && (run_->intent != Intent::Commit || options_->rules().appends()));
  for (Part& part : parts_) {
    DeliveredFile& file = identities_.emplace_back(
        DeliveredFile{.name = part.name(), .own_name = normal_name(part.entry().own_name()), .size = part.size()});
    if (options_->once && !part.entry().version.empty())
      file.name = with_version(part.name(), version_of(part.entry()));
    if (!needs_digests) continue;
    file.sha256 = part.fingerprint();
    if (!is_workbook(part, options_->layout)) continue;
    const std::shared_ptr<const File> workbook = part.open();
    file.sheet = open_source(*workbook, part.layout(options_->layout), nullptr)->sheet();
  }
}

/// Other sheets of the same workbook are other parts, so the log must not know them by the same version.
std::string LoadInput::version_of(const Entry& entry) const {
  return sha256_of(fmt::format("{}\n{}\n{}", entry.version, options_->layout.sheet.value_or(""),
                               fmt::join(options_->more_sheets, "\n")));
}

Delivery LoadInput::whole_delivery() const {
  Delivery delivery{identities_, set_values_of(*options_), options_->mode.name};
  delivery.files.insert(delivery.files.end(), unfetched_.begin(), unfetched_.end());
  std::map<std::string, std::set<std::string>> paths;
  for (const DeliveredFile& file : delivery.files) paths[file.own_name].insert(normal_name(file.name));
  for (DeliveredFile& file : delivery.files) {
    if (paths[file.own_name].size() > 1) file.own_name = normal_name(file.name);
  }
  return delivery;
}

LoadInput::Choice LoadInput::choose(Transaction& transaction, const std::optional<Table>& table) const {
  Choice choice{parts_, whole_delivery()};
  const bool consults_log = options_->once || (options_->rules().appends() && run_->log_table);
  if (!consults_log || choice.delivery.files.empty()) return choice;
  const std::optional<LoadIdentity> identity = identify_load(transaction, *options_, table);
  if (identity) {
    const LogTable log(transaction, run_->log_table.value());
    if (options_->once && !options_->rules().deletes_missing_rows()) {
      sort_inbox(log, *identity, *options_, parts_, choice.delivery, transaction.report().notices);
    } else {
      log.pass_over_logged(*identity, choice.delivery, folders_that_count(identity->scope.table, *options_, parts_));
    }
  }
  for (const DeliveredFile& file : std::span(choice.delivery.files).subspan(parts_.size())) {
    if (!file.is_loaded) continue;
    throw Failure(ErrorKind::NotReady,
                  Problem{"other-writer"_code,
                          "the log table changed while the files were fetched, and this one is needed after all",
                          "run the load again", without_version(file.name)});
  }
  return identity && options_->once ? choose_new(transaction, std::move(choice.delivery), *identity) : choice;
}

LoadInput::Choice LoadInput::choose_new(Transaction& transaction, Delivery delivery,
                                        const LoadIdentity& identity) const {
  const std::size_t all = delivery.files.size();
  const auto fresh = static_cast<std::size_t>(std::ranges::count(delivery.files, true, &DeliveredFile::is_loaded));
  if (fresh > 0 && options_->expect_rows) return {parts_, std::move(delivery)};

  const bool syncs = options_->rules().deletes_missing_rows();
  Choice choice{{}, {{}, delivery.set_values, delivery.mode}};
  std::vector<DeliveredFile> learnt;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const DeliveredFile& file = delivery.files[i];
    // A sync has fetched a remote file, unless it must count its records, only because its version is new.
    const bool has_new_version = syncs && !version_in(file.name).empty() && !options_->expect_rows;
    if (file.is_loaded) {
      choice.parts.push_back(parts_[i]);
      choice.delivery.files.push_back(file);
    } else if (file.is_learnt || has_new_version) {
      learnt.push_back(file);
    }
  }
  if (!learnt.empty() && syncs) learnt = delivery.files;  // Its latest row must go on naming all its files.
  LogTable log(transaction, run_->log_table.value());
  if (!log.can_learn()) learnt.clear();
  choice.delivery.files.insert(choice.delivery.files.end(), learnt.begin(), learnt.end());
  if (fresh == 0 && !learnt.empty() && run_->intent != Intent::Read) log.add(identity, choice.delivery, {});
  if (fresh < all) {
    transaction.report().notices.push_back(
        {"already-loaded"_code,
         fmt::format("table {}: {}passed over {} that the log table already holds{}", in_quotes(options_->table),
                     fresh == 0 ? "nothing to load; " : "", counted(all - fresh, "file"),
                     options_->expect_rows ? ", so `expect-rows` was not checked"_msg : "")});
  }
  return choice;
}

}  // namespace upsert
