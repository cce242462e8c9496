// What the service remembers: its recent runs, and their listings and changes.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "apps/service/state_folder.h"

namespace upsert {

struct StoreSettings {
  std::optional<std::string> state;  ///< Without a state folder, all is lost when the process ends.
  /// Bounds the changes files together, and apart from them the listings.
  std::uint64_t file_bytes = std::uint64_t{4} << 30U;
};

/// The two files that a run writes.
struct RunOutputs {
  File listing;
  File changes;
};

/// Runs and their files are each bounded in count and in bytes, and previews give way to commits. All the commits that
/// came after a kept run are kept too. References are valid until the store next changes.
class RunStore {
 public:
  static constexpr std::size_t kMostRuns = 100;
  static constexpr std::uint64_t kMostRunBytes = 64U << 20U;  ///< For the commits, and as much for the other runs.
  /// So many previews keep their files. So many runs that are no commits stay even beyond `kMostRuns`.
  static constexpr std::size_t kMostPreviews = 20;

  /// Takes up the runs in the state folder, if there is one.
  explicit RunStore(const StoreSettings& settings);

  const std::optional<StateFolder>& state() const { return state_; }
  std::uint64_t next_sequence() { return ++last_sequence_; }

  /// Newest first.
  const std::deque<KeptRun>& runs() const { return runs_; }
  /// Null for an unknown id.
  const KeptRun* find(std::string_view id) const;
  /// Throws an HttpError for an unknown id.
  const KeptRun& get(const std::string& id) const;

  /// Empty files for the run `id`.
  RunOutputs create_outputs(const std::string& id) const;
  /// The newest run is always kept, however large it is. Its files are not if they would not fit even alone. It does
  /// not save `run` in the state folder.
  void add(KeptRun run, RunOutputs outputs);
  /// Drops the files of a preview, for good.
  void discard(const std::string& id);

  bool has_files(const KeptRun& run) const { return files_.contains(run.files_of); }
  /// It needs `has_files(run)`.
  RunOutputs open_files(const KeptRun& run) const {
    return {files_.at(run.files_of).listing.open(), files_.at(run.files_of).changes.open()};
  }

 private:
  /// A file in the state folder is kept by its path. Any other has no name, so it is kept open, or if it is small, in
  /// memory, which spares a descriptor.
  struct KeptFile {
    std::variant<std::filesystem::path, File, std::string> content;
    std::uint64_t size = 0;

    static KeptFile nameless(File file);
    File open() const;
    void remove() const;
  };
  struct KeptFiles {
    KeptFile listing;
    KeptFile changes;
  };

  void take_up_saved_files(const std::string& id);
  void drop_old_runs();
  void drop_old_files();

  std::uint64_t most_file_bytes_;
  std::optional<StateFolder> state_;
  std::uint64_t last_sequence_ = 0;
  std::deque<KeptRun> runs_;
  std::map<std::string, KeptFiles> files_;  ///< By the id of the run that wrote them.
};

}  // namespace upsert
