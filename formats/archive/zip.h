// Reading the members of a zip archive.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/base/file.h"
#include "formats/stream/byte_source.h"

namespace upsert {

/// A cut, damaged or encrypted archive is refused of kind BadFile, as is a member that outgrows its declared size.
class ZipArchive {
 public:
  struct Member {
    std::uint64_t index = 0;
    std::string name;
    std::uint64_t size = 0;  ///< Unpacked.
  };

  /// `file` must outlive the archive and all that is read from it.
  explicit ZipArchive(const File& file);

  /// The member called `name`, in any letter case.
  std::optional<Member> find(const std::string& name) const;

  /// The archive's one file, folders and a desktop's droppings aside. Any other number of files is refused.
  Member only_file() const;

  /// The member's content. Several can be read at once, and they keep the archive open.
  std::unique_ptr<ByteSource> read(const Member& member) const;

 private:
  class Handle;
  class MemberSource;

  std::shared_ptr<Handle> handle_;
};

}  // namespace upsert
