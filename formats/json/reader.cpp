#include <fmt/format.h>
#include <simdjson.h>

#include <map>
#include <new>
#include <utility>

#include "core/base/json_text.h"
#include "core/base/problem.h"
#include "core/base/text.h"
#include "formats/json/framer.h"
#include "formats/json/json.h"
#include "formats/json/wrapper.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

namespace ondemand = simdjson::ondemand;

static_assert(TextWindow::kPadding >= simdjson::SIMDJSON_PADDING);

/// A number or a word, taken as it is written: parsing a number would lose digits.
Cell unquoted_cell(std::string_view token) {
  while (!token.empty() && std::string_view(" \t\r\n").find(token.back()) != std::string_view::npos) {
    token.remove_suffix(1);
  }
  if (is_json_number(token)) return {Cell::Kind::Number, token};
  if (token == "null") return {Cell::Kind::Null};
  if (token == "true" || token == "false") return {Cell::Kind::Boolean, token};
  // JSON has no such words, but Python writes them.
  if (token == "NaN" || token == "Infinity" || token == "-Infinity") return {Cell::Kind::Number, token};
  throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
}

constexpr std::string_view kBadEscape = "has a lone surrogate or an unknown escape";

class JsonSource final : public RecordSource {
 public:
  JsonSource(const File& file, FramedDocument document)
      : file_(file), framer_(std::move(document.framer)), list_(std::move(document.list)) {}

  const Record* next() override {
    while (const std::optional<JsonFramer::Frame> frame = framer_.next()) {
      record_.line = frame->line;
      defect_.reset();
      const bool has_fields = read(*frame);
      record_.cells = cells_;
      record_.defect = defect_ ? &*defect_ : nullptr;
      if (has_fields || defect_) return &record_;
    }
    return nullptr;
  }

  void expect_fields(const std::vector<std::string>& names) {
    for (const std::string& name : names) find_field(name, fields_.size());
  }

  std::shared_ptr<RemainingLines> hand_over() override {
    std::optional<LineCutter> cutter = framer_.hand_over();
    if (!cutter) return nullptr;
    LineSyntax syntax{.is_json = true};
    for (const Field& field : fields_) syntax.names.push_back(field.name);
    return std::make_shared<RemainingLines>(RemainingLines{std::move(syntax), *std::move(cutter)});
  }

  const std::vector<Field>& fields() const override { return fields_; }
  bool fields_may_grow() const override { return true; }
  FoundLayout found_layout() const override { return {.records = list_}; }
  double progress() const override { return framer_.progress(); }

 private:
  /// A cell whose text lies in `nested_text_`. It holds offsets, because that buffer may still be reallocated.
  struct Nested {
    std::size_t field;
    std::size_t start;
    std::size_t size;
  };

  bool read(const JsonFramer::Frame& frame) {
    cells_.assign(fields_.size(), {});
    if (trim(frame.text) == "null") return false;  // Kafka follows a delete with such a tombstone.
    if (frame.text.front() != '{') {
      defect_ = {"not-an-object"_code, "the record is not a JSON object: " + abbreviated(frame.text)};
      if (frame.text.starts_with('[')) defect_->hint = offer({"format", "json"}, "if the file is one array, give {}");
      return false;
    }
    try {
      return read_object(frame.text);
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
      defect_ = {"bad-json"_code, "the record is cut off or is not valid JSON: " + abbreviated(frame.text)};
      if (!frame.ends_line) refuse(file_, frame.line, defect_->code, defect_->message);
      return false;
    }
  }

  bool read_object(std::string_view text) {
    nested_text_.clear();
    nested_.clear();
    std::size_t next_field = 0;
    ondemand::document document = parser_.iterate(text.data(), text.size(), text.size() + TextWindow::kPadding);
    for (ondemand::field member : document.get_object()) {
      has_bad_escape_ = false;
      const std::string_view name = unescaped(member.unescaped_key());
      if (has_bad_escape_) {
        defect_ = {"bad-json"_code, fmt::format("a field's name {}: {}", kBadEscape, abbreviated(text))};
        continue;
      }
      const std::size_t field = find_field(name, next_field);
      if (cells_[field].kind != Cell::Kind::Absent) {
        defect_ = {"repeated-column"_code,
                   fmt::format("the record has the field {} twice", in_quotes(fields_[field].name))};
      }
      cells_[field] = read_cell(member.value(), field);
      next_field = field + 1;
    }
    const bool has_more = document.current_location().error() == simdjson::SUCCESS;
    if (has_more) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    for (const Nested& nested : nested_) {
      cells_[nested.field].text = nested_text_.view().substr(nested.start, nested.size);
    }
    return next_field > 0;
  }

