#include "dialects/postgres/table_access.h"

#include <fmt/format.h>

#include <algorithm>

#include "dialects/postgres/arrays.h"
#include "dialects/postgres/batches.h"
#include "dialects/postgres/jsonb.h"

namespace upsert::postgres {
namespace {

using Texts = std::span<const std::string_view>;
using Take = std::function<void(std::string_view)>;

/// The `count` elements of the one array in `result`. NULL is empty.
std::vector<std::string_view> elements_of(const Result& result, std::size_t count) {
  if (count == 0) return {};
  const std::string_view array = result.field(0, 0).value_or("");
  constexpr std::size_t kHeaderSize = 20;
  std::vector<std::string_view> elements(count);
  const char* next = array.data() + std::min(kHeaderSize, array.size());
  for (std::string_view& element : elements) element = take_field(next).value_or("");
  return elements;
}

/// The SQL for the text that `column` would store for the input `v`. If the type has a length limit, a cast would
/// truncate a long value, whereas json_to_record refuses it. json_to_record also turns a JSON list into an array.
std::string stored_form(const Column& column) {
  if (column.type.is_json) return fmt::format("v::{}::text", column.base_type);
  // Plain digits go through numeric, so that lc_monetary cannot change what the decimal point means.
  if (column.type.is_amount) return "CASE WHEN v ~ '^-?[0-9.]+$' THEN v::numeric::money ELSE v::money END::text";
  const auto as_record = [&](std::string_view json) {
    return fmt::format("(SELECT r.v::text FROM json_to_record(json_build_object('v', {})) AS r(v {}))", json,
                       column.declared);
  };
  std::string other =
      column.declared == column.base_type ? fmt::format("v::{}::text", column.base_type) : as_record("v");
  if (!column.base_type.ends_with("[]")) return other;
  return fmt::format("CASE WHEN starts_with(v, '[') AND v !~ '^.[-0-9]+:' THEN {} ELSE {} END", as_record("v::json"),
                     other);
}

/// Evaluates `expression` for each of `texts` as `v`. One array costs the server far less than a row for each.
Result evaluate(Connection& connection, const std::string& expression, Texts texts) {
  ArrayParameter array(wire_for({}));
  for (const std::string_view text : texts) array.add(Value::text(text));
  const std::string sql = fmt::format("SELECT ARRAY(SELECT {} FROM unnest({}) WITH ORDINALITY AS u(v, n) ORDER BY n)",
                                      expression, array.placeholder(1));
  const std::string_view parameter = array.finish();
  return connection.query_binary(sql, {&parameter, 1});
}

/// Asks the server only for the texts that `respell` does not know. JSON and arrays usually differ in every row, so the
/// server would take longer to convert them all than to do the rest of the load.
void convert_plain_ones_here(Connection& connection, const Column& column, Texts texts, const auto& respell,
                             const Take& take) {
  Bytes cells;  // NULL marks a text that is left to the server.
  std::vector<std::string_view> left;
  for (const std::string_view text : texts) {
    const std::optional<std::string_view> plain = respell(text);
    if (!plain) left.push_back(text);
    append_cell(cells, plain ? Value::text(*plain) : Value::null());
  }
  const Result result = left.empty() ? Result(nullptr) : evaluate(connection, stored_form(column), left);
  const std::vector<std::string_view> answers = elements_of(result, left.size());
  auto answer = answers.begin();
  const char* next = cells.data();
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const Value known = take_cell(next);
    take(known.is_null() ? *answer++ : known.bytes);
  }
}

}  // namespace

std::string folded(std::string_view text) { return fmt::format("lower({}::text COLLATE \"default\")", text); }

void convert_texts(Connection& connection, const Column& column, TableReader::Form form, Texts texts,
                   const Take& take) {
  if (column.type.is_json) {
    JsonbSpeller speller;
    const auto respell = [&, keeps_text = column.base_type != "jsonb"](std::string_view text) {
      const std::optional<std::string_view> plain = speller.respell(text);
      return plain && keeps_text ? text : plain;
    };
    convert_plain_ones_here(connection, column, texts, respell, take);
    return;
  }
  if (std::optional<ArraySpeller> speller = ArraySpeller::of(column)) {
    convert_plain_ones_here(
        connection, column, texts, [&](std::string_view text) { return speller->respell(text); }, take);
    return;
  }
  const bool is_stored = form == TableReader::Form::Stored;
  const Result result = evaluate(connection, is_stored ? stored_form(column) : folded("v"), texts);
  const std::vector<std::string_view> forms = elements_of(result, texts.size());
  const bool cuts_silently = column.base_type == "name" || column.base_type == "\"char\"";
  if (is_stored && cuts_silently && !std::ranges::equal(texts, forms)) {
    throw Refusal(Refusal::Cause::Value, "value too long for type " + column.base_type);
  }
  std::ranges::for_each(forms, take);
}

}  // namespace upsert::postgres
