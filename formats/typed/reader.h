// Reads what a TypedWriter wrote, from a file or from another process. A record's line is its ordinal.
#pragma once

#include <memory>

#include "core/base/bytes.h"
#include "core/base/file.h"
#include "formats/common/line_syntax.h"
#include "formats/common/record_source.h"
#include "formats/typed/frames.h"

namespace upsert {

class FrameSource {
 public:
  virtual ~FrameSource() = default;

  /// Replaces `payload` with the next frame's. Throws if there is none.
  virtual typed::Frame receive(Bytes& payload) = 0;
  /// The share of the frames that has been received, from 0 to 1.
  virtual double progress() const = 0;

  /// Cuts what follows the frames so far, which held this many `records`. Its syntax need not have the names.
  virtual std::shared_ptr<RemainingLines> hand_over(std::uint64_t records, std::size_t fields) = 0;
  /// As for a RecordSource.
  virtual bool needs_helper() const { return false; }
};

/// The records in `frames`, of which the first has this `line`. Messages name `file`, which must outlive the result.
std::unique_ptr<RecordSource> read_frames(const File& file, std::unique_ptr<FrameSource> frames,
                                          std::uint64_t line = 1);

bool is_typed_file(const File& file);

/// Anyone can send a file that starts as a typed record file does, so nothing in it is trusted.
std::unique_ptr<RecordSource> read_typed_file(const File& file);
std::unique_ptr<RecordSource> read_typed_slice(const File& file, const Slice& slice);

}  // namespace upsert
