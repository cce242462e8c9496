// An Arrow C stream as a source of one part.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/arrow/c_data.h"
#include "sources/source.h"

namespace upsert {

/// Accepts only its own name. The stream is read when the part is first opened, and its copy serves from then on.
class StreamSource final : public Source {
 public:
  /// Takes over `stream`. `progress` is told the rows that have been read.
  StreamSource(ArrowArrayStream& stream, std::string name, std::function<void(std::uint64_t rows)> progress);

  const std::string& name() const { return name_; }

  bool accepts(const std::string& name) const override { return name == name_; }
  std::vector<Entry> list(const std::string& name, bool /*wants_versions*/) const override { return {{name}}; }
  std::vector<Storage> open(const std::string& name, std::span<const Entry> entries, Stash& stash) const override;

 private:
  std::string name_;
  std::function<void(std::uint64_t)> progress_;
  mutable Owned<ArrowArrayStream> stream_;
  mutable std::shared_ptr<const File> copy_;
  mutable std::uint64_t rows_ = 0;
};

}  // namespace upsert
