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

/// The destructor kills the helper if it is still running.
class HelperProcess {
 public:
  /// Starts the helper to read the Parquet file `input`. Given an `output`, the helper instead writes Parquet there
  /// from the frames in `input`. Both files must outlive this object.
  explicit HelperProcess(const File& input, const File* output = nullptr);

  /// Waits for the next frame. Throws if the helper fails or dies, or if the run is cancelled.
  parquet_protocol::Frame receive(Bytes& payload);

 private:
  const File* parquet_;
  std::optional<File> answers_;
  std::optional<ChildProcess> process_;
};

}  // namespace upsert
