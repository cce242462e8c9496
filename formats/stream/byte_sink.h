// Where a writer's bytes go. Sinks stack: one that compresses writes into another.
#pragma once

#include <memory>
#include <string_view>

#include "core/base/file.h"

namespace upsert {

class ByteSink {
 public:
  virtual ~ByteSink() = default;

  virtual void write(std::string_view bytes) = 0;
  /// Flushes buffered bytes and writes the stream's trailer, if it has one.
  virtual void finish() = 0;
};

/// Writes at the position of `file`, which must outlive the sink.
std::unique_ptr<ByteSink> write_plain(const File& file);

}  // namespace upsert
