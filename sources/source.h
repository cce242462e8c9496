// Where a load's bytes come from. A source turns a name that the user gave into parts, and a part is one file's worth
// of bytes that can be read any number of times.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/file.h"

namespace upsert {

/// A regular file as it was when the run began. Its name also tells its format, unless an option does.
class Part {
 public:
  /// With `reopen`, the part closes `file` and calls `reopen` for each read. Without it, `file` stays open. `is_local`
  /// says that the file's name is a path on this machine, which the run must not write to.
  Part(File file, bool is_local, std::function<File()> reopen = nullptr);

  const std::string& name() const { return name_; }
  bool is_local() const { return is_local_; }
  std::uint64_t size() const { return static_cast<std::uint64_t>(version_.size); }

  /// Throws a Failure if the file has been written to or replaced since the run began, as when it is still arriving.
  std::shared_ptr<const File> open() const;
  /// Throws as `open` does if the file has changed. Call it after reading, with the file that `open` returned.
  void check_unchanged(const File& opened) const;

  /// The SHA-256 of the bytes, in lower-case hexadecimal. After this call, the checks also notice a write that sets the
  /// file's time back.
  std::string fingerprint();

 private:
  struct Version {
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::int64_t modified = 0;
    std::int64_t changed = 0;  ///< The ctime. No program can set it, but renaming the file changes it too.
  };

  static Version version_of(const File& file);

  std::string name_;
  bool is_local_;
  Version version_;
  std::function<File()> reopen_;
  std::shared_ptr<const File> file_;
  bool has_fingerprint_ = false;
};

class Source {
 public:
  virtual ~Source() = default;

  struct Entry {
    std::string name;
    std::string identity;  ///< Equal for all names of one part. Empty if it is not known.
  };

  /// The parts that `name` stands for, in the order of loading. Empty if the name belongs to another source. Throws a
  /// Failure if it belongs to this one and stands for nothing.
  virtual std::vector<Entry> list(const std::string& name) const = 0;

  /// Opens an entry. A stream is first copied to a temporary file, so that no lock is held while waiting for a slow
  /// writer. Unless `may_stay_open`, the part should hold no descriptor between reads.
  virtual Part open(const std::string& name, bool may_stay_open) const = 0;
};

/// A source of one file that the client has already opened, such as an upload. It accepts only that file's name.
class OpenFileSource final : public Source {
 public:
  explicit OpenFileSource(File file) : file_(std::move(file)) {}

  std::vector<Entry> list(const std::string& name) const override {
    return name == file_.name() ? std::vector<Entry>{{name}} : std::vector<Entry>{};
  }
  Part open(const std::string& name, bool /*may_stay_open*/) const override { return {file_.duplicate(name), false}; }

 private:
  File file_;
};

/// Opens the parts of all `names`. A part that several names stand for counts once. The client's `own_sources` are
/// asked before the built-in ones.
std::vector<Part> list_parts(const std::vector<std::string>& names, std::span<const Source* const> own_sources);

}  // namespace upsert
