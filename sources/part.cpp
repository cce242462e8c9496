#include "sources/part.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "sources/sha256.h"

namespace upsert {
namespace {

constexpr std::uint64_t kPieceBytes = std::uint64_t{256} << 10U;

std::int64_t nanoseconds_of(const timespec& time) { return time.tv_sec % 4'000'000'000 * 1'000'000'000 + time.tv_nsec; }

[[noreturn]] void throw_cannot_open(const std::string& path) {
  throw_errno(fmt::format("open \"{}\"", path), errno == ENOENT ? ErrorKind::NotReady : ErrorKind::Setup);
}

}  // namespace

File open_for_reading(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for its writer, and could not be cancelled.
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) throw_cannot_open(path);
  return {descriptor, path};
}

File file_in_memory() {
  File file(::memfd_create("upsert", MFD_CLOEXEC), "a file in memory");
  if (file.descriptor() < 0) throw_errno("make " + file.name());
  return file;
}

void copy_range(const File& from, Storage::Range range, const File& to) {
  std::vector<char> buffer(std::min(range.size, kPieceBytes));
  for (std::uint64_t done = 0; done < range.size; done += buffer.size()) {
    if (done > 0) throw_if_cancelled();
    buffer.resize(std::min(range.size - done, kPieceBytes));
    to.write({buffer.data(), from.read_at(range.offset + done, buffer)});
  }
}

Part::Part(Entry entry, Storage storage)
    : entry_(std::move(entry)), storage_(std::move(storage)), state_(state_of(storage_.file.get())) {}

Part::State Part::state_of(const File* opened) const {
  if (storage_.range) return {.size = static_cast<std::int64_t>(storage_.range->size)};
  struct stat status{};
  if ((opened != nullptr ? ::fstat(opened->descriptor(), &status) : ::stat(storage_.path.c_str(), &status)) != 0) {
    throw_cannot_open(name());
  }
  return {status.st_ino, status.st_size, nanoseconds_of(status.st_mtim), nanoseconds_of(status.st_ctim)};
}

Layout Part::layout(Layout layout) const {
  if (sheet) layout.sheet = sheet;
  layout.is_whole |= is_whole;
  if (storage_.holds_mappings) {
    layout.format = "jsonl";
    layout.encoding.reset();
  }
  return layout;
}

std::shared_ptr<const File> Part::open() const {
  if (storage_.range) {  // The formats' readers, one of which is another process, take a whole file.
    const File copy = size() <= kPieceBytes ? file_in_memory() : File::temporary();
    copy_range(*storage_.file, *storage_.range, copy);
    return std::make_shared<File>(copy.duplicate(name()));
  }
  std::shared_ptr<const File> opened =
      storage_.file ? storage_.file : std::make_shared<File>(open_for_reading(storage_.path));
  check_unchanged(*opened);
  return opened;
}

void Part::check_unchanged(const File& opened) const {
  const State now = state_of(&opened);
  if (now.inode == state_.inode && now.size == state_.size && now.modified == state_.modified &&
      (!has_fingerprint_ || now.changed == state_.changed)) {
    return;
  }
  throw Failure(ErrorKind::NotReady, Problem{"file-changed"_code, "the file changed while it was being read",
                                             "try again once it has arrived whole", name()});
}

std::string Part::fingerprint() {
  has_fingerprint_ = true;
  return digest_of_start(size());
}

std::string Part::digest_of_start(std::uint64_t length) const {
  const std::shared_ptr<const File> file = open();
  std::vector<char> buffer(std::min(length, kPieceBytes));
  std::uint64_t offset = 0;
  return sha256_of_pieces([&] {
    throw_if_cancelled();
    const std::size_t count = file->read_at(offset, std::span(buffer).first(std::min(length - offset, buffer.size())));
    offset += count;
    return std::string_view(buffer.data(), count);
  });
}

}  // namespace upsert
