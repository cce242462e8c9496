#include <utility>

#include "core/base/json_text.h"
#include "formats/json/json.h"

namespace upsert {
namespace {

/// One object on each line, with or without an array around them.
class JsonSink final : public TextSink {
 public:
  JsonSink(Output output, bool in_array) : TextSink(std::move(output)), in_array_(in_array) {
    for (const OutputColumn& column : columns()) {
      Bytes& label = labels_.emplace_back();
      if (labels_.size() > 1) label.push_back(',');
      append_json_string(label, column.name);
      label.push_back(':');
    }
    if (in_array_) out().push_back('[');
  }

 private:
  void append_row(std::span<const Value> row) override {
    if (in_array_) out().append(std::exchange(has_rows_, true) ? ",\n" : "\n");
    out().push_back('{');
    for (std::size_t place = 0; place < row.size(); ++place) {
      out().append(labels_[place].view());
      append_value(columns()[place], as_shown(columns()[place].type, row[place]));
    }
    out().append(in_array_ ? "}" : "}\n");
  }

  void append_ending() override {
    if (in_array_) out().append("\n]\n");
  }

  void append_value(const OutputColumn& column, const Value& value) {
    if (!value.has_content()) {
      out().append("null");
    } else if (value.kind == Value::Kind::Text) {
      require_utf8(column, value.bytes);
      append_json_string(out(), value.bytes);
    } else {
      spelling_.clear();
      append_text(spelling_, value);
      if (value.kind == Value::Kind::Boolean || is_json_number(spelling_.view())) {
        out().append(spelling_.view());
      } else {  // Dates, bytes, NaN and the infinities.
        append_json_string(out(), spelling_.view());
      }
    }
  }

  bool in_array_;
  bool has_rows_ = false;
  std::vector<Bytes> labels_;
  Bytes spelling_;
};

}  // namespace

std::unique_ptr<RecordSink> write_json_lines(Output output) {
  return std::make_unique<JsonSink>(std::move(output), /*in_array=*/false);
}

std::unique_ptr<RecordSink> write_json(Output output) {
  return std::make_unique<JsonSink>(std::move(output), /*in_array=*/true);
}

}  // namespace upsert
