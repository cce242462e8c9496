#include "sources/inputs.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/evp.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <memory>
#include <set>

#include "core/base/interrupt.h"
#include "core/base/problem.h"
#include "sources/glob.h"

namespace upsert {
namespace {

/// A glob may match thousands, so only the first few files are kept open.
constexpr std::size_t kKeptOpen = 8;

File spool_pipe(const File& pipe) {
  const File spool = File::temporary();
  const File interrupts = interrupt_descriptor();
  std::vector<char> buffer(std::size_t{1} << 20U);
  ::fcntl(pipe.descriptor(), F_SETPIPE_SZ, static_cast<int>(buffer.size()));  // Fewer turns between the two ends.
  for (;;) {
    std::array<pollfd, 2> watched{{{pipe.descriptor(), POLLIN, 0}, {interrupts.descriptor(), POLLIN, 0}}};
    ::poll(watched.data(), watched.size(), -1);
    throw_if_interrupted();
    const ssize_t count = ::read(pipe.descriptor(), buffer.data(), buffer.size());
    if (count == 0) return spool.duplicate(pipe.name());
    if (count > 0) {
      spool.write({buffer.data(), static_cast<std::size_t>(count)});
    } else if (errno != EAGAIN && errno != EINTR) {
      throw_errno(fmt::format("read \"{}\"", pipe.name()), errno == EISDIR ? Exit::Setup : Exit::Failed);
    }
  }
}

File open_path(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for its writer, deaf to signals.
  const int descriptor =
      path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) throw_errno(fmt::format("open \"{}\"", path), errno == ENOENT ? Exit::NotReady : Exit::Setup);
  return {descriptor, path};
}

Input open_input(const std::string& path, bool stays_open) {
  File file = open_path(path);
  struct stat status{};
  const bool is_whole_file = ::fstat(file.descriptor(), &status) == 0 && S_ISREG(status.st_mode) &&
                             ::lseek(file.descriptor(), 0, SEEK_CUR) == 0;
  return is_whole_file ? Input(std::move(file), stays_open || path == "-") : Input(spool_pipe(file), true);
}

std::int64_t nanoseconds_of(const timespec& time) { return time.tv_sec % 4'000'000'000 * 1'000'000'000 + time.tv_nsec; }

}  // namespace

Input::Input(File file, bool stays_open) : name_(file.name()), version_(version_of(file)) {
  if (stays_open) file_ = std::make_shared<File>(std::move(file));
}

Input::Version Input::version_of(const File& file) {
  struct stat status{};
  if (::fstat(file.descriptor(), &status) != 0) throw_errno("examine " + file.name());
  return {status.st_ino, status.st_size, nanoseconds_of(status.st_mtim), nanoseconds_of(status.st_ctim)};
}

std::shared_ptr<const File> Input::open() const {
  std::shared_ptr<const File> opened = file_ ? file_ : std::make_shared<File>(open_path(name_));
  check_unchanged(*opened);
  return opened;
}

void Input::check_unchanged(const File& opened) const {
  const Version now = version_of(opened);
  if (now.inode == version_.inode && now.size == version_.size && now.modified == version_.modified &&
      (!has_digest_ || now.changed == version_.changed)) {
    return;
  }
  throw Failure(Exit::NotReady,
                Problem{"the file changed while it was being read", "try again once it has arrived whole", name()});
}

std::vector<Input> open_inputs(const std::vector<std::string>& names, const File* open) {
  std::vector<Input> inputs;
  std::set<std::filesystem::path> seen;
  for (const std::string& name : names) {
    if (open != nullptr && name == open->name()) {
      inputs.emplace_back(open->duplicate(name), true);
      continue;
    }
    for (const std::string& path : expand_glob(name)) {
      std::error_code error;
      const std::filesystem::path real = std::filesystem::canonical(path, error);
      if (error || path == "-" || seen.insert(real).second)
        inputs.push_back(open_input(path, inputs.size() < kKeptOpen));
    }
  }
  return inputs;
}

std::string Input::digest() {
  has_digest_ = true;
  const std::shared_ptr<const File> file = open();
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(), &EVP_MD_CTX_free);
  bool sound = EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr) == 1;
  std::vector<char> buffer(std::size_t{256} << 10U);
  for (std::uint64_t offset = 0, count = 0; sound && (count = file->read_at(offset, buffer)) > 0; offset += count) {
    sound = EVP_DigestUpdate(hash.get(), buffer.data(), count) == 1;
    throw_if_interrupted();
  }
  std::array<unsigned char, 32> digest{};
  if (!sound || EVP_DigestFinal_ex(hash.get(), digest.data(), nullptr) != 1) {
    throw Failure(Exit::Failed, "OpenSSL cannot compute SHA-256");
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace upsert
