#include "apps/service/run_store.h"

#include <fcntl.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include "apps/service/http.h"
#include "core/base/text.h"

namespace upsert {

RunStore::KeptFile RunStore::KeptFile::nameless(File file) {
  constexpr std::uint64_t kSmall = 32U << 10U;
  const std::uint64_t size = file.size();
  if (size <= kSmall) return {contents_of(file), size};
  return {std::move(file), size};
}

File RunStore::KeptFile::open() const {
  if (const auto* path = std::get_if<std::filesystem::path>(&content)) return open_private_file(*path, O_RDONLY);
  if (const auto* file = std::get_if<File>(&content)) return file->duplicate(file->name());
  File file = File::temporary();
  file.write(std::get<std::string>(content));
  return file;
}

void RunStore::KeptFile::remove() const {
  std::error_code absent;
  if (const auto* path = std::get_if<std::filesystem::path>(&content)) std::filesystem::remove(*path, absent);
}

RunStore::RunStore(const StoreSettings& settings) : most_file_bytes_(settings.file_bytes) {
  if (!settings.state) return;
  std::set<std::string> with_files;
  for (KeptRun& run : state_.emplace(*settings.state).read_runs()) {
    last_sequence_ = std::max(last_sequence_, run.label.sequence);
    take_up_saved_files(run.files_of);
    if (has_files(run)) with_files.insert(run.files_of);
    runs_.push_back(std::move(run));
  }
  state_->remove_files_except(with_files);
  drop_old_runs();
  drop_old_files();
}

void RunStore::take_up_saved_files(const std::string& id) {
  bool are_there = true;
  const auto saved = [&](std::string_view ending) {
    const std::filesystem::path path = state_->path_of(id, ending);
    std::error_code absent;
    KeptFile file{path, std::filesystem::file_size(path, absent)};
    are_there &= !absent;
    return file;
  };
  KeptFiles files{saved(StateFolder::kListing), saved(StateFolder::kChanges)};
  if (are_there) files_.emplace(id, std::move(files));
}

const KeptRun* RunStore::find(std::string_view id) const {
  const auto found = std::ranges::find_if(runs_, [&](const KeptRun& run) { return run.label.id == id; });
  return found == runs_.end() ? nullptr : &*found;
}

const KeptRun& RunStore::get(const std::string& id) const {
  if (const KeptRun* run = find(id)) return *run;
  throw HttpError(HttpStatus::NotFound, "there is no run " + in_quotes(id));
}

RunOutputs RunStore::create_outputs(const std::string& id) const {
  const auto create = [&](std::string_view ending) {
    return state_ ? open_private_file(state_->path_of(id, ending), O_RDWR | O_CREAT | O_EXCL) : File::temporary();
  };
  return {create(StateFolder::kListing), create(StateFolder::kChanges)};
}

void RunStore::add(KeptRun run, RunOutputs outputs) {
  if (state_) {
    take_up_saved_files(run.label.id);
  } else {
    files_.emplace(run.label.id, KeptFiles{KeptFile::nameless(std::move(outputs.listing)),
                                           KeptFile::nameless(std::move(outputs.changes))});
  }
  runs_.push_front(std::move(run));
  drop_old_runs();
  drop_old_files();
}

void RunStore::discard(const std::string& id) {
  KeptRun discarded = get(id);
  discarded.is_discarded = true;
  discarded.files_of.clear();
  if (state_) save_run(state_->path(), discarded);
  *std::ranges::find(runs_, id, [](const KeptRun& run) { return run.label.id; }) = std::move(discarded);
  drop_old_files();
}

void RunStore::drop_old_runs() {
  struct Room {
    std::size_t runs;
    std::uint64_t bytes = kMostRunBytes;
  };
  const auto commits = static_cast<std::size_t>(std::ranges::count_if(runs_, &KeptRun::may_have_committed));
  Room for_commits{kMostRuns};
  Room for_others{std::max(kMostPreviews, kMostRuns - std::min(commits, kMostRuns))};
  std::vector<std::string> dropped;
  for (KeptRun& run : std::exchange(runs_, {})) {
    Room& room = run.may_have_committed() ? for_commits : for_others;
    if (runs_.empty() || (room.runs > 0 && run.size() <= room.bytes)) {
      room = {room.runs - 1, room.bytes - std::min(room.bytes, run.size())};
      runs_.push_back(std::move(run));
      continue;
    }
    room.runs = 0;
    if (run.may_have_committed()) for_others.runs = 0;  // Without it, nothing would show that they are outdated.
    dropped.push_back(run.label.id);
  }
  // The oldest go first, so that the same holds after a kill.
  for (; state_ && !dropped.empty(); dropped.pop_back()) state_->remove_run(dropped.back());
}

void RunStore::drop_old_files() {
  // The newest run comes before the commits, or else a full store could take no preview.
  const auto comes_first = [&](const KeptRun& run) { return &run == &runs_.front() || run.may_have_committed(); };
  std::vector<std::reference_wrapper<const KeptRun>> by_priority;
  std::ranges::copy_if(runs_, std::back_inserter(by_priority), comes_first);
  std::ranges::remove_copy_if(runs_, std::back_inserter(by_priority), comes_first);
  std::map<std::string, KeptFiles> staying;
  std::uint64_t listing_bytes = 0;
  std::uint64_t changes_bytes = 0;
  std::size_t previews = 0;
  for (const KeptRun& run : by_priority) {
    const auto found = files_.find(run.files_of);
    if (found == files_.end()) continue;
    const KeptFiles& files = found->second;
    if (std::max(listing_bytes + files.listing.size, changes_bytes + files.changes.size) > most_file_bytes_) continue;
    if (run.status == Status::DryRun && ++previews > kMostPreviews) continue;
    listing_bytes += files.listing.size;
    changes_bytes += files.changes.size;
    staying.insert(files_.extract(found));
  }
  for (const auto& [id, files] : std::exchange(files_, std::move(staying))) {
    files.listing.remove();
    files.changes.remove();
  }
}

}  // namespace upsert
