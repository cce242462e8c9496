// A running `upsert-parquet`.
#pragma once

#include <optional>
#include <string>

#include "core/base/bytes.h"
#include "core/base/child_process.h"
#include "core/base/file.h"
#include "formats/parquet/protocol.h"
#include "formats/typed/reader.h"

namespace upsert {

/// The helper's path: beside this executable or library, or in ../libexec/upsert. Throws ErrorKind::Setup if it is in
/// neither.
std::string find_parquet_helper();

/// The destructor kills the helper if it is still running.
class HelperProcess final : public FrameSource {
 public:
  /// Starts the helper to read the Parquet file `input`, or one `slice` of it. Given an `output`, the helper instead
  /// writes Parquet there from the frames in `input`. Both files must outlive this object.
  explicit HelperProcess(const File& input, const File* output = nullptr, std::optional<Slice> slice = {});

  /// Waits for the next frame. Throws if the helper fails or dies, or if the run is cancelled.
  typed::Frame receive(Bytes& payload) override;
  double progress() const override { return progress_; }

  std::shared_ptr<RemainingLines> hand_over(std::uint64_t records, std::size_t fields) override;
  bool needs_helper() const override { return true; }

 private:
  typed::Frame receive_any(Bytes& payload);

  const File* parquet_;
  double progress_ = 0;
  parquet_protocol::Shape shape_;
  std::optional<File> answers_;
  std::optional<ChildProcess> process_;
};

}  // namespace upsert
