#include "sources/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <climits>
#include <random>
#include <utility>

#include "core/base/cancellation.h"
#include "core/base/problem.h"

namespace upsert {
namespace {

namespace fs = std::filesystem;

/// Resolves symbolic links, so that the link's target is replaced and the link itself stays.
fs::path resolved(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    throw setup_error("cannot-write"_code, fmt::format("cannot write \"{}\": it is not a regular file", path));
  }
  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) throw setup_error("cannot-write"_code, fmt::format("cannot write \"{}\": {}", path, error.message()));
  return target;
}

}  // namespace

std::optional<int> descriptor_behind(const std::string& path) {
  constexpr int kMostLinks = 8;
  std::error_code error;
  const fs::path descriptors = fs::canonical("/proc/self/fd", error);
  fs::path next = fs::absolute(path, error);
  for (int links = 0; links < kMostLinks && !error; ++links) {
    const std::string name = next.filename();
    int descriptor = 0;
    if (fs::canonical(next.parent_path(), error) == descriptors && !error &&
        std::from_chars(name.data(), name.data() + name.size(), descriptor).ec == std::errc{}) {
      return descriptor;
    }
    next = next.parent_path() / fs::read_symlink(next, error);
  }
  return std::nullopt;
}

OutputFile::OutputFile(const std::string& path, mode_t mode)
    : store_(is_remote(path) ? std::optional(store_to_write(path)) : std::nullopt),
      descriptor_(descriptor_behind(path)),
      path_(store_ || descriptor_ ? fs::path(path) : resolved(path)),
      file_(store_ || descriptor_ ? File::temporary() : create(mode)) {
  if (store_ && store_->name().path == folder_of_object(store_->name().path)) {
    throw setup_error("cannot-write"_code, fmt::format("cannot write \"{}\": it is a folder", shown_name(path)));
  }
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : store_(std::move(other.store_)),
      descriptor_(other.descriptor_),
      path_(std::move(other.path_)),
      temporary_name_(std::exchange(other.temporary_name_, {})),
      file_(std::move(other.file_)) {}

OutputFile::~OutputFile() {
  if (!temporary_name_.empty()) ::unlink(temporary_name_.c_str());
}

fs::path OutputFile::hidden_path() const {
  return path_.parent_path() / fmt::format(".upsert-{:08x}.tmp", std::random_device()());
}

File OutputFile::create(mode_t mode) {
  const std::string name = fmt::format("\"{}\"", path_.string());
  int descriptor = ::open(path_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  if (descriptor < 0 && errno == EOPNOTSUPP) {  // NFS and some container file systems have no nameless files.
    temporary_name_ = hidden_path();
    descriptor = ::open(temporary_name_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
  }
  if (descriptor < 0) throw_errno("write " + name, ErrorKind::Setup);
  return {descriptor, name};
}

bool OutputFile::link_to(const fs::path& path) const {
  const std::string source =
      temporary_name_.empty() ? fmt::format("/proc/self/fd/{}", file_.descriptor()) : temporary_name_.string();
  if (::linkat(AT_FDCWD, source.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0) return true;
  if (errno != EEXIST) throw_errno("write " + file_.name());
  return false;
}

bool OutputFile::publish_as_new(const fs::path& path) {
  if (store_) {
    const std::string object = RemoteName::parse(path.string()).path;
    if (store_->find(object)) return false;
    store_->store(file_, object);
    return true;
  }
  if (::fsync(file_.descriptor()) != 0) throw_errno("write " + file_.name());
  if (!link_to(path)) return false;
  sync_folder(path_.parent_path());
  return true;
}

// A writable pipe takes PIPE_BUF bytes without blocking, so a stalled reader cannot keep the run from being cancelled.
void OutputFile::copy_to_descriptor() const {
  const File target(::fcntl(*descriptor_, F_DUPFD_CLOEXEC, 0), fmt::format("\"{}\"", path_.string()));
  if (target.descriptor() < 0) throw_errno("write " + target.name());

  std::array<char, PIPE_BUF> piece{};
  for (std::uint64_t offset = 0, count = 0; (count = file_.read_at(offset, piece)) > 0; offset += count) {
    current_cancellation().wait_for(target, POLLOUT);
    target.write({piece.data(), count});
  }
}

void OutputFile::replace() {
  if (store_) {
    store_->store(file_, store_->name().path);
    return;
  }
  if (descriptor_) {
    copy_to_descriptor();
    return;
  }
  if (::fsync(file_.descriptor()) != 0) throw_errno("write " + file_.name());
  while (temporary_name_.empty()) {  // rename(2) needs the file to have a name first.
    if (const fs::path hidden = hidden_path(); link_to(hidden)) temporary_name_ = hidden;
  }
  if (::rename(temporary_name_.c_str(), path_.c_str()) != 0) throw_errno("write " + file_.name());
  temporary_name_.clear();
  sync_folder(path_.parent_path());
}

Store store_to_write(const std::string& path) {
  if (!RemoteName::parse(path).is_http()) return Store(path);
  throw setup_error("cannot-write"_code,
                    fmt::format("cannot write \"{}\": HTTP is only for reading", shown_name(path)));
}

bool output_exists(const std::string& path) {
  std::error_code absent;
  if (!is_remote(path)) return fs::exists(fs::symlink_status(path, absent));
  const Store store = store_to_write(path);
  return store.find(store.name().path).has_value();
}

void remove_output(const std::string& path) try {
  if (!is_remote(path)) {
    fs::remove(path);
    return;
  }
  constexpr double kMostSeconds = 10;
  Cancellation patience;
  patience.add_deadline(kMostSeconds, {ErrorKind::NotReady, "store-unreachable"_code, "the store does not answer"});
  const CancellationScope scope(std::move(patience));
  const Store store(path);
  store.remove(folder_of_object(store.name().path), std::array{store.name().path});
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the caller is already reporting a failure.
}

void sync_folder(const fs::path& folder) {
  const File opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), fmt::format("\"{}\"", folder.string()));
  if (opened.descriptor() >= 0 && ::fsync(opened.descriptor()) != 0 && errno != EINVAL) {
    throw_errno("write " + opened.name());
  }
}

void refuse_to_overwrite(const std::string& output, const std::string& input, std::string_view what) {
  std::error_code absent;
  const bool same_path = !input.empty() && fs::weakly_canonical(fs::absolute(shown_name(output)), absent) ==
                                               fs::weakly_canonical(fs::absolute(shown_name(input)), absent);
  if (same_path || fs::equivalent(output, input, absent)) {
    throw setup_error("cannot-write"_code, fmt::format("writing \"{}\" would overwrite {}", shown_name(output), what));
  }
}

bool provide_folder(const std::string& path) {
  if (is_remote(path)) return path.ends_with('/');
  std::error_code error;
  if (path.ends_with('/') && fs::create_directories(path, error)) sync_folder(path + "..");
  if (error)
    throw setup_error("cannot-write"_code, fmt::format("cannot make the folder \"{}\": {}", path, error.message()));
  return fs::is_directory(path, error);
}

}  // namespace upsert
