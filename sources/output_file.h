// A file that appears whole or not at all.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>

#include "core/base/file.h"

namespace upsert {

/// The descriptor that a path such as `/dev/stdout` or `/dev/fd/3` stands for.
std::optional<int> descriptor_behind(const std::string& path);

/// Until it is published it has no name, so no way of ending leaves part of it behind. If its path stands for a
/// descriptor, publishing it writes to that, and whatever file lies behind the descriptor stays.
class OutputFile {
 public:
  static constexpr mode_t kOwnerOnly = 0600;
  static constexpr mode_t kByUmask = 0666;

  /// Throws a Failure of kind Setup if no regular file could be made at `path`.
  OutputFile(const std::string& path, mode_t mode);
  OutputFile(OutputFile&& other) noexcept;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  const File& file() const { return file_; }

  /// Puts it on disk under its path, in place of what is there.
  void replace();
  /// The same under `path`, which is in the same folder. Returns false, and can be called again, if that exists.
  bool publish_as_new(const std::filesystem::path& path);

 private:
  File create(mode_t mode);
  std::filesystem::path hidden_path() const;
  bool link_to(const std::filesystem::path& path) const;

  void copy_to_descriptor() const;

  std::optional<int> descriptor_;
  std::filesystem::path path_;
  std::filesystem::path temporary_name_;  ///< Only while it needs one.
  File file_;
};

/// Puts the names in `folder` on disk, as far as its permissions and its file system allow.
void sync_folder(const std::filesystem::path& folder);

/// Throws a Failure if `output` is the same file as `input`, which `what` describes.
void refuse_to_overwrite(const std::string& output, const std::string& input, std::string_view what);

/// Whether `path` is a folder. One that ends in `/` is made if it is missing.
bool provide_folder(const std::string& path);

}  // namespace upsert
