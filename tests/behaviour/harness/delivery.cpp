#include "tests/behaviour/harness/delivery.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include <utility>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {

std::string as_json_object(const ModelRow& record) {
  Texts fields;
  for (const auto& [column, value] : record) {
    fields.push_back(value == "~" ? fmt::format("{:?}: null", column) : fmt::format("{:?}: {:?}", column, value));
  }
  return fmt::format("{{{}}}", fmt::join(fields, ", "));
}

RandomDelivery::RandomDelivery(unsigned seed, const Scratch& folder, ModelRows records, bool has_key)
    : chance_(seed), folder_(&folder), name_(fmt::format("delivery-{}", seed)), records_(std::move(records)) {
  std::filesystem::create_directory(folder.path(name_));
  const bool is_ragged =
      std::ranges::any_of(records_, [&](const ModelRow& each) { return each.size() != records_.front().size(); });
  respell();
  draw(4, fmt::format("--expect-rows {}", records_.size()));
  if (is_ragged || (has_key && chance_.one_in(5))) {
    deliver_json(is_ragged);
  } else {
    chance_.one_in(4) ? deliver_from_database() : deliver_delimited();
  }
  if (has_files && has_key) draw(4, "--file-column origin");
}

bool RandomDelivery::draw(std::size_t one_in, const std::string& flags) {
  if (!chance_.one_in(one_in)) return false;
  arguments += " " + flags;
  return true;
}

void RandomDelivery::set_all(const std::string& column, const std::string& value) {
  for (ModelRow& record : records_) record[column] = value;
}

void RandomDelivery::respell() {
  if (draw(4, "--date-format 'seen=%d.%m.%y %H:%M' --first-year 1950")) {
    set_all("seen", "01.03.26 09:30");
  } else {
    set_all("seen",
            draw(3, "--timezone Europe/Berlin --stored-timezone UTC") ? "2026-03-01 10:30:00" : "2026-03-01 09:30:00");
  }
  set_all("share", draw(4, "--percent fraction") ? "50%" : "0.5");
  set_all("kind", "std");
  if (draw(4, "--ignore junk")) set_all("junk", "x");
  const bool has_commas = draw(4, "--decimal-comma");
  if (!has_commas) draw(4, "--decimal-point");
  const bool renames = draw(4, "--rename value=v");
  for (ModelRow& record : records_) {
    for (const char* column : {"v", "share"}) std::ranges::replace(record[column], '.', has_commas ? ',' : '.');
    if (renames) record["value"] = record.extract("v").mapped();
  }
}

void RandomDelivery::deliver_from_database() {
  Texts columns;
  for (const auto& [column, value] : records_.front()) columns.push_back(column + " text");
  std::string sql = fmt::format("pragma synchronous = off; begin; create table r({});", fmt::join(columns, ", "));
  for (const ModelRow& record : records_) {
    Texts values;
    for (const auto& [column, value] : record) values.push_back(value == "~" ? "null" : "'" + value + "'");
    sql += fmt::format("insert into r values ({});", fmt::join(values, ", "));
  }
  const std::string database = folder_->path(name_ + "/source.db");
  open_sqlite(database)->execute(sql + "commit");
  if (draw(3, "--from-table r --from-db " + database)) return;
  if (draw(2, "--from-query 'select * from r order by rowid' --from-db " + database)) return;
  // The Parquet helper is optional, and scripts/test reports its absence.
  const bool has_parquet = std::filesystem::exists(std::string(upsert_executable()) + "-parquet");
  const bool is_workbook = chance_.one_in(2) || !has_parquet;
  const std::string exported = folder_->path(name_ + (is_workbook ? "/r.xlsx" : "/r.parquet"));
  run_program({upsert_executable(), "export", "--db", database, "--table", "r", "--to", exported});
  arguments += " " + exported + (is_workbook ? " --sheet Sheet1" : "");
}

