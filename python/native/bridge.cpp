// The C functions that the Python package calls through ctypes. python/upsert/_bridge.py declares each of them.
#include <cerrno>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "formats/arrow/c_data.h"
#include "python/native/background_call.h"

namespace upsert {
namespace {

/// Python's function that gives a source's next piece: bytes, or an Arrow stream. The `size` is 0 at the end. If it
/// fails, the piece is its message.
using Supplier = int (*)(void** data, std::size_t* size);
enum class Supplies : std::uint8_t { Frame, Frames, Bytes, Records };

struct Piece {
  void* data = nullptr;
  std::size_t size = 0;

  std::string_view text() const { return {static_cast<const char*>(data), size}; }
};

/// Valid until the next call. If Ctrl-C hits the supplier outside its own handler, ctypes leaves its result undefined
/// and the piece unset. That must not pass for the end of the data.
Piece next_piece(BackgroundCall& call, Supplier supplier) {
  constexpr int kGiven = 1;
  Piece piece;
  const int status = call.on_owners_thread([&] { return supplier(&piece.data, &piece.size); });
  if (piece.data == nullptr) call.request_stop();
  if (status != kGiven || piece.data == nullptr) throw std::runtime_error(std::string(piece.text()));
  return piece;
}

/// Null at the end.
ArrowArrayStream* next_stream(BackgroundCall& call, Supplier supplier) {
  const Piece piece = next_piece(call, supplier);
  auto* stream = piece.size == 0 ? nullptr : static_cast<ArrowArrayStream*>(piece.data);
  if (stream != nullptr && stream->release == nullptr) throw std::runtime_error("it has already been used");
  return stream;
}

/// Stands between the run and a stream from Python, which it reads on Python's thread.
class RelayedStream {
 public:
  /// `open` gives the stream when it is first needed.
  static ArrowArrayStream make(BackgroundCall& call, std::function<ArrowArrayStream*()> open) {
    return {
        .get_schema = [](ArrowArrayStream* self, ArrowSchema* out) { return of(self).relay(&Stream::get_schema, out); },
        .get_next = [](ArrowArrayStream* self, ArrowArray* out) { return of(self).relay(&Stream::get_next, out); },
        .get_last_error = [](ArrowArrayStream* self) { return of(self).error_.c_str(); },
        .release =
            [](ArrowArrayStream* self) {
              delete &of(self);
              self->release = nullptr;
            },
        .private_data = new RelayedStream(call, std::move(open))};
  }

 private:
  using Stream = ArrowArrayStream;

  RelayedStream(BackgroundCall& call, std::function<Stream*()> open) : call_(call), open_(std::move(open)) {}

  static RelayedStream& of(Stream* self) { return *static_cast<RelayedStream*>(self->private_data); }

  template <typename Out>
  int relay(int (*Stream::*method)(Stream*, Out*), Out* out) {
    try {
      if (!source_) source_.emplace(*open_());
    } catch (const std::exception& error) {
      error_ = error.what();
      return EINVAL;
    }
    return call_.on_owners_thread([&] {
      Stream& source = *source_;
      const int status = (source.*method)(&source, out);
      if (status != 0) note_error(source.get_last_error(&source), status);
      return status;
    });
  }

  /// PyArrow turns an exception in Python's code into text, with a traceback at the end. Ctrl-C is such an exception.
  void note_error(const char* message, int status) {
    error_ = message != nullptr ? message : std::generic_category().message(status);
    const std::size_t traceback = error_.find(". Detail: Python exception");
    if (error_.find("\nKeyboardInterrupt", traceback) != std::string::npos) call_.request_stop();
    error_ = error_.substr(0, traceback);
  }

  BackgroundCall& call_;
  std::function<Stream*()> open_;
  std::optional<Owned<Stream>> source_;
  std::string error_;
};

void add_supplier(BackgroundCall& call, Supplies kind, const char* name, Supplier supplier) {
  const auto next_bytes = [&call, supplier] { return next_piece(call, supplier).text(); };
  const auto open = [&call, supplier] { return next_stream(call, supplier); };
  const auto next_frame = [&call, open](ArrowArrayStream& out) {
    ArrowArrayStream* const stream = open();
    if (stream != nullptr) out = RelayedStream::make(call, [stream] { return stream; });
    return stream != nullptr;
  };
  switch (kind) {
    case Supplies::Bytes: call.call().add_bytes(next_bytes, name); break;
    case Supplies::Records: call.call().add_records(next_bytes, name); break;
    case Supplies::Frames: call.call().add_streams(next_frame, name); break;
    case Supplies::Frame: {
      ArrowArrayStream relayed = RelayedStream::make(call, open);
      call.call().add_stream(relayed, name);
    }
  }
}

}  // namespace
}  // namespace upsert

using upsert::BackgroundCall;

#pragma GCC visibility push(default)
extern "C" {

BackgroundCall* upsert_new(const char* command) { return new BackgroundCall(command); }

void upsert_free(BackgroundCall* call) {
  call->stop();
  delete call;
}

/// A null `value` turns the option on.
void upsert_set(BackgroundCall* call, const char* option, const char* value) {
  value != nullptr ? call->call().set(option, value) : call->call().set(option);
}

void upsert_add_file(BackgroundCall* call, const char* path) { call->call().add_file(path); }

void upsert_add_supplier(BackgroundCall* call, int kind, const char* name, upsert::Supplier supplier) {
  upsert::add_supplier(*call, static_cast<upsert::Supplies>(kind), name, supplier);
}

void upsert_keep_rows(BackgroundCall* call, int changes, int rejects) { call->call().keep_rows(changes, rejects); }

bool upsert_can_keep_folder() try {
  return BackgroundCall::can_keep_folder();
} catch (const std::system_error&) {  // No thread can be started, which the run will report.
  return false;
}

/// Returns 0, or the errno with which a thread was refused.
int upsert_start(BackgroundCall* call) try {
  call->start();
  return 0;
} catch (const std::system_error& error) {
  return error.code().value();
}

bool upsert_wait(BackgroundCall* call, int milliseconds) { return call->wait(std::chrono::milliseconds(milliseconds)); }

void upsert_stop(BackgroundCall* call) { call->stop(); }

/// Returns false if there is no new progress. The texts last until this thread's next call. An unknown `share` is -1.
bool upsert_progress(BackgroundCall* call, const char** table, const char** doing, std::uint64_t* rows, double* share) {
  thread_local std::optional<BackgroundCall::Progress> latest;
  latest = call->take_progress();
  if (!latest) return false;
  *table = latest->table.c_str();
  *doing = latest->doing.c_str();
  *rows = latest->rows;
  *share = latest->share.value_or(-1);
  return true;
}

const char* upsert_summary(const BackgroundCall* call) { return call->report().summary.c_str(); }
const char* upsert_json(const BackgroundCall* call) { return call->report().json.c_str(); }
const char* upsert_html(const BackgroundCall* call) { return call->report().html.c_str(); }
}
#pragma GCC visibility pop
