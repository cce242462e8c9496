// A running `upsert-parquet`.
#pragma once

#include <optional>
#include <string>

#include "core/base/bytes.h"
#include "core/base/child_process.h"
#include "core/base/file.h"
#include "formats/parquet/protocol.h"

namespace upsert {

/// The helper's path: beside this executable, or in ../libexec/upsert. Throws ErrorKind::Setup if it is in neither.
std::string find_parquet_helper();

/// Destroying it kills the helper, if that still runs.
class HelperProcess {
 public:
  /// Reads the Parquet file `input`; or, given an `output`, writes one from the frames in `input`. Both must outlive
  /// it.
  explicit HelperProcess(const File& input, const File* output = nullptr);

  /// Waits for the next answer. The helper's failure or death, and an interrupt, are thrown.
  parquet_protocol::Frame receive(Bytes& payload);

 private:
  const File* parquet_;
  std::optional<File> answers_;
  std::optional<ChildProcess> process_;
};

}  // namespace upsert
