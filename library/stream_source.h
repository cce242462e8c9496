// Data that the caller can give only once, as a source: Arrow streams, or a file's bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/arrow/c_data.h"
#include "sources/source.h"

namespace upsert {

/// Accepts only its own name. The data is read when the source is first listed, and its copy serves from then on.
class StreamSource final : public Source {
 public:
  struct Copy {
    std::string name;
    Storage storage;
  };
  /// Is told the rows that have been read.
  using Progress = std::function<void(std::uint64_t rows)>;
  /// Reads all the data. It is called at most once, since a second call would take the remainder for the whole.
  using Drain = std::function<std::vector<Copy>(const std::string& name, const Progress& progress)>;

  StreamSource(std::string name, Drain drain, Progress progress);

  const std::string& name() const { return name_; }

  bool accepts(const std::string& name) const override { return name == name_; }
  std::vector<Entry> list(const std::string& name, bool wants_versions) const override;
  std::vector<Storage> open(const std::string& name, std::span<const Entry> entries, Stash& stash) const override;

 private:
  std::string name_;
  Progress progress_;
  mutable Drain drain_;
  mutable std::optional<std::vector<Copy>> copies_;
};

// The arguments are as for the methods of Call that add such data.

StreamSource::Drain drain_stream(ArrowArrayStream& stream);
StreamSource::Drain drain_streams(std::function<bool(ArrowArrayStream&)> next);
StreamSource::Drain drain_bytes(std::function<std::string_view()> next);
StreamSource::Drain drain_records(std::function<std::string_view()> next);

}  // namespace upsert
