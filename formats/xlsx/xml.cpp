#include "formats/xlsx/xml.h"

#include <expat.h>
#include <fmt/format.h>

#include <algorithm>
#include <new>
#include <utility>

#include "core/base/cancellation.h"
#include "core/base/text.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

constexpr std::size_t kXmlPieceBytes = std::size_t{64} * 1024;
// Expat reads an unfinished tag again with each piece, so an endless one must be stopped early.
constexpr std::uint64_t kMaxTagBytes = 8 * kMebibyte;

// Expat 2.9 deprecates these two for forms with wider results, which older releases lack. They are wide enough here.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
std::uint64_t end_of_event(XML_Parser expat) {
  static_assert(sizeof(XML_Index) == sizeof(std::uint64_t));
  return static_cast<std::uint64_t>(XML_GetCurrentByteIndex(expat) + XML_GetCurrentByteCount(expat));
}
#pragma GCC diagnostic pop

}  // namespace

void XmlHandler::refuse_damage(std::string_view cause) const {
  refuse(file_, current_row(), "damaged-file"_code, fmt::format("the workbook is damaged: {}", cause));
}

template <typename Event>
void XmlStream::dispatch(void* stream, Event event) {
  XmlStream& self = *static_cast<XmlStream*>(stream);
  if (self.thrown_) return;
  self.bytes_at_event_ = self.bytes_fed_;
  try {
    event(self);
  } catch (...) {  // An exception must not unwind through Expat.
    self.thrown_ = std::current_exception();
    XML_StopParser(self.expat_, XML_FALSE);
  }
}

XmlStream::XmlStream(XmlHandler& handler, std::function<std::string_view()> next_piece)
    : handler_(handler), next_piece_(std::move(next_piece)), expat_(XML_ParserCreate(nullptr)) {
  if (expat_ == nullptr) throw std::bad_alloc();
  XML_SetUserData(expat_, this);
  XML_SetStartElementHandler(expat_, [](void* stream, const char* name, const char** attributes) {
    dispatch(stream, [&](XmlStream& self) { self.handler_.start_element(local_name(name), attributes); });
  });
  XML_SetEndElementHandler(expat_, [](void* stream, const char* name) {
    dispatch(stream, [&](XmlStream& self) {
      if (!self.handler_.end_element(local_name(name))) return;
      self.bytes_to_pause_ = end_of_event(self.expat_);
      XML_StopParser(self.expat_, XML_TRUE);
    });
  });
  XML_SetCharacterDataHandler(expat_, [](void* stream, const char* text, int length) {
    dispatch(stream, [&](XmlStream& self) { self.handler_.add_text({text, static_cast<std::size_t>(length)}); });
  });
  XML_SetXmlDeclHandler(expat_, [](void* stream, const char*, const char* encoding, int) {
    dispatch(stream, [&](XmlStream& self) {
      self.is_utf8_ = encoding == nullptr || equal_ignoring_ascii_case(encoding, "UTF-8");
    });
  });
  // No workbook has a DOCTYPE, and its entities could expand the text without bound.
  XML_SetStartDoctypeDeclHandler(expat_, [](void* stream, const char*, const char*, const char*, int) {
    dispatch(stream, [](XmlStream& self) { self.handler_.refuse_damage("it has a DOCTYPE"); });
  });
}

XmlStream::~XmlStream() { XML_ParserFree(expat_); }

bool XmlStream::parse() {
  if (paused_) paused_ = check(XML_ResumeParser(expat_));
  while (!paused_ && !fed_all_) paused_ = parse_next_piece();
  return paused_;
}

bool XmlStream::parse_next_piece() {
  throw_if_cancelled();
  if (bytes_fed_ - bytes_to_pause_ > kMaxRecordBytes) refuse_long_record(handler_.file(), handler_.current_row());
  if (bytes_fed_ - bytes_at_event_ > kMaxTagBytes) handler_.refuse_damage("a tag never ends");
  const std::string_view piece = next_piece_();
  bytes_fed_ += piece.size();
  fed_all_ = piece.empty();
  const int size = static_cast<int>(piece.size());
  // Expat gets a copy, because it goes on reading the piece after a pause.
  char* copy = static_cast<char*>(XML_GetBuffer(expat_, size + 1));
  if (copy == nullptr) throw std::bad_alloc();
  std::ranges::copy(piece, copy);
  return check(XML_ParseBuffer(expat_, size, fed_all_ ? XML_TRUE : XML_FALSE));
}

/// Returns whether Expat is paused.
bool XmlStream::check(int status) const {
  if (thrown_) std::rethrow_exception(thrown_);
  if (status == XML_STATUS_ERROR) handler_.refuse_damage(XML_ErrorString(XML_GetErrorCode(expat_)));
  return status == XML_STATUS_SUSPENDED;
}

XmlParser::XmlParser(const File& file, std::unique_ptr<ByteSource> xml)
    : XmlHandler(file), xml_(std::move(xml)), stream_(*this, [this] {
        char* piece = piece_.room(kXmlPieceBytes);
        return std::string_view(piece, xml_->read({piece, kXmlPieceBytes}));
      }) {}

}  // namespace upsert
