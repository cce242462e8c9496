#include "apps/service/state_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <boost/describe.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>

#include "sources/output_file.h"

namespace upsert {

// These names are the format of ID.json.
// NOLINTBEGIN: the library's macros declare what the checks dislike.
BOOST_DESCRIBE_ENUM(Status, Committed, DryRun, Failed, Unknown)
BOOST_DESCRIBE_STRUCT(RunTarget, (), (place, database, table, scope, values))
BOOST_DESCRIBE_STRUCT(RunLabel, (), (id, sequence, load, table, database, file, is_dry_run, applies, undoes, target))
BOOST_DESCRIBE_STRUCT(ReportHtml, (), (title, opening, loads, closing))
BOOST_DESCRIBE_STRUCT(KeptRun, (),
                      (label, status, exit, files_of, list_sizes, is_idle, skipped, is_reversible, is_discarded, json,
                       html))
// NOLINTEND

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRunEnding = ".json";

[[noreturn]] void refuse_folder(const fs::path& folder, std::string_view why, std::string hint) {
  throw setup_error("bad-state-folder"_code, fmt::format("`state` \"{}\" {}"_msg, folder.string(), why),
                    std::move(hint));
}

/// Returns the folder's `version` file, locked.
File claim_folder(const fs::path& folder) {
  provide_folder(folder / "");
  // The service removes files here, so it takes no folder that holds someone else's. A new volume has lost+found.
  const auto is_foreign = [](const fs::directory_entry& entry) { return !entry.is_directory(); };
  if (!fs::exists(folder / "version") && std::ranges::any_of(fs::directory_iterator(folder), is_foreign)) {
    refuse_folder(folder, "holds other files", "name a new or empty folder");
  }
  File file = open_private_file(folder / "version", O_RDWR | O_CREAT);
  // Unlike flock's, this kind of lock ends with this very process, whatever its children hold.
  if (::lockf(file.descriptor(), F_TLOCK, 0) != 0) {
    refuse_folder(folder, "is in use by another service", "give each service a folder of its own");
  }
  const std::string version = fmt::format("upsert-state {}\n", StateFolder::kVersion);
  // The files of version 1 stay as they are, and are brought up to date as they are read.
  if (file.size() == 0 || contents_of(file) == "upsert-state 1\n") {
    file.write_at(0, version);
    if (::fsync(file.descriptor()) != 0) throw_errno("write " + file.name());
  }
  if (contents_of(file) != version) {
    refuse_folder(folder, fmt::format("is not of a version up to {}, which this program reads", StateFolder::kVersion),
                  "use the upsert that wrote it, or name a new folder");
  }
  return file;
}

KeptRun parse_run(std::string_view text) {
  boost::json::object run = boost::json::parse(text).as_object();
  if (run.erase("appended_sha256") > 0) {  // It is of version 1.
    run.at("label").as_object()["target"] = boost::json::value_from(RunTarget());
    run["is_idle"] = false;
    run["skipped"] = "";
  }
  return boost::json::value_to<KeptRun>(boost::json::value(std::move(run)));
}

}  // namespace

StateFolder::StateFolder(const std::string& path)
    : path_(path), version_(claim_folder(path_)), runs_lock_(open_private_file(path_ / "runs.lock", O_RDWR | O_CREAT)) {
  if (::flock(runs_lock_.descriptor(), LOCK_EX) != 0) throw_errno("lock " + runs_lock_.name());
}

std::vector<KeptRun> StateFolder::read_runs() const {
  std::vector<KeptRun> runs;
  for (const fs::path& path : fs::directory_iterator(path_)) {
    if (path.extension() != kRunEnding) continue;
    const std::string text = contents_of(open_private_file(path, O_RDONLY));
    try {
      runs.push_back(parse_run(text));
    } catch (const std::exception&) {
      refuse_folder(path_, fmt::format("has a damaged file, {}", path.filename().string()),
                    "restore that file, or name a new folder");
    }
  }
  std::ranges::sort(runs, std::greater(), [](const KeptRun& run) { return run.label.sequence; });
  return runs;
}

void StateFolder::remove_run(const std::string& id) const {
  std::error_code absent;
  fs::remove(path_of(id, kRunEnding), absent);
}

fs::path StateFolder::path_of(const std::string& id, std::string_view ending) const {
  return path_ / (id + std::string(ending));
}

void StateFolder::remove_files_except(const std::set<std::string>& ids) const {
  for (const fs::path& path : fs::directory_iterator(path_)) {
    const bool is_of_run = path.extension() == kChanges || path.extension() == kListing;
    if (path.extension() == ".tmp" || (is_of_run && !ids.contains(path.stem()))) fs::remove(path);
  }
}

void save_run(const fs::path& folder, const KeptRun& run) {
  OutputFile output(folder / (run.label.id + std::string(kRunEnding)), OutputFile::kOwnerOnly);
  output.file().write(boost::json::serialize(boost::json::value_from(run)));
  output.replace();
}

File open_private_file(const fs::path& path, int flags) {
  const std::string name = fmt::format("\"{}\"", path.string());
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, OutputFile::kOwnerOnly);
  if (descriptor < 0) throw_errno("open " + name, ErrorKind::Setup);
  return {descriptor, name};
}

std::string contents_of(const File& file) {
  std::string bytes(file.size(), '\0');
  bytes.resize(file.read_at(0, bytes));
  return bytes;
}

}  // namespace upsert
