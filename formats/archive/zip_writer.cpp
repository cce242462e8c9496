#include "formats/archive/zip_writer.h"

#include <fmt/format.h>
#include <zip.h>
#include <boost/endian/buffers.hpp>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <exception>
#include <memory>
#include <new>
#include <utility>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "formats/stream/byte_source.h"

namespace upsert {
namespace {

/// libzip's view of the deflate stream inside a gzip file. It copies such a member as it is.
class DeflatedMember {
 public:
  DeflatedMember(const GzippedContent& content, std::exception_ptr& failure)
      : content_(content),
        failure_(&failure),
        size_(content.file->size() - kHeaderSize - kTrailerSize),
        bytes_(read_range(*content.file, kHeaderSize, size_)) {
    content.file->read_at(kHeaderSize + size_, {reinterpret_cast<char*>(crc_.data()), sizeof crc_});
    zip_error_init_with_code(&error_, ZIP_ER_READ);
  }

  static zip_int64_t callback(void* member, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    DeflatedMember& self = *static_cast<DeflatedMember*>(member);
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
      case ZIP_SOURCE_READ: return self.read({static_cast<char*>(data), length});
      case ZIP_SOURCE_STAT: return self.describe(*static_cast<zip_stat_t*>(data));
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&self.error_, data, length);
      default: return 0;
    }
  }

 private:
  static constexpr std::uint64_t kHeaderSize = 10;
  static constexpr std::uint64_t kTrailerSize = 8;

  zip_int64_t read(std::span<char> buffer) try {
    return static_cast<zip_int64_t>(bytes_->read(buffer));
  } catch (...) {  // An exception must not unwind through libzip.
    *failure_ = std::current_exception();
    return -1;
  }

  zip_int64_t describe(zip_stat_t& status) const {
    status.size = content_.size;
    status.comp_size = size_;
    status.comp_method = ZIP_CM_DEFLATE;
    status.crc = crc_.value();
    status.valid |= ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_COMP_METHOD | ZIP_STAT_CRC;
    return sizeof status;
  }

  GzippedContent content_;
  std::exception_ptr* failure_;
  std::uint64_t size_;
  std::unique_ptr<ByteSource> bytes_;
  boost::endian::little_uint32_buf_t crc_{};
  zip_error_t error_{};
};

/// libzip's view of an archive that does not exist yet. Left to itself, it would write only to a file that has a name.
class ZipMaker {
 public:
  ZipMaker() {
    zip_error_init(&error_);
    zip_source_t* source = zip_source_function_create(&ZipMaker::source_callback, this, &error_);
    if (source != nullptr) archive_.reset(zip_open_from_source(source, ZIP_CREATE | ZIP_TRUNCATE, &error_));
    if (archive_) return;
    zip_source_free(source);
    throw std::bad_alloc();
  }

  void add(const NewZipMember& member) {
    zip_source_t* content = std::visit([this](const auto& each) { return source_of(each); }, member.content);
    const zip_int64_t index = content != nullptr ? zip_file_add(archive_.get(), member.name.c_str(), content, 0) : -1;
    if (index < 0) {
      zip_source_free(content);
      fail();
    }
  }

  File finish() {
    zip_t* archive = archive_.release();
    if (zip_close(archive) == 0) return std::move(file_);
    archive_.reset(archive);  // Only a successful close frees it.
    fail();
  }

 private:
  zip_source_t* source_of(std::string_view bytes) {
    return zip_source_buffer(archive_.get(), bytes.data(), bytes.size(), 0);
  }

  zip_source_t* source_of(const GzippedContent& content) {
    return zip_source_function(archive_.get(), &DeflatedMember::callback, &deflated_.emplace_back(content, failure_));
  }

  [[noreturn]] void fail() const {
    if (failure_) std::rethrow_exception(failure_);
    throw internal_error(fmt::format("cannot make a zip archive: {}", zip_strerror(archive_.get())));
  }

  static zip_int64_t source_callback(void* maker, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    ZipMaker& self = *static_cast<ZipMaker*>(maker);
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_WRITE: return self.write({static_cast<const char*>(data), length});
      case ZIP_SOURCE_SEEK_WRITE: return self.seek(data, length);
      case ZIP_SOURCE_TELL_WRITE: return static_cast<zip_int64_t>(self.offset_);
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&self.error_, data, length);
      default: return 0;  // There is nothing to read, and a temporary file needs no commit.
    }
  }

  zip_int64_t write(std::string_view bytes) {
    try {
      throw_if_cancelled();
      file_.write_at(offset_, bytes);
    } catch (...) {  // An exception must not unwind through libzip.
      failure_ = std::current_exception();
      zip_error_set(&error_, ZIP_ER_WRITE, EIO);
      return -1;
    }
    offset_ += bytes.size();
    size_ = std::max(size_, offset_);
    return static_cast<zip_int64_t>(bytes.size());
  }

  zip_int64_t seek(void* data, zip_uint64_t length) {
    const zip_int64_t offset = zip_source_seek_compute_offset(offset_, size_, data, length, &error_);
    if (offset >= 0) offset_ = static_cast<std::uint64_t>(offset);
    return offset < 0 ? -1 : 0;
  }

  File file_ = File::temporary();
  std::uint64_t offset_ = 0;
  std::uint64_t size_ = 0;
  zip_error_t error_{};
  std::exception_ptr failure_;
  std::deque<DeflatedMember> deflated_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_{nullptr, &zip_discard};
};

}  // namespace

File make_zip(std::span<const NewZipMember> members) {
  ZipMaker maker;
  for (const NewZipMember& member : members) maker.add(member);
  return maker.finish();
}

}  // namespace upsert
