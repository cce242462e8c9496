#include "apps/service/change_lines.h"

#include <simdjson.h>

#include <boost/json/parse.hpp>
#include <unordered_map>

namespace upsert {
namespace {

namespace dom = simdjson::dom;

dom::element parse_change(dom::parser& parser, std::string_view line) {
  return parser.parse(line.data(), line.size(), false);
}

std::uint64_t source_of(dom::element change) {
  std::uint64_t line = 0;
  return change["line"].get(line) == simdjson::SUCCESS ? line : 0;
}

/// Passes over the lines of one kind.
class KindCursor {
 public:
  KindCursor(const File& changes, ListedKind kind, bool reads_keys)
      : lines_(changes), start_(R"({"op":")" + std::string(name_of(kind))), reads_keys_(reads_keys) {
    advance();
  }

  /// Moves on, and returns the offset of the line that it was at.
  std::uint64_t advance() {
    const std::uint64_t passed = offset_;
    std::optional<std::string_view> text;
    for (offset_ = lines_.position(); (text = lines_.next()) && !text->starts_with(start_);)
      offset_ = lines_.position();
    is_at_end_ = !text;
    if (!text || !reads_keys_) return passed;
    const dom::element change = parse_change(parser_, *text);
    key_ = simdjson::minify(change["key"]);
    source_ = source_of(change);
    return passed;
  }

  bool is_at_end() const { return is_at_end_; }
  bool has_key_of(const KindCursor& other) const {
    return reads_keys_ && !is_at_end_ && !other.is_at_end_ && key_ == other.key_;
  }
  bool goes_before(const KindCursor& other) const {
    return !is_at_end_ && (other.is_at_end_ || source_ <= other.source_);
  }

 private:
  PaddedLines lines_;
  std::string start_;
  bool reads_keys_;
  dom::parser parser_;
  std::uint64_t offset_ = 0;
  bool is_at_end_ = false;
  std::string key_;
  std::uint64_t source_ = 0;
};

/// The result may refer to `scratch`.
Value as_listed(dom::element element, Bytes& scratch) {
  scratch.clear();
  switch (element.type()) {
    case dom::element_type::NULL_VALUE: return Value::null();
    case dom::element_type::STRING: return Value::text(element);
    case dom::element_type::OBJECT: return Value::text(dom::object(element).begin().value());
    case dom::element_type::BOOL: append_text(scratch, Value::boolean(element)); break;
    case dom::element_type::DOUBLE: append_text(scratch, Value::real(element)); break;
    default: append_text(scratch, Value::integer(element));
  }
  return Value::text(scratch.view());
}

}  // namespace

boost::json::object header_of(const File& changes) {
  PaddedLines lines(changes);
  return boost::json::parse(lines.next().value_or("{}")).as_object();
}

boost::json::object load_in(const File& changes) {
  const boost::json::value loads = header_of(changes)["loads"];
  return loads.is_null() || loads.as_array().empty() ? boost::json::object() : loads.at(0).as_object();
}

std::uint64_t SourceLines::of_line(std::uint64_t number) {
  if (number <= passed_) {
    lines_.seek(0);
    passed_ = 0;
  }
  std::optional<std::string_view> line;
  for (; passed_ < number; ++passed_) line = lines_.next();
  dom::parser parser;
  return line ? source_of(parse_change(parser, *line)) : 0;
}

// Updates and inserts are each in the order of their records, so the two lines of a version meet.
void for_each_change(const File& changes, const std::function<void(const ChangePlace&)>& visit) {
  using enum ListedKind;
  const bool has_versions = load_in(changes).contains("history");
  for (const ListedKind wanted : {Update, Insert}) {
    KindCursor updates(changes, Update, has_versions);
    KindCursor inserts(changes, Insert, has_versions);
    while (!(wanted == Update ? updates : inserts).is_at_end()) {
      const bool is_version = updates.has_key_of(inserts);
      const ListedKind kind = is_version || updates.goes_before(inserts) ? Update : Insert;
      const std::uint64_t first = (kind == Update ? updates : inserts).advance();
      const ChangePlace place{kind, first, is_version ? inserts.advance() : first};
      if (kind == wanted) visit(place);
    }
  }
  for (KindCursor deletes(changes, Delete, false); !deletes.is_at_end();) {
    const std::uint64_t offset = deletes.advance();
    visit({Delete, offset, offset});
  }
}

/// The values before or after a change.
struct ChangeLines::Side {
  Side(const File& changes, const ListedColumns& columns, std::string_view member)
      : lines(changes), name(member), values(columns.size()), texts(columns.size()) {
    for (const ListedColumn& column : columns) places.try_emplace(column.name, places.size());
  }

  dom::element parse(std::uint64_t offset) {
    lines.seek(offset);
    return parse_change(parser, lines.next().value());
  }

  void take(dom::element change) {
    std::ranges::fill(values, Value());
    if (change[name].is_null()) return;
    for (const dom::object members : {dom::object(change["key"]), dom::object(change[name])}) {
      for (const auto [column, element] : members) {
        const auto place = places.find(column);
        if (place != places.end()) values[place->second] = as_listed(element, texts[place->second]);
      }
    }
  }

  PaddedLines lines;
  std::string_view name;
  dom::parser parser;
  std::unordered_map<std::string_view, std::size_t> places;
  std::vector<Value> values;
  std::vector<Bytes> texts;
};

ChangeLines::ChangeLines(const File& changes, const ListedColumns& columns)
    : before_(std::make_unique<Side>(changes, columns, "before")),
      after_(std::make_unique<Side>(changes, columns, "after")),
      has_versions_(load_in(changes).contains("history")),
      row_{.cells = std::vector<ListedCell>(columns.size())} {}

ChangeLines::~ChangeLines() = default;

const ListedRow& ChangeLines::read(const ChangePlace& place) {
  const dom::element change = before_->parse(place.before);
  before_->take(change);
  after_->take(place.after == place.before ? change : after_->parse(place.after));
  row_.kind = place.kind;
  row_.line = source_of(change);
  row_.effect.reset();
  if (place.after != place.before) row_.effect = Effect::NewVersion;
  if (place.kind == ListedKind::Delete && !change["after"].is_null())
    row_.effect = has_versions_ ? Effect::Close : Effect::Mark;
  for (std::size_t i = 0; i < row_.cells.size(); ++i)
    row_.cells[i] = listed_cell(place.kind, before_->values[i], after_->values[i]);
  return row_;
}

}  // namespace upsert
