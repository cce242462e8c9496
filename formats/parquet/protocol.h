// What `upsert` and `upsert-parquet` say to each other, in the frames of formats/typed/frames.h.
//
//   upsert-parquet read VERSION    takes a Parquet file as its input, and answers Fields, Records and Progress..., End
//   upsert-parquet write VERSION   takes a file of Fields, Rows..., End, writes Parquet to descriptor 3,
//                                  and answers End
//
// The answers go to a pipe. Refusal or Fault may replace any answer. The helper exits when the pipe is closed.
#pragma once

#include <string_view>

#include "formats/typed/frames.h"

namespace upsert::parquet_protocol {

/// Raise the version with any change to the frames, so that a helper left over from another build is refused.
inline constexpr std::string_view kVersion = "4";
inline constexpr int kOutputDescriptor = 3;

}  // namespace upsert::parquet_protocol
