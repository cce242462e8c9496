// Messages as bytes: a length, then which message it is, then its members.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/bytes.h"
#include "workers/messages.h"

namespace upsert {

/// Counts the bytes that follow it. Both ends are one machine, so its byte order is the machine's.
using FrameLength = std::uint64_t;

Bytes encode_frame(const Request& request);
Bytes encode_frame(const Response& response);

/// These take a frame without its length.
Request decode_request(std::string_view body);
Response decode_response(std::string_view body);

}  // namespace upsert
