// A running `upsert-parquet`.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "core/base/bytes.h"
#include "core/base/file.h"
#include "formats/parquet/protocol.h"

namespace upsert {

/// The helper's path: beside this executable, or in ../libexec/upsert. Throws Exit::Setup if it is in neither.
std::string find_parquet_helper();

class HelperProcess {
 public:
  /// Reads the Parquet file `input`; or, given an `output`, writes one from the frames in `input`. Both must outlive
  /// it.
  explicit HelperProcess(const File& input, const File* output = nullptr);
  HelperProcess(const HelperProcess&) = delete;
  HelperProcess& operator=(const HelperProcess&) = delete;
  /// Kills the helper if it still runs.
  ~HelperProcess();

  /// Waits for the next answer. The helper's failure or death, and an interrupt, are thrown.
  parquet_protocol::Frame receive(Bytes& payload);

 private:
  /// Returns the status that the helper ended with.
  int stop();

  const File& parquet_;
  File interrupts_;
  std::optional<File> answers_;
  pid_t pid_ = 0;
};

}  // namespace upsert
