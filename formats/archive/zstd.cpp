#include <fmt/format.h>
#include <zstd.h>

#include <new>
#include <vector>

#include "core/base/problem.h"
#include "formats/archive/compression.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

class ZstdSource final : public ByteFilter {
 public:
  explicit ZstdSource(const File& file) : ByteFilter(read_plain(file)), file_(file) {
    if (!context_) throw std::bad_alloc();
  }

 private:
  void convert(std::span<char>& input, std::span<char>& output) override {
    if (input.empty() && between_frames_) return;
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(result) != 0) {
      refuse(file_, 0, "damaged-file"_code, fmt::format("cannot read the zstd data: {}", ZSTD_getErrorName(result)));
    }
    between_frames_ = result == 0;
    input = input.subspan(from.pos);
    output = output.subspan(to.pos);
  }

  void finish() override {
    if (!between_frames_) refuse(file_, 0, "cut-file"_code, "the zstd data is cut off");
  }

  const File& file_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), &ZSTD_freeDCtx};
  bool between_frames_ = true;
};

class ZstdSink final : public ByteSink {
 public:
  explicit ZstdSink(const File& file) : file_(file), output_(ZSTD_CStreamOutSize()) {
    if (!context_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  void write(std::string_view bytes) override {
    ZSTD_inBuffer from{bytes.data(), bytes.size(), 0};
    while (from.pos < from.size) compress(from, ZSTD_e_continue);
  }

  void finish() override {
    ZSTD_inBuffer nothing{};
    while (compress(nothing, ZSTD_e_end) > 0) {
    }
  }

 private:
  /// Returns how many bytes zstd has yet to flush.
  std::size_t compress(ZSTD_inBuffer& from, ZSTD_EndDirective directive) {
    ZSTD_outBuffer to{output_.data(), output_.size(), 0};
    const std::size_t result = ZSTD_compressStream2(context_.get(), &to, &from, directive);
    if (ZSTD_isError(result) != 0) {
      throw internal_error(fmt::format("cannot compress {}: {}", file_.name(), ZSTD_getErrorName(result)));
    }
    file_.write({output_.data(), to.pos});
    return result;
  }

  const File& file_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), &ZSTD_freeCCtx};
  std::vector<char> output_;
};

}  // namespace

std::unique_ptr<ByteSource> read_zstd(const File& file) { return std::make_unique<ZstdSource>(file); }
std::unique_ptr<ByteSink> write_zstd(const File& file) { return std::make_unique<ZstdSink>(file); }

}  // namespace upsert
