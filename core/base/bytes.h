// A growable run of bytes for the hot paths: unlike std::string, its appends inline and nothing is zeroed.
#pragma once

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

namespace upsert {

template <typename Word>
[[gnu::always_inline]] inline void move_both_ends(char* out, std::string_view bytes) {
  const std::size_t last = bytes.size() - sizeof(Word);
  std::memcpy(out, bytes.data(), sizeof(Word));
  std::memcpy(out + last, bytes.data() + last, sizeof(Word));
}

/// Copies `bytes` to `out`, and returns the end. Most values are so short that a call to memcpy would take longer than
/// two overlapping moves.
[[gnu::always_inline]] inline char* put_text(char* out, std::string_view bytes) {
  const std::size_t size = bytes.size();
  if (size > 16) {
    std::memcpy(out, bytes.data(), size);
  } else if (size >= 8) {
    move_both_ends<std::uint64_t>(out, bytes);
  } else if (size >= 4) {
    move_both_ends<std::uint32_t>(out, bytes);
  } else if (size > 0) {
    out[0] = bytes[0];
    out[size / 2] = bytes[size / 2];
    out[size - 1] = bytes[size - 1];
  }
  return out + size;
}

class Bytes {
 public:
  Bytes() = default;
  Bytes(Bytes&& other) noexcept { swap(other); }
  Bytes& operator=(Bytes&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Bytes() = default;

  char* data() { return data_.get(); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {data_.get(), size_}; }

  void clear() { size_ = 0; }
  void truncate(std::size_t size) { size_ = size; }

  /// Reserves `count` more bytes and returns where to write them. They become part of the content only once
  /// `advance_to` is called with their end. Growing invalidates earlier pointers and views.
  [[gnu::always_inline]] char* room(std::size_t count) {
    if (capacity_ - size_ < count) grow(count);
    return data_.get() + size_;
  }
  void advance_to(const char* end) { size_ = static_cast<std::size_t>(end - data_.get()); }

  /// Adds `count` bytes for the caller to fill.
  char* extend(std::size_t count) {
    char* start = room(count);
    size_ += count;
    return start;
  }

  void push_back(char byte) { *extend(1) = byte; }
  void append(std::string_view bytes) { std::copy_n(bytes.data(), bytes.size(), extend(bytes.size())); }

  template <typename Integer>
  void append_big_endian(Integer number) {
    number = boost::endian::native_to_big(number);
    std::memcpy(extend(sizeof number), &number, sizeof number);
  }

 private:
  [[gnu::noinline]] void grow(std::size_t count) {
    capacity_ = std::max({size_ + count, capacity_ * 2, std::size_t{256}});
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::copy_n(data_.get(), size_, larger.get());
    data_ = std::move(larger);
  }

  void swap(Bytes& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  std::unique_ptr<char[]> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

template <typename Integer>
Integer load_big_endian(const char* bytes) {
  Integer number;
  std::memcpy(&number, bytes, sizeof number);
  return boost::endian::big_to_native(number);
}

}  // namespace upsert