  /// Records mostly list their fields in one order, so `likely` is tried first.
  std::size_t find_field(std::string_view name, std::size_t likely) {
    if (likely < fields_.size() && fields_[likely].name == name) return likely;
    if (const auto known = places_.find(name); known != places_.end()) return known->second;
    if (fields_.size() == kMaxColumns) refuse_many_columns(file_, record_.line);
    name_bytes_ += name.size();
    if (name_bytes_ > kMaxRecordBytes) refuse_long_record(file_, record_.line);
    places_.emplace(name, fields_.size());
    fields_.push_back({.name = std::string(name)});
    cells_.emplace_back();
    return fields_.size() - 1;
  }

  /// A bad escape leaves the record's structure intact, so reading continues.
  std::string_view unescaped(simdjson::simdjson_result<std::string_view> string) {
    if (string.error() != simdjson::STRING_ERROR) return string.value();
    has_bad_escape_ = true;
    return "";
  }

  Cell read_cell(ondemand::value value, std::size_t field) {
    const std::string_view token = value.raw_json_token();
    const std::size_t start = nested_text_.size();
    if (token.starts_with('"')) {
      const std::string_view string = unescaped(value.get_string());
      if (!has_bad_escape_) return {Cell::Kind::Quoted, string};
    } else if (token.starts_with('{') || token.starts_with('[')) {
      append_compact(value, 2);
    } else {
      return unquoted_cell(token);
    }
    if (has_bad_escape_) {
      nested_text_.truncate(start);
      nested_text_.append(
          fmt::format("{} {}", token.starts_with('"') ? abbreviated(token) : "a string in it", kBadEscape));
    }
    nested_.push_back({field, start, nested_text_.size() - start});
    return {has_bad_escape_ ? Cell::Kind::Error : Cell::Kind::Json};
  }

  // NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
  void append_compact(ondemand::value value, std::size_t depth) {
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('"')) {
      append_json_string(nested_text_, unescaped(value.get_string()));
    } else if (token.starts_with('[')) {
      open_nested('[', depth);
      for (ondemand::value element : value.get_array()) {
        append_compact(element, depth + 1);
        nested_text_.push_back(',');
      }
      close_nested(']');
    } else if (token.starts_with('{')) {
      open_nested('{', depth);
      for (ondemand::field member : value.get_object()) {
        append_json_string(nested_text_, unescaped(member.unescaped_key()));
        nested_text_.push_back(':');
        append_compact(member.value(), depth + 1);
        nested_text_.push_back(',');
      }
      close_nested('}');
    } else {
      const Cell cell = unquoted_cell(token);
      nested_text_.append(cell.kind == Cell::Kind::Null ? "null" : cell.text);
    }
  }

  void open_nested(char bracket, std::size_t depth) {
    if (depth > kMaxJsonDepth) {
      refuse(file_, record_.line, "too-large"_code,
             fmt::format("the JSON nests deeper than the limit of {}", kMaxJsonDepth));
    }
    nested_text_.push_back(bracket);
  }

  void close_nested(char bracket) {
    if (nested_text_.view().ends_with(',')) nested_text_.truncate(nested_text_.size() - 1);
    nested_text_.push_back(bracket);
  }

  const File& file_;
  JsonFramer framer_;
  std::optional<std::string> list_;
  ondemand::parser parser_;
  std::vector<Field> fields_;
  std::map<std::string, std::size_t, std::less<>> places_;
  std::size_t name_bytes_ = 0;

  std::vector<Cell> cells_;
  Bytes nested_text_;
  std::vector<Nested> nested_;
  bool has_bad_escape_ = false;  ///< In the member being read.
  std::optional<Problem> defect_;
  Record record_;
};

}  // namespace

std::unique_ptr<RecordSource> read_json_lines(const ReaderInput& input) {
  return std::make_unique<JsonSource>(input.file, FramedDocument{JsonFramer(input.text(), JsonFramer::Style::Lines)});
}

std::unique_ptr<RecordSource> resume_json_lines(TextWindow text, std::uint64_t line, const LineSyntax& syntax) {
  const File& file = text.file();
  auto source =
      std::make_unique<JsonSource>(file, FramedDocument{JsonFramer(std::move(text), JsonFramer::Style::Lines, line)});
  source->expect_fields(syntax.names);
  return source;
}

std::unique_ptr<RecordSource> read_json(const ReaderInput& input) {
  return std::make_unique<JsonSource>(input.file, frame_json_document(input));
}

}  // namespace upsert
