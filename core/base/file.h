// An open file descriptor. Every failure is a thrown Failure that names the file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace upsert {

class File {
 public:
  /// Takes ownership of `descriptor`. Messages call the file `name`.
  File(int descriptor, std::string name);
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  /// A file in $TMPDIR that has no name, so that it is gone with its last descriptor, however the process ends.
  static File temporary();

  /// Another descriptor of the same open file, which messages call `name`.
  File duplicate(std::string name) const;

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  std::uint64_t size() const;

  /// Fills `buffer` from `offset` and returns the bytes read, which are fewer only at the end of the file.
  std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const;
  void write_at(std::uint64_t offset, std::string_view bytes) const;

  /// Like `read_at` and `write_at`, but at the descriptor's own position, so they also work on pipes and sockets.
  std::size_t read(std::span<char> buffer) const;
  void write(std::string_view bytes) const;

  /// Empties the file, and goes back to its start.
  void clear() const;

 private:
  int descriptor_;
  std::string name_;
};

}  // namespace upsert
