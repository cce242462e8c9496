#include "formats/stream/byte_source.h"

#include <cstring>
#include <string>
#include <utility>

#include "core/base/cancellation.h"

namespace upsert {
namespace {

constexpr std::size_t kFilterInputBytes = std::size_t{64} * 1024;

class PlainSource final : public ByteSource {
 public:
  explicit PlainSource(const File& file) : file_(file), size_(file.size()) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = file_.read_at(offset_, buffer);
    offset_ += count;
    return count;
  }

  double progress() const override { return share_read(offset_, size_); }

 private:
  const File& file_;
  std::uint64_t size_;
  std::uint64_t offset_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> read_plain(const File& file) { return std::make_unique<PlainSource>(file); }

bool starts_with_bytes(const File& file, std::string_view signature) {
  std::string start(signature.size(), '\0');
  return file.read_at(0, start) == start.size() && start == signature;
}

ByteFilter::ByteFilter(std::unique_ptr<ByteSource> source)
    : source_(std::move(source)), input_(buffer_.room(kFilterInputBytes), 0) {}

std::size_t ByteFilter::read(std::span<char> buffer) {
  std::span<char> output = buffer;
  while (!output.empty()) {
    const std::size_t left = input_.size() + output.size();
    convert(input_, output);
    if (input_.size() + output.size() == left && !fetch()) {
      finish();
      break;
    }
  }
  return buffer.size() - output.size();
}

bool ByteFilter::fetch() {
  throw_if_cancelled();
  const std::span<char> whole(buffer_.data(), kFilterInputBytes);
  std::memmove(whole.data(), input_.data(), input_.size());
  const std::size_t count = source_->read(whole.subspan(input_.size()));
  input_ = whole.first(input_.size() + count);
  return count > 0;
}

}  // namespace upsert
