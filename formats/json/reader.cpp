#include <simdjson.h>

#include <new>
#include <utility>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/json/framer.h"
#include "formats/json/json.h"
#include "formats/json/record_parser.h"
#include "formats/json/wrapper.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

static_assert(TextWindow::kPadding >= simdjson::SIMDJSON_PADDING);

class JsonSource final : public RecordSource {
 public:
  JsonSource(const File& file, Layout layout, FramedDocument document)
      : file_(file), layout_(std::move(layout)), document_(std::move(document)), parser_(layout_.nesting, file) {}

  /// The text is a slice from the middle of a file, which has these fields so far.
  void resume(const std::vector<std::string>& names) {
    is_slice_ = true;
    for (const std::string& name : names) parser_.tree().field_named(name);
  }

  const Record* next() override {
    for (;;) {
      defect_.reset();
      const std::optional<Unwrapper::Found> found = find_record();
      if (!found) break;
      parser_.begin(found->frame.line);
      if (!defect_ && !read(found->frame)) continue;
      record_ = {.line = found->frame.line,
                 .cells = parser_.cells(),
                 .defect = defect_ ? &*defect_ : nullptr,
                 .is_empty_list = found->is_empty_list};
      return &record_;
    }
    if (document_.unwrapper && !is_slice_) document_.unwrapper->finish();
    return nullptr;
  }

  bool is_within_line() const override { return document_.unwrapper && document_.unwrapper->has_more(); }

  std::shared_ptr<RemainingLines> hand_over() override {
    std::optional<LineCutter> cutter = is_within_line() ? std::nullopt : document_.framer.hand_over();
    if (!cutter) return nullptr;
    LineSyntax syntax{.json = layout_};
    for (const Field& field : fields()) syntax.names.push_back(field.name);
    return std::make_shared<RemainingLines>(
        RemainingLines{std::move(syntax), std::make_unique<LineCutter>(*std::move(cutter))});
  }

  const std::vector<Field>& fields() const override { return parser_.fields(); }
  bool fields_may_grow() const override { return true; }
  FoundLayout found_layout() const override { return {.records = document_.list}; }
  double progress() const override { return document_.framer.progress(); }

 private:
  /// A frame whose records cannot be found is returned itself, with a `defect_`.
  std::optional<Unwrapper::Found> find_record() {
    Unwrapper* const unwrapper = document_.unwrapper.get();
    for (;;) {
      if (const auto found = unwrapper != nullptr ? unwrapper->next() : std::nullopt) return found;
      const std::optional<JsonFramer::Frame> frame = document_.framer.next();
      if (!frame) return std::nullopt;
      try {
        if (unwrapper != nullptr) defect_ = unwrapper->open(*frame);
      } catch (const simdjson::simdjson_error& error) {
        note_malformed(*frame, error);
      }
      if (unwrapper == nullptr || defect_) return Unwrapper::Found{*frame};
    }
  }

  /// Returns whether the frame is a record, good or bad.
  bool read(const JsonFramer::Frame& frame) {
    if (frame.text.front() != '{') {
      if (trim(frame.text) == "null") return false;  // Kafka follows a delete with such a tombstone.
      defect_ = {"not-an-object"_code, "the record is not a JSON object: " + abbreviated(frame.text)};
      if (frame.text.starts_with('[') && !layout_.records)
        defect_->hint = offer({"format", "json"}, "if the file is one array, give {}");
      return true;
    }
    try {
      if (!parser_.parse(frame.text)) return false;
      defect_ = parser_.defect();
    } catch (const simdjson::simdjson_error& error) {
      note_malformed(frame, error);
    }
    return true;
  }

  void note_malformed(const JsonFramer::Frame& frame, const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    defect_ = {"bad-json"_code, "the record is cut off or is not valid JSON: " + abbreviated(frame.text)};
    if (!frame.ends_line) refuse(file_, frame.line, defect_->code, defect_->message);
  }

  const File& file_;
  Layout layout_;
  FramedDocument document_;
  JsonRecordParser parser_;
  bool is_slice_ = false;
  std::optional<Problem> defect_;
  Record record_;
};

std::unique_ptr<JsonSource> open_lines(TextWindow text, const Layout& layout, std::optional<std::uint64_t> line) {
  const File& file = text.file();
  FramedDocument document{JsonFramer(std::move(text), JsonFramer::Style::Lines, line), layout.records};
  if (layout.records) document.unwrapper = std::make_unique<Unwrapper>(*layout.records, layout.nesting, file);
  return std::make_unique<JsonSource>(file, layout, std::move(document));
}

}  // namespace

std::unique_ptr<RecordSource> read_json_lines(const ReaderInput& input) {
  return open_lines(input.text(), input.layout, std::nullopt);
}

std::unique_ptr<RecordSource> resume_json_lines(TextWindow text, std::uint64_t line, const LineSyntax& syntax) {
  std::unique_ptr<JsonSource> source = open_lines(std::move(text), syntax.json.value(), line);
  source->resume(syntax.names);
  return source;
}

std::unique_ptr<RecordSource> read_json(const ReaderInput& input) {
  return std::make_unique<JsonSource>(input.file, input.layout, frame_json_document(input));
}

}  // namespace upsert
