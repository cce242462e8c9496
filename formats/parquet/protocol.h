// What `upsert` and `upsert-parquet` say to each other, in the frames of formats/typed/frames.h.
//
//   upsert-parquet read VERSION    takes a Parquet file as its input, and answers Fields, Shape, then Count, Records
//                                  and Progress..., End
//   upsert-parquet read VERSION FIRST ROWS    the same, for so many rows from number FIRST on, counting from 0
//   upsert-parquet write VERSION   takes a file of Fields, Rows..., End, writes Parquet to descriptor 3,
//                                  and answers End
//
// The answers go to a pipe. Refusal or Fault may replace any answer. The helper exits when the pipe is closed.
#pragma once

#include <cstdint>
#include <string_view>

#include "formats/typed/frames.h"

namespace upsert::parquet_protocol {

/// Raise the version with any change to the frames, so that a helper left over from another build is refused.
inline constexpr std::string_view kVersion = "5";
inline constexpr int kOutputDescriptor = 3;

struct Shape {
  std::uint64_t rows = 0;
  std::uint64_t largest_group = 0;  ///< A row can be reached only by decoding those before it in its group.
};

}  // namespace upsert::parquet_protocol
