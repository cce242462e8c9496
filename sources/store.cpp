#include "sources/store.h"

#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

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

RcloneCall Store::call(std::string_view verb, const std::string& path, std::vector<std::string> arguments) const {
  return {fmt::format("{} \"{}{}\"", verb, name_.shown_root(), path), std::move(arguments), config_.text};
}

std::vector<StoredObject> Store::describe(const std::string& path, const std::string& folder,
                                          std::vector<std::string> flags) const {
  flags.insert(flags.begin(), {"lsjson", config_.address_of(path), "--no-mimetype", "--use-server-modtime"});
  if (config_.lists_hashes) flags.emplace_back("--hash");
  const RcloneCall listing = call("look for", path, std::move(flags));
  std::vector<StoredObject> objects;
  try {
    const boost::json::value listed = boost::json::parse(run_rclone(listing));
    if (listed.is_object()) return {object_from(listed, folder)};
    for (const boost::json::value& each : listed.as_array()) objects.push_back(object_from(each, folder));
  } catch (const NoMatch&) {
    return {};
  } catch (const Failure&) {
    throw;
  } catch (const std::exception&) {
    throw internal_error(fmt::format("cannot {}: rclone's answer is no listing", listing.action));
  }
  return objects;
}

std::optional<StoredObject> Store::find(const std::string& path) const {
  if (path == folder_of_object(path)) return std::nullopt;
  const std::vector<StoredObject> found = describe(path, folder_of_object(path), {"--stat"});
  return found.empty() || found.front().is_folder ? std::nullopt : std::optional(found.front());
}

std::vector<StoredObject> Store::list(const std::string& folder, std::optional<std::size_t> depth) const {
  return describe(folder, folder, {depth ? fmt::format("--max-depth={}", *depth) : "--recursive"});
}

void Store::fetch(const std::string& folder, std::span<const std::string> paths,
                  const std::filesystem::path& local) const {
  RcloneCall copy = call("fetch", paths.size() == 1 ? paths.front() : name_.path,
                         {"copy", config_.address_of(folder), local, "--files-from-raw=-", "--no-traverse",
                          "--use-server-modtime", "--checkers=16", "--buffer-size=1M", kManyAtOnce, kNamesAsListed});
  copy.input = lines_below(folder, paths);
  run_rclone(copy);
}

void Store::store(const File& file, const std::string& path) const {
  // Unlike `rcat`, `copyto` knows the size and the checksum, and can start over.
  RcloneCall copy =
      call("write", path, {"copyto", "/proc/self/fd/0", config_.address_of(path), "--copy-links", "--ignore-times"});
  copy.input_file = &file;
  run_rclone(copy);
}

void Store::store_all(const std::filesystem::path& local, const std::string& folder) const {
  run_rclone(call("write to", folder, {"copy", local, config_.address_of(folder), "--no-check-dest", kManyAtOnce}));
}

void Store::remove(const std::string& folder, std::span<const std::string> paths) const {
  if (paths.empty()) return;
  RcloneCall removal =
      call("remove", paths.front(), {"delete", config_.address_of(folder), "--files-from-raw=-", "--no-traverse"});
  removal.input = lines_below(folder, paths);
  run_rclone(removal);
}

}  // namespace upsert
