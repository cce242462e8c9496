// Arrow's lists, maps and structs as compact JSON.
#pragma once

#include <string>
#include <string_view>

#include "core/base/json_text.h"
#include "core/values/value.h"
#include "formats/arrow/speller.h"

namespace upsert {

/// Builds a JSON array or object in `scratch`. The first Error among its members becomes the result.
class JsonBuilder {
 public:
  JsonBuilder(Bytes& scratch, std::string_view brackets) : out_(scratch), closing_(brackets.back()) {
    out_.push_back(brackets.front());
  }

  void add_name(const Cell& name) {
    separate();
    append_string(name);
    out_.push_back(':');
  }

  void add_name(const Speller& speller, std::int64_t row) { add_name(spell(speller, row)); }

  void add_value(const Speller& speller, std::int64_t row) {
    if (closing_ == ']') separate();
    const Cell cell = spell(speller, row);
    if (cell.kind == Cell::Kind::Null) {
      out_.append("null");
    } else if (cell.kind == Cell::Kind::Json || cell.kind == Cell::Kind::Boolean ||
               (cell.is_number() && is_json_number(cell.text))) {
      out_.append(cell.text);
    } else {
      append_string(cell);
    }
  }

  Cell finish() {
    out_.push_back(closing_);
    if (error_.empty()) return {Cell::Kind::Json, out_.view()};
    out_.clear();
    out_.append(error_);
    return {Cell::Kind::Error, out_.view()};
  }

 private:
  Cell spell(const Speller& speller, std::int64_t row) {
    member_.clear();
    return speller(row, member_);
  }

  void separate() {
    if (out_.size() > 1) out_.push_back(',');
  }

  void append_string(const Cell& cell) {
    if (cell.kind == Cell::Kind::Error && error_.empty()) error_ = cell.text;
    if (cell.kind == Cell::Kind::Binary) {
      append_json_string(out_, to_text(Value::blob(cell.text)));
    } else {
      append_json_string(out_, cell.text);
    }
  }

  Bytes& out_;
  char closing_;
  Bytes member_;
  std::string error_;
};

}  // namespace upsert
