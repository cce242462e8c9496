#include "library/stream_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "core/base/cancellation.h"
#include "core/base/problem.h"
#include "formats/arrow/arrow_stream.h"

namespace upsert {
namespace {

using Copies = std::vector<StreamSource::Copy>;

Failure used_stream(const std::string& name) {
  return {ErrorKind::Setup, Problem{"used-stream"_code, "the stream has already been used", "make a new one", name}};
}

/// What the caller's `next` gives. Its exception is a fault of the input.
auto ask_caller(const std::string& name, const auto& next) {
  throw_if_cancelled();
  try {
    return next();
  } catch (const std::exception& error) {
    throw_if_cancelled();  // A cancelled caller may have made it fail.
    throw Failure(ErrorKind::BadFile,
                  Problem{"stream-failed"_code, fmt::format("the stream failed: {}", error.what()), {}, name});
  }
}

Storage records_in(const File& file, const std::string& name) {
  const bool is_empty = file.size() == 0;
  if (is_empty) file.write("{}\n");  // A file with no bytes would be a failed upload. This one only has no records.
  return {.file = std::make_shared<File>(file.duplicate(name)), .is_empty_frame = is_empty, .holds_mappings = true};
}

/// `rows` goes on counting.
Storage copy_stream(ArrowArrayStream& stream, const std::string& name, std::uint64_t& rows,
                    const StreamSource::Progress& progress, Stash& stash, std::size_t index) {
  if (stream.release == nullptr) throw used_stream(name);
  const std::uint64_t before = rows;
  const std::optional<File> copy =
      drain_arrow_stream(stream, name, [&](std::uint64_t own) { progress(rows = before + own); });
  if (!copy) return records_in(file_in_memory(), name);
  Storage storage = stash.adopt(name, index, *copy);
  storage.is_empty_frame = rows == before;
  return storage;
}

File copy_bytes(const std::function<std::string_view()>& next, const std::string& name,
                const StreamSource::Progress& progress) {
  File copy = File::temporary();
  std::uint64_t lines = 0;
  for (std::string_view piece; !(piece = ask_caller(name, next)).empty();) {
    copy.write(piece);
    progress(lines += static_cast<std::uint64_t>(std::ranges::count(piece, '\n')));
  }
  return copy;
}

}  // namespace

StreamSource::StreamSource(std::string name, Drain drain, Progress progress)
    : name_(std::move(name)), progress_(std::move(progress)), drain_(std::move(drain)) {}

std::vector<Entry> StreamSource::list(const std::string& /*name*/, bool /*wants_versions*/) const {
  if (!copies_ && !drain_) throw used_stream(name_);
  if (!copies_) copies_ = std::exchange(drain_, nullptr)(name_, progress_);
  std::vector<Entry> entries;
  for (const Copy& copy : *copies_) entries.push_back({copy.name});
  return entries;
}

std::vector<Storage> StreamSource::open(const std::string& /*name*/, std::span<const Entry> entries,
                                        Stash& /*stash*/) const {
  std::vector<Storage> storages;
  auto copy = copies_.value().begin();
  for (const Entry& entry : entries) {  // They are in the order of the listing.
    copy = std::ranges::find(copy, copies_->end(), entry.name, &Copy::name);
    storages.push_back(copy->storage);
  }
  return storages;
}

StreamSource::Drain drain_stream(ArrowArrayStream& stream) {
  return [owned = std::make_shared<Owned<ArrowArrayStream>>(stream)](const std::string& name, const auto& progress) {
    std::uint64_t rows = 0;
    Stash stash;
    return Copies{{name, copy_stream(*owned, name, rows, progress, stash, 0)}};
  };
}

StreamSource::Drain drain_streams(std::function<bool(ArrowArrayStream&)> next) {
  return [next = std::move(next)](const std::string& name, const auto& progress) {
    Copies copies;
    std::uint64_t rows = 0;
    for (Stash stash;;) {
      Owned<ArrowArrayStream> stream;
      if (!ask_caller(name, [&] { return next(stream); })) break;
      const std::string own_name = fmt::format("{} #{}", name, copies.size() + 1);
      copies.push_back({own_name, copy_stream(stream, own_name, rows, progress, stash, copies.size())});
    }
    return copies.empty() ? Copies{{name, records_in(file_in_memory(), name)}} : copies;
  };
}

StreamSource::Drain drain_bytes(std::function<std::string_view()> next) {
  return [next = std::move(next)](const std::string& name, const auto& progress) {
    return Copies{{name, {.file = std::make_shared<File>(copy_bytes(next, name, progress).duplicate(name))}}};
  };
}

StreamSource::Drain drain_records(std::function<std::string_view()> next) {
  return [next = std::move(next)](const std::string& name, const auto& progress) {
    return Copies{{name, records_in(copy_bytes(next, name, progress), name)}};
  };
}

}  // namespace upsert
