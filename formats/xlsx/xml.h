// Streaming through one XML part of a workbook.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/bytes.h"
#include "core/base/file.h"
#include "formats/stream/byte_source.h"

struct XML_ParserStruct;

namespace upsert {

/// An element's name or an attribute's without its prefix, which each writer chooses for itself.
inline std::string_view local_name(const char* name) {
  const char* start = name;
  for (; *name != '\0'; ++name) {
    if (*name == ':') start = name + 1;
  }
  return {start, name};
}

class XmlAttributes {
 public:
  explicit XmlAttributes(const char** pairs) : pairs_(pairs) {}

  /// The value of the attribute whose local name is `name`. Empty if there is none.
  std::string_view operator[](std::string_view name) const {
    for (const char** pair = pairs_; *pair != nullptr; pair += 2) {
      if (local_name(pair[0]) == name) return pair[1];
    }
    return {};
  }

 private:
  const char** pairs_;
};

/// Derive from this class to receive a part's events. The handlers may throw. Inside `AlternateContent`, only the
/// fallback produces events.
class XmlHandler {
 public:
  explicit XmlHandler(const File& file) : file_(file) {}
  XmlHandler(const XmlHandler&) = delete;
  XmlHandler& operator=(const XmlHandler&) = delete;
  virtual ~XmlHandler() = default;

  // A parser calls these three. `attributes` are names and values in turn, and then a null pointer.
  void start_element(std::string_view name, const char** attributes) {
    constexpr int kMaxDepth = 128;
    if (++depth_ > kMaxDepth) refuse_damage("its elements nest too deep");
    if (depth_in_choice_ > 0 || name == "Choice") {
      ++depth_in_choice_;
    } else {
      on_start(name, XmlAttributes(attributes));
    }
  }

  /// Returns whether the parser should pause.
  bool end_element(std::string_view name) {
    --depth_;
    if (depth_in_choice_ > 0) {
      --depth_in_choice_;
    } else {
      on_end(name);
    }
    return std::exchange(wants_pause_, false);
  }

  void add_text(std::string_view text) {
    if (depth_in_choice_ == 0) on_text(text);
  }

  const File& file() const { return file_; }
  /// The row that messages should name, if there is one.
  virtual std::uint64_t current_row() const { return 0; }
  [[noreturn]] void refuse_damage(std::string_view cause) const;

 protected:
  virtual void on_start(std::string_view name, XmlAttributes attributes) = 0;
  virtual void on_end(std::string_view /*name*/) {}
  /// A run of text may come in several pieces.
  virtual void on_text(std::string_view /*text*/) {}

  /// Call it from `on_end`.
  void pause() { wants_pause_ = true; }

 private:
  const File& file_;
  int depth_ = 0;
  int depth_in_choice_ = 0;  ///< A `Choice` is skipped: it is meant for programs that know its extension.
  bool wants_pause_ = false;
};

/// Parses a part that comes in pieces. A Failure of kind BadFile is thrown for XML that is malformed, has a DOCTYPE, or
/// exceeds the limit on a record's length without a pause.
class XmlStream {
 public:
  /// `next_piece` gives no bytes only at the end. `handler` must outlive the stream.
  XmlStream(XmlHandler& handler, std::function<std::string_view()> next_piece);
  XmlStream(const XmlStream&) = delete;
  XmlStream& operator=(const XmlStream&) = delete;
  ~XmlStream();

  /// Parses up to the handler's next pause. Returns false if the part ended instead.
  bool parse();

  /// Whether the part is in UTF-8, and the pause came at the very end of a piece. The caller may then keep whole
  /// elements from the stream, and read them by other means.
  bool can_skip_elements() const { return paused_ && is_utf8_ && bytes_to_pause_ == bytes_fed_; }

 private:
  bool parse_next_piece();
  bool check(int status) const;
  template <typename Event>
  static void dispatch(void* stream, Event event);

  XmlHandler& handler_;
  std::function<std::string_view()> next_piece_;
  XML_ParserStruct* expat_;
  std::exception_ptr thrown_;
  std::uint64_t bytes_fed_ = 0;
  std::uint64_t bytes_to_pause_ = 0;
  std::uint64_t bytes_at_event_ = 0;
  bool is_utf8_ = true;
  bool paused_ = false;
  bool fed_all_ = false;
};

/// A handler with a stream of its own.
class XmlParser : public XmlHandler {
 public:
  XmlParser(const File& file, std::unique_ptr<ByteSource> xml);

  bool parse() { return stream_.parse(); }

 private:
  std::unique_ptr<ByteSource> xml_;
  Bytes piece_;
  XmlStream stream_;
};

}  // namespace upsert
