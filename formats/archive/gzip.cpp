#include <isa-l/igzip_lib.h>

#include <array>
#include <cstdint>

#include "core/base/problem.h"
#include "formats/archive/compression.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

/// ISA-L counts in 32 bits, and its pointers are not const even where it only reads.
void point_at(std::span<const char> bytes, std::uint8_t*& next, std::uint32_t& available) {
  next = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
  available = static_cast<std::uint32_t>(bytes.size());
}

class GzipSource final : public ByteFilter {
 public:
  explicit GzipSource(const File& file) : ByteFilter(read_plain(file)), file_(file) { isal_inflate_init(&state_); }

 private:
  enum class Place : std::uint8_t { BetweenMembers, Header, Body };

  void convert(std::span<char>& input, std::span<char>& output) override {
    if (place_ == Place::BetweenMembers) {
      while (!input.empty() && input.front() == '\0') input = input.subspan(1);  // Tapes pad with zeros.
      if (input.empty()) return;
      isal_inflate_reset(&state_);
      isal_gzip_header_init(&header_);
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
      place_ = Place::Header;
    }
    point_at(input, state_.next_in, state_.avail_in);
    point_at(output, state_.next_out, state_.avail_out);
    if (place_ == Place::Header) read_header();
    if (place_ == Place::Body) read_body();
    input = input.last(state_.avail_in);
    output = output.last(state_.avail_out);
  }

  // The header is read separately, because isal_inflate loses part of a header that spans two reads.
  void read_header() {
    const int result = isal_read_gzip_header(&state_, &header_);
    if (result == ISAL_END_INPUT) return;
    if (result != ISAL_DECOMP_OK)
      refuse(file_, 0, "damaged-file"_code, "the file is not gzip data, or has other data after it");
    place_ = Place::Body;
  }

  void read_body() {
    if (isal_inflate(&state_) != ISAL_DECOMP_OK) refuse(file_, 0, "damaged-file"_code, "the gzip data is damaged");
    if (state_.block_state == ISAL_BLOCK_FINISH) place_ = Place::BetweenMembers;
  }

  void finish() override {
    if (place_ != Place::BetweenMembers) refuse(file_, 0, "cut-file"_code, "the gzip data is cut off");
  }

  const File& file_;
  Place place_ = Place::BetweenMembers;
  inflate_state state_{};
  isal_gzip_header header_{};
};

class DeflateSource final : public ByteFilter {
 public:
  DeflateSource(const File& file, std::unique_ptr<ByteSource> deflated, std::uint32_t crc)
      : ByteFilter(std::move(deflated)), file_(file), crc_(crc) {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR;
  }

 private:
  void convert(std::span<char>& input, std::span<char>& output) override {
    if (state_.block_state == ISAL_BLOCK_FINISH) return;
    point_at(input, state_.next_in, state_.avail_in);
    point_at(output, state_.next_out, state_.avail_out);
    if (isal_inflate(&state_) != ISAL_DECOMP_OK) refuse(file_, 0, "damaged-file"_code, "the archive is damaged");
    input = input.last(state_.avail_in);
    output = output.last(state_.avail_out);
  }

  void finish() override {
    if (state_.block_state != ISAL_BLOCK_FINISH || state_.crc != crc_)
      refuse(file_, 0, "damaged-file"_code, "the archive is damaged");
  }

  const File& file_;
  std::uint32_t crc_;
  inflate_state state_{};
};

class GzipSink final : public ByteSink {
 public:
  explicit GzipSink(const File& file) : file_(file) {
    isal_deflate_init(&stream_);
    stream_.gzip_flag = IGZIP_GZIP;
    stream_.level = 2;
    point_at(workspace_, stream_.level_buf, stream_.level_buf_size);
  }

  void write(std::string_view bytes) override {
    point_at(bytes, stream_.next_in, stream_.avail_in);
    while (stream_.avail_in > 0) compress();
  }

  void finish() override {
    stream_.end_of_stream = 1;
    while (stream_.internal_state.state != ZSTATE_END) compress();
  }

 private:
  void compress() {
    point_at(output_, stream_.next_out, stream_.avail_out);
    if (isal_deflate(&stream_) != COMP_OK) throw internal_error("cannot compress " + file_.name());
    file_.write({output_.data(), output_.size() - stream_.avail_out});
  }

  const File& file_;
  isal_zstream stream_{};
  alignas(std::max_align_t) std::array<char, ISAL_DEF_LVL2_DEFAULT> workspace_{};
  std::array<char, std::size_t{128} * 1024> output_{};
};

}  // namespace

std::unique_ptr<ByteSource> read_gzip(const File& file) { return std::make_unique<GzipSource>(file); }
std::unique_ptr<ByteSource> read_deflated(const File& file, std::unique_ptr<ByteSource> deflated, std::uint32_t crc) {
  return std::make_unique<DeflateSource>(file, std::move(deflated), crc);
}

std::unique_ptr<ByteSink> write_gzip(const File& file) { return std::make_unique<GzipSink>(file); }

}  // namespace upsert