void RandomDelivery::deliver_files(const std::string& extension,
                                   const std::function<std::string(std::span<const ModelRow>)>& spell) {
  if (draw(6, "- --format " + extension)) {
    input = spell(records_);
    return;
  }
  has_files = true;
  const bool is_compressed = chance_.one_in(4);
  const std::size_t count = 1U + chance_.below(std::min<std::size_t>(records_.size(), 3));
  Texts names;
  std::string previous;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = records_.size() * i / count;
    names.push_back(fmt::format("{}/{}.{}", name_, i, extension));
    const std::string text = spell(std::span(records_).subspan(first, records_.size() * (i + 1) / count - first));
    is_resent.resize(records_.size() * (i + 1) / count, std::exchange(previous, text) == text);
    const std::string path = folder_->write(names.back(), text);
    if (is_compressed) run_program({"gzip", "--no-name", path});  // So that equal files stay equal.
    if (is_compressed) names.back() += ".gz";
  }
  if (!is_compressed && draw(5, fmt::format("{0}.zip/{0}/*.{1}", name_, extension))) {
    run_program({"python3", "-m", "zipfile", "-c", name_ + ".zip", name_}, {.folder = folder_->path()});
  } else if (!draw(10, fmt::format("rclone:{}:{}/", kStore, folder_->path(name_)))) {
    arguments += " " + chance_.pick({name_, name_ + "/* --optional", fmt::to_string(fmt::join(names, " "))});
  }
}

void RandomDelivery::deliver_delimited() {
  const char delimiter = draw(3, "--delimiter |") ? '|' : ',';
  const char quote = draw(5, "--quote ^") ? '^' : '"';
  const std::string null = draw(4, "--null NULL") ? "NULL" : "";
  tells_null_from_empty = !null.empty();
  const bool has_short_rows = null.empty() && draw(4, "--short-rows");
  const bool is_latin = draw(5, "--encoding cp1252");
  const bool lacks_last_end = draw(5, "--whole");
  if (null.empty() && draw(4, "--default kind=std")) set_all("kind", "~");
  draw(6, "--escape \\");
  draw(6, "--keep-spaces");
  Texts columns;
  for (const auto& [column, value] : records_.front()) columns.push_back(column);
  std::string top = draw(5, "--skip-rows 1") ? "A report\n" : "";
  if (!draw(5, fmt::format("--columns {}", fmt::join(columns, ","))))
    top += fmt::format("{}\n", fmt::join(columns, std::string(1, delimiter)));
  const std::string footer = draw(5, "--skip-footer 1") ? "The end\n" : "";

  const auto line_of = [&](const ModelRow& record) {
    std::string line;
    for (const auto& [column, value] : record) line += (value == "~" ? null : quote + value + quote) + delimiter;
    line.resize(has_short_rows ? line.find_last_not_of(delimiter) + 1 : line.size() - 1);
    return line + '\n';
  };
  deliver_files("csv", [&](std::span<const ModelRow> records) {
    std::string text = top;
    for (const ModelRow& record : records) text += line_of(record);
    text += footer;
    if (lacks_last_end) text.pop_back();
    return is_latin ? boost::replace_all_copy(text, "ÿ", "\xFF") : text;
  });
}

void RandomDelivery::deliver_json(bool is_ragged) {
  const bool omits_nulls = !is_ragged && draw(2, "--absent null");
  const bool is_wrapped = draw(3, "--records data");
  const bool is_in_lists = !is_wrapped && draw(3, "--records order.items");
  const bool is_nested =
      draw(4, "--flatten --rename about_sent=sent") || draw(3, "--rename about.sent=sent --ignore about");
  deliver_files(is_wrapped ? "json" : "jsonl", [&](std::span<const ModelRow> records) {
    Texts objects;
    for (ModelRow record : records) {
      if (omits_nulls && !objects.empty() && record.contains("w") && record["w"] == "~") record.erase("w");
      std::string object = as_json_object(record);
      if (is_nested) {
        const std::string field = fmt::format(R"("sent": "{}")", record["sent"]);
        boost::replace_first(object, field, fmt::format(R"("about": {{{}}})", field));
      }
      objects.push_back(is_in_lists ? fmt::format(R"({{"order": {{"items": [{}]}}}})", object) : object);
    }
    return is_wrapped ? fmt::format(R"({{"links": [{{"a": 0}}], "data": [{}]}})", fmt::join(objects, ",\n"))
                      : fmt::format("{}\n", fmt::join(objects, "\n"));
  });
}

}  // namespace upsert::test
