#include "library/stream_source.h"

#include <utility>

#include "core/base/problem.h"
#include "formats/arrow/arrow_stream.h"

namespace upsert {

StreamSource::StreamSource(ArrowArrayStream& stream, std::string name, std::function<void(std::uint64_t)> progress)
    : name_(std::move(name)), progress_(std::move(progress)), stream_(stream) {}

std::vector<Storage> StreamSource::open(const std::string& /*name*/, std::span<const Entry> /*entries*/,
                                        Stash& /*stash*/) const {
  if (!copy_) {
    if (stream_.release == nullptr) {
      throw Failure(ErrorKind::Setup,
                    Problem{"used-stream"_code, "the stream has already been used", "make a new one", name_});
    }
    // It is released even if reading fails, since a second run would otherwise take its remainder for the whole.
    Owned<ArrowArrayStream> stream(static_cast<ArrowArrayStream&>(stream_));
    copy_ =
        std::make_shared<File>(drain_arrow_stream(stream, name_, [&](std::uint64_t rows) { progress_(rows_ = rows); }));
  }
  return {{.file = copy_, .is_empty_frame = rows_ == 0}};
}

}  // namespace upsert
