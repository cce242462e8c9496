// Opening a load's files.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/file.h"

namespace upsert {

/// A regular file as it was when the run began, which can be read any number of times.
class Input {
 public:
  /// Unless it `stays_open`, it is opened by its name whenever it is read.
  Input(File file, bool stays_open);

  const std::string& name() const { return name_; }
  std::uint64_t size() const { return static_cast<std::uint64_t>(version_.size); }

  /// Throws a Failure if the file has been written to or replaced, as one that is still arriving is.
  std::shared_ptr<const File> open() const;
  /// The same for a result of `open`, once that has been read.
  void check_unchanged(const File& opened) const;

  /// The SHA-256 in lower-case hexadecimal. From then on, a write that sets the file's time back is noticed too.
  std::string digest();

 private:
  struct Version {
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::int64_t modified = 0;
    std::int64_t changed = 0;  ///< No program can set this time, but renaming the file changes it too.
  };

  static Version version_of(const File& file);

  std::string name_;
  Version version_;
  std::shared_ptr<const File> file_;
  bool has_digest_ = false;
};

/// Opens each of `names`: a path, a glob or `-`. A path that several of them match counts once. A pipe is read to its
/// end into the spool first, so that no lock is held while its writer takes its time. A name that is that of the `open`
/// file stands for it.
std::vector<Input> open_inputs(const std::vector<std::string>& names, const File* open = nullptr);

}  // namespace upsert
