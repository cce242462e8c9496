// Streaming through one XML part of a workbook.
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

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

/// Derive from this class to receive a part's events. The handlers may throw. A Failure of kind BadFile is thrown for
/// XML that is malformed, has a DOCTYPE, or exceeds the limit on a record's length without a `pause`. Inside
/// `AlternateContent`, only the fallback produces events.
class XmlParser {
 public:
  XmlParser(const File& file, std::unique_ptr<ByteSource> xml);
  XmlParser(const XmlParser&) = delete;
  XmlParser& operator=(const XmlParser&) = delete;
  virtual ~XmlParser();

  /// Parses up to the next `pause`. Returns false if the part ended instead.
  bool parse();
  double share_parsed() const { return xml_->progress(); }

 protected:
  virtual void on_start(std::string_view name, XmlAttributes attributes) = 0;
  virtual void on_end(std::string_view /*name*/) {}
  /// A run of text may come in several pieces.
  virtual void on_text(std::string_view /*text*/) {}
  /// The row that messages should name, if there is one.
  virtual std::uint64_t current_row() const { return 0; }

  /// Makes `parse` return. Call it from `on_end`.
  void pause();
  [[noreturn]] void refuse_damage(std::string_view cause) const;

 private:
  bool parse_next_piece();
  bool check(int status) const;
  template <typename Event>
  static void dispatch(void* parser, Event event);

  const File& file_;
  std::unique_ptr<ByteSource> xml_;
  XML_ParserStruct* expat_;
  std::exception_ptr thrown_;
  std::uint64_t bytes_fed_ = 0;
  std::uint64_t bytes_at_pause_ = 0;
  std::uint64_t bytes_at_event_ = 0;
  int depth_ = 0;
  int depth_in_choice_ = 0;  ///< A `Choice` is skipped: it is meant for programs that know its extension.
  bool paused_ = false;
  bool fed_all_ = false;
};

}  // namespace upsert
