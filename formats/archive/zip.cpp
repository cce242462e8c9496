#include "formats/archive/zip.h"

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <exception>
#include <new>
#include <utility>
#include <vector>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/archive/compression.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

bool is_content(std::string_view name) {
  return !name.ends_with('/') && !name.starts_with("__MACOSX/") && !name.ends_with(".DS_Store");
}

/// Refuses a member that unpacks to more than its declared size.
class SizeCheck final : public ByteSource {
 public:
  SizeCheck(const File& file, std::unique_ptr<ByteSource> content, std::uint64_t size)
      : file_(file), content_(std::move(content)), left_(size) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = content_->read(buffer);
    if (count > left_) refuse(file_, 0, "damaged-file"_code, "the archive unpacks to more than it declares");
    left_ -= count;
    return count;
  }

  double progress() const override { return content_->progress(); }

 private:
  const File& file_;
  std::unique_ptr<ByteSource> content_;
  std::uint64_t left_;
};

}  // namespace

/// libzip's view of the file. It reads through `read_at`, so it shares no position with other readers.
class ZipArchive::Handle {
 public:
  explicit Handle(const File& file) : file_(file), size_(file.size()) {
    if (size_ == 0) refuse_empty_file(file);
    zip_error_init(&error_);
    zip_source_t* source = zip_source_function_create(&Handle::source_callback, this, &error_);
    if (source == nullptr) throw std::bad_alloc();
    archive_.reset(zip_open_from_source(source, ZIP_RDONLY, &error_));
    if (archive_) return;
    zip_source_free(source);
    fail(&error_);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() = default;

  zip_t* archive() const { return archive_.get(); }
  const File& file() const { return file_; }

  zip_stat_t status_of(std::uint64_t index) const {
    zip_stat_t status;
    if (zip_stat_index(archive(), index, 0, &status) != 0) fail(zip_get_error(archive()));
    return status;
  }

  Member member(zip_int64_t index) const {
    const zip_stat_t status = status_of(static_cast<std::uint64_t>(index));
    return {.index = status.index, .name = status.name, .size = status.size};
  }

  [[noreturn]] void fail(const zip_error_t* error) const {
    if (read_failure_) std::rethrow_exception(read_failure_);
    switch (zip_error_code_zip(error)) {
      case ZIP_ER_MEMORY: throw std::bad_alloc();
      case ZIP_ER_NOPASSWD:
      case ZIP_ER_ENCRNOTSUPP:
        refuse(file_, 0, "unreadable-file"_code, "the archive is protected by a password", "unpack it first");
      case ZIP_ER_COMPNOTSUPP:
        refuse(file_, 0, "unreadable-file"_code, "the archive is compressed in an unusual way", "unpack it first");
      default: break;
    }
    if (archive_) refuse(file_, 0, "damaged-file"_code, "the archive is damaged");
    // The list of members, which is at the end, could not be read. libzip's code for that depends on its version.
    refuse(file_, 0, "cut-file"_code, "the file is cut off, or is not the zip archive that its name promises");
  }

 private:
  static zip_int64_t source_callback(void* handle, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    Handle& self = *static_cast<Handle*>(handle);
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_READ: return self.read({static_cast<char*>(data), length});
      case ZIP_SOURCE_SEEK: return self.seek(data, length);
      case ZIP_SOURCE_TELL: return static_cast<zip_int64_t>(self.offset_);
      case ZIP_SOURCE_STAT: return self.describe(*static_cast<zip_stat_t*>(data));
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&self.error_, data, length);
      default: return 0;  // The file's owner opens, closes and frees it.
    }
  }

  zip_int64_t read(std::span<char> buffer) {
    try {
      const std::size_t count = file_.read_at(offset_, buffer);
      offset_ += count;
      return static_cast<zip_int64_t>(count);
    } catch (...) {  // An exception must not unwind through libzip.
      read_failure_ = std::current_exception();
      zip_error_set(&error_, ZIP_ER_READ, EIO);
      return -1;
    }
  }

  zip_int64_t seek(void* data, zip_uint64_t length) {
    const zip_int64_t offset = zip_source_seek_compute_offset(offset_, size_, data, length, &error_);
    if (offset < 0) return -1;
    offset_ = static_cast<std::uint64_t>(offset);
    return 0;
  }

  zip_int64_t describe(zip_stat_t& status) const {
    status.size = size_;
    status.valid |= ZIP_STAT_SIZE;
    return sizeof status;
  }

  const File& file_;
  std::uint64_t size_;
  std::uint64_t offset_ = 0;
  zip_error_t error_{};
  std::exception_ptr read_failure_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_{nullptr, &zip_discard};
};

