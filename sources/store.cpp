#include "sources/store.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <iterator>

#include "core/values/calendar.h"
#include "core/values/time_spelling.h"
#include "sources/source.h"

namespace upsert {
namespace {

/// With this, a local file has exactly the name that a listing shows.
constexpr const char* kNamesAsListed = "--local-encoding=Slash,Ctl,Del,Dot";
constexpr const char* kManyAtOnce = "--transfers=16";

StoredObject object_from(const boost::json::value& listed, const std::string& folder) {
  const ClockTime time = parse_clock_time(listed.at("ModTime").as_string()).value_or(ClockTime{});
  const std::int64_t micros = time.micros - time.offset.value_or(0) + kUnixDaysBeforeEpoch * kMicrosPerDay;
  const boost::json::value* hashes = listed.as_object().if_contains("Hashes");
  return {.path = folder + std::string(listed.at("Path").as_string()),
          .is_folder = listed.at("IsDir").as_bool(),
          .size = listed.at("Size").to_number<std::int64_t>(),
          .modified = static_cast<double>(micros) / kMicrosPerSecond,
          .checksum = hashes != nullptr && !hashes->as_object().empty() ? boost::json::serialize(*hashes) : ""};
}

std::string lines_below(const std::string& folder, std::span<const std::string> paths) {
  std::string lines;
  for (const std::string& path : paths) lines.append(path, folder.size()) += '\n';
  return lines;
}

}  // namespace

Store::Store(const std::string& name) : name_(RemoteName::parse(name)), config_(StoreConfig::of(name_)) {
  if (name_.scheme == "sftp") ssh_login_.emplace(name_);
}

RcloneCall Store::call(std::string_view verb, const std::string& path, std::vector<std::string> arguments) const {
  arguments.insert(arguments.end(), config_.flags.begin(), config_.flags.end());
  return {fmt::format("{} \"{}{}\"", verb, name_.shown_root(), path), std::move(arguments), config_.text};
}

std::string Store::run(const RcloneCall& call) const {
  if (!ssh_login_) return run_rclone(call);
  for (;;) {
    RcloneCall attempt = call;
    std::ranges::move(ssh_login_->flags(), std::back_inserter(attempt.arguments));
    try {
      return run_rclone(attempt);
    } catch (const Failure& failure) {
      ssh_login_->move_past(failure);
    }
  }
}

/// Throws NoMatch if there is no such path.
std::vector<StoredObject> Store::describe(RcloneCall listing, const std::string& folder) const {
  listing.arguments.insert(listing.arguments.end(), {"--no-mimetype", "--use-server-modtime"});
  if (config_.is_bucket) listing.arguments.emplace_back("--hash");
  const std::string answer = run(listing);
  std::vector<StoredObject> objects;
  try {
    const boost::json::value listed = boost::json::parse(answer);
    if (listed.is_object()) return {object_from(listed, folder)};
    for (const boost::json::value& each : listed.as_array()) objects.push_back(object_from(each, folder));
  } catch (const std::exception&) {
    throw internal_error(fmt::format("cannot {}: rclone's answer is no listing", listing.action));
  }
  return objects;
}

std::optional<StoredObject> Store::find(const std::string& path) const try {
  if (path == folder_of_object(path)) return std::nullopt;
  const std::vector<StoredObject> found =
      describe(call("look for", path, {"lsjson", config_.address_of(path), "--stat"}), folder_of_object(path));
  return found.empty() || found.front().is_folder ? std::nullopt : std::optional(found.front());
} catch (const NoMatch&) {
  return std::nullopt;
}

void Store::confirm_missing(const std::string& path) const {
  const std::string folder = folder_of_object(path);
  if (path == folder || (folder.empty() && !config_.is_bucket) || !has_buckets()) return;
  RcloneCall request =
      call("look for", path, {"lsjson", config_.address_of(folder), "--files-from-raw=-", "--no-traverse"});
  request.input = lines_below(folder, {&path, 1});
  if (describe(request, folder).empty()) return;
  throw Failure(ErrorKind::NotReady, "store-unreachable"_code,
                fmt::format("cannot {}: the store has it at one moment, and not at another", request.action),
                "try again");
}

std::vector<StoredObject> Store::list(const std::string& folder, std::optional<std::size_t> depth) const try {
  return describe(
      call("look for", folder,
           {"lsjson", config_.address_of(folder), depth ? fmt::format("--max-depth={}", *depth) : "--recursive"}),
      folder);
} catch (const NoMatch&) {
  if (has_buckets()) require_bucket_of(folder);
  return {};
}

bool Store::has_buckets() const {
  if (config_.text) return config_.is_bucket;
  std::error_code unreadable;
  const boost::json::value described =
      boost::json::parse(run(call("examine", "", {"backend", "features", config_.root})), unreadable);
  const boost::json::value* answer = described.find_pointer("/Features/BucketBased", unreadable);
  return answer != nullptr && *answer == true;
}

// Most stores list a missing folder as an empty one, and fail only for a missing bucket. Some fail for both.
void Store::require_bucket_of(const std::string& folder) const {
  const std::string bucket = config_.is_bucket ? "" : folder.substr(0, folder.find('/') + 1);
  if (folder == bucket) {
    throw setup_error("no-bucket"_code, fmt::format("there is no bucket \"{}{}\"", name_.shown_root(), bucket),
                      "check its name, and the endpoint");
  }
  list(bucket, 1);
}

void Store::fetch(const std::string& folder, std::span<const std::string> paths,
                  const std::filesystem::path& local) const {
  RcloneCall copy = call("fetch", paths.size() == 1 ? paths.front() : name_.path,
                         {"copy", config_.address_of(folder), local, "--files-from-raw=-", "--no-traverse",
                          "--use-server-modtime", "--checkers=16", "--buffer-size=1M", kManyAtOnce, kNamesAsListed});
  copy.input = lines_below(folder, paths);
  run(copy);
}

std::string Store::read(const std::string& folder, std::span<const std::string> paths) const {
  RcloneCall request =
      call("fetch", paths.front(), {"cat", config_.address_of(folder), "--files-from-raw=-", "--no-traverse"});
  request.input = lines_below(folder, paths);
  return run(request);
}

void Store::store(const File& file, const std::string& path) const {
  // Unlike `rcat`, `copyto` knows the size and the checksum, and can start over.
  RcloneCall copy =
      call("write", path, {"copyto", "/proc/self/fd/0", config_.address_of(path), "--copy-links", "--ignore-times"});
  copy.input_file = &file;
  run(copy);
}

void Store::store_all(const std::filesystem::path& local, const std::string& folder) const {
  run(call("write to", folder, {"copy", local, config_.address_of(folder), "--no-check-dest", kManyAtOnce}));
}

void Store::remove(const std::string& folder, std::span<const std::string> paths) const {
  if (paths.empty()) return;
  RcloneCall removal =
      call("remove", paths.front(), {"delete", config_.address_of(folder), "--files-from-raw=-", "--no-traverse"});
  removal.input = lines_below(folder, paths);
  run(removal);
}

}  // namespace upsert
