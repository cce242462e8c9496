#include "loader/records/changes_reader.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <unordered_map>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/conversion.h"
#include "formats/stream/byte_source.h"
#include "loader/records/padded_lines.h"

namespace upsert {
namespace {

namespace dom = simdjson::dom;

/// Converts one column's recorded values back to their stored form.
class ValueReader {
 public:
  explicit ValueReader(const Column& column) : type_(column.type), converter_(column, {}) {}

  /// Returns nullopt if the value does not suit the column. The result is valid while `element` lives, until the next
  /// call.
  std::optional<Value> read(dom::element element) {
    const std::optional<Value> recorded = as_recorded(element);
    // Unless the column stores each kind as it is, its type tells what a string stands for.
    if (!recorded || type_.stores.any_kind || recorded->is_null() || is_stored_form(*recorded)) return recorded;
    text_.clear();
    append_text(text_, *recorded);
    Value value;
    return converter_.convert({recorded->has_bytes() ? Cell::Kind::Quoted : Cell::Kind::Number, text_.view()}, value)
               ? std::optional(value)
               : std::nullopt;
  }

 private:
  bool is_stored_form(const Value& value) const {
    if (value.kind == Value::Kind::Real) return type_.type == Type::Real && type_.bits == 64;
    return value.kind == Value::Kind::Text ? type_.type == Type::Other
                                           : value.kind == Value::Kind::Blob && type_.type == Type::Blob;
  }

  std::optional<Value> as_recorded(dom::element element) {
    switch (element.type()) {
      case dom::element_type::NULL_VALUE: return Value::null();
      case dom::element_type::INT64: return Value::integer(element);
      case dom::element_type::DOUBLE: return Value::real(element);
      case dom::element_type::BOOL:
        return type_.stores.booleans ? Value::boolean(element) : Value::integer(bool(element) ? 1 : 0);
      case dom::element_type::STRING: return Value::text(element);
      case dom::element_type::OBJECT: return as_tagged(element);
      default: return std::nullopt;
    }
  }

  std::optional<Value> as_tagged(dom::object object) {
    if (object.size() != 1) return std::nullopt;
    const std::string_view tag = object.begin().key();
    const std::string_view text = object.begin().value();
    if (const auto real = tag == "real" ? parse_double(text) : std::nullopt) return Value::real(*real);
    bytes_.clear();
    if ((tag != "bytes" && tag != "text") || !text.starts_with("\\x") || !append_unhexed(bytes_, text.substr(2))) {
      return std::nullopt;
    }
    return tag == "bytes" ? Value::blob(bytes_.view()) : Value::text(bytes_.view());
  }

  ColumnType type_;
  Converter converter_;
  Bytes text_;
  Bytes bytes_;
};

}  // namespace

class ChangesReader::Parser {
 public:
  explicit Parser(const File& file) : file_(&file), lines_(file) {
    if (!starts_with_bytes(file, kChangesSignature)) {
      refuse("this is not a changes file", "give one that a load wrote");
    }
    try {
      header_ = parse_header(lines_.next().value_or(""));
    } catch (const Failure& failure) {
      refuse(failure.what(), failure.problem().hint);
    }
  }

 private:
  friend class ChangesReader;

  [[noreturn]] void refuse(std::string message, Hint hint = {}) const {
    throw Failure(ErrorKind::BadFile,
                  Problem{"bad-changes-file"_code, std::move(message), std::move(hint), file_->name(), line_});
  }

  void use_plan(const Plan& plan) {
    plan_ = &plan;
    columns_.clear();
    before_readers_.clear();
    after_readers_.clear();
    for (const PlanColumn& column : plan.columns) {
      columns_.emplace(column.name(), before_readers_.size());
      before_readers_.emplace_back(column.column);
      after_readers_.emplace_back(column.column);
    }
  }

  void read_change() {
    const std::optional<std::string_view> text = lines_.next();
    if (!text) refuse("the file is cut: it ends before its last change");
    ++line_;
    try {
      read_members(json_.parse(text->data(), text->size(), false));
    } catch (const simdjson::simdjson_error&) {
      refuse("the line is cut or damaged");
    }
  }

  void read_members(dom::object line) {
    const auto* operation =
        std::ranges::find(kOperations, std::string_view(line["op"]), [](Operation each) { return name_of(each); });
    const dom::element before = line["before"];
    const dom::element after = line["after"];
    const bool is_sound = operation != kOperations.end() && before.is_null() == (*operation == Operation::Insert) &&
                          (!after.is_null() || *operation == Operation::Delete);
    if (!is_sound) refuse("the line is no insert, update or delete");
    change_.operation = *operation;
    if (line["copies"].get(change_.copies) != simdjson::SUCCESS) change_.copies = 0;
    if (line["line"].get(change_.line) != simdjson::SUCCESS) change_.line = 0;
    read_side(line["key"], before, before_readers_, change_.before);
    read_side(line["key"], after, after_readers_, change_.after);
  }

  void read_side(dom::object key, dom::element side, std::vector<ValueReader>& readers, std::vector<Value>& values) {
    values.assign(side.is_null() ? 0 : readers.size(), {});
    if (side.is_null()) return;
    std::size_t likely = 0;  // Members mostly come in the columns' order.
    for (const dom::object members : {key, dom::object(side)}) {
      for (const auto [name, element] : members) {
        const std::size_t column =
            likely < readers.size() && plan_->columns[likely].name() == name ? likely : find_column(name);
        const std::optional<Value> value = readers[column].read(element);
        if (!value) {
          refuse(fmt::format("{} does not suit column {}", abbreviated(simdjson::minify(element)), in_quotes(name)));
        }
        values[column] = *value;
        likely = column + 1;
      }
    }
  }

  std::size_t find_column(std::string_view name) const {
    const auto found = columns_.find(name);
    if (found == columns_.end()) refuse(fmt::format("the first line does not list column {}", in_quotes(name)));
    return found->second;
  }

  const File* file_;
  PaddedLines lines_;
  std::uint64_t line_ = 1;
  ChangesHeader header_;
  dom::parser json_;

  const Plan* plan_ = nullptr;
  std::unordered_map<std::string_view, std::size_t> columns_;
  std::vector<ValueReader> before_readers_;
  std::vector<ValueReader> after_readers_;
  RecordedChange change_;
};

ChangesReader::ChangesReader(const File& file) : parser_(std::make_unique<Parser>(file)) {}
ChangesReader::~ChangesReader() = default;

const ChangesHeader& ChangesReader::header() const { return parser_->header_; }
void ChangesReader::use_plan(const Plan& plan) { parser_->use_plan(plan); }
std::uint64_t ChangesReader::line() const { return parser_->line_; }
void ChangesReader::refuse(std::string message) const { parser_->refuse(std::move(message)); }

RecordedChange& ChangesReader::next() {
  parser_->read_change();
  return parser_->change_;
}

void ChangesReader::expect_end() {
  ++parser_->line_;
  if (parser_->lines_.next()) refuse("the file goes on past the changes that its first line counts");
}

}  // namespace upsert