class ZipArchive::MemberSource final : public ByteSource {
 public:
  /// With ZIP_FL_COMPRESSED among the `flags`, the bytes are not unpacked.
  MemberSource(std::shared_ptr<Handle> handle, std::uint64_t index, zip_flags_t flags, std::uint64_t size)
      : handle_(std::move(handle)),
        member_(zip_fopen_index(handle_->archive(), index, flags), &zip_fclose),
        size_(size) {
    if (!member_) handle_->fail(zip_get_error(handle_->archive()));
  }

  std::size_t read(std::span<char> buffer) override {
    std::size_t done = 0;
    while (done < buffer.size()) {  // libzip verifies the checksum only on the read that returns 0.
      const zip_int64_t count = zip_fread(member_.get(), buffer.data() + done, buffer.size() - done);
      if (count < 0) handle_->fail(zip_file_get_error(member_.get()));
      if (count == 0) break;
      done += static_cast<std::size_t>(count);
    }
    offset_ += done;
    return done;
  }

  double progress() const override { return share_read(offset_, size_); }

 private:
  std::shared_ptr<Handle> handle_;
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member_;
  std::uint64_t size_;
  std::uint64_t offset_ = 0;
};

ZipArchive::ZipArchive(const File& file) : handle_(std::make_shared<Handle>(file)) {}

std::optional<ZipArchive::Member> ZipArchive::find(const std::string& name) const {
  std::string windows_name = name;  // Some .NET writers separate folders with a backslash.
  std::ranges::replace(windows_name, '/', '\\');
  for (const std::string& spelling : {name, windows_name}) {
    const zip_int64_t index = zip_name_locate(handle_->archive(), spelling.c_str(), ZIP_FL_NOCASE);
    if (index >= 0) return handle_->member(index);
  }
  return std::nullopt;
}

std::vector<ZipArchive::Member> ZipArchive::files() const {
  std::vector<Member> members;
  for (zip_int64_t index = 0; index < zip_get_num_entries(handle_->archive(), 0); ++index) {
    if (Member member = handle_->member(index); is_content(member.name)) members.push_back(std::move(member));
  }
  return members;
}

ZipArchive::Member ZipArchive::only_file() const {
  const std::vector<Member> members = files();
  if (members.size() != 1) {
    const std::string hint =
        members.empty() ? ""
                        : fmt::format("name those to load, as in {}/{}", handle_->file().name(), members.front().name);
    refuse(handle_->file(), 0, "several-files"_code,
           fmt::format("the archive holds {}, not one", counted(members.size(), "file")), hint);
  }
  return members.front();
}

std::unique_ptr<ByteSource> ZipArchive::read(const Member& member) const {
  const zip_stat_t status = handle_->status_of(member.index);
  std::unique_ptr<ByteSource> content;
  if (status.comp_method == ZIP_CM_DEFLATE && status.encryption_method == ZIP_EM_NONE && status.comp_size > 0) {
    // ISA-L inflates three times as fast as libzip's zlib.
    content = read_deflated(handle_->file(),
                            std::make_unique<MemberSource>(handle_, member.index, ZIP_FL_COMPRESSED, status.comp_size),
                            status.crc);
  } else {
    content = std::make_unique<MemberSource>(handle_, member.index, 0, member.size);
  }
  return std::make_unique<SizeCheck>(handle_->file(), std::move(content), member.size);
}

}  // namespace upsert
