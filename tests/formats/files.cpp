#include "tests/formats/files.h"

#include "apps/common/process.h"
#include "loader/reports/report.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zip.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/values/comparer.h"
#include "core/values/conversion.h"
#include "formats/registry.h"
#include "tests/support/scratch.h"

namespace upsert::test {

File file_of(const std::string& name, std::string_view bytes) {
  const File nameless = File::temporary();
  nameless.write(bytes);
  return {::fcntl(nameless.descriptor(), F_DUPFD_CLOEXEC, 0), name};
}

std::string content_of(const File& file) {
  std::string bytes(file.size(), '\0');
  file.read_at(0, bytes);
  return bytes;
}

std::string zipped(const std::map<std::string, std::string>& members) {
  const Scratch folder;
  zip_t* archive = zip_open(folder.path("a.zip").c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, bytes] : members) {
    const zip_int64_t index =
        zip_file_add(archive, name.c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
    zip_set_file_compression(archive, static_cast<zip_uint64_t>(index), ZIP_CM_DEFLATE, 1);
  }
  EXPECT_EQ(zip_close(archive), 0);
  return folder.read("a.zip");
}

std::string repeated(std::string_view piece, std::size_t times) {
  std::string text(piece);
  while (text.size() < piece.size() * times) text += text;
  text.resize(piece.size() * times);
  return text;
}

HeaderTest naming(std::string key) {
  return [key = std::move(key)](std::span<const std::string> names) { return std::ranges::count(names, key) > 0; };
}

std::string shown(const Cell& cell) {
  constexpr std::array kNames{"absent", "null",    "",     "",     "number", "number",
                              "sheet",  "boolean", "time", "json", "binary", "error"};
  const char* name = kNames.at(static_cast<std::size_t>(cell.kind));
  if (cell.kind == Cell::Kind::Bare) return std::string(cell.text);
  if (cell.kind == Cell::Kind::Quoted) return fmt::format("\"{}\"", cell.text);
  return cell.kind <= Cell::Kind::Null ? name : fmt::format("{}({})", name, printable(cell.text));
}

Lines read_all(const std::string& name, std::string_view bytes, const Layout& layout, const HeaderTest& test) {
  const File file = file_of(name, bytes);
  const auto source = open_source(file, layout, test);
  Lines lines{""};
  while (const Record* record = source->next()) {
    EXPECT_EQ(record->cells.size(), source->fields().size());
    Lines cells;
    for (const Cell& cell : record->cells) cells.push_back(shown(cell));
    lines.push_back(
        !record->defect
            ? fmt::format("{}: {}", record->line, fmt::join(cells, "|"))
            : fmt::format("{}! {}", record->line,
                          spell_options(Hint{record->defect->message, record->defect->hint}.text(), as_flag)));
  }
  EXPECT_EQ(source->next(), nullptr);
  Lines names;
  for (const Field& field : source->fields()) names.push_back(field.name);
  lines.front() = fmt::to_string(fmt::join(names, "|"));
  return lines;
}

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
    return "no failure";
  } catch (const Failure& failure) {
    const Problem& problem = failure.problems().front();
    return fmt::format("exit {}, line {}: {} ({})", exit_status(failure.kind()), problem.line,
                       spell_options(problem.message, as_flag), spell_options(problem.hint.text(), as_flag));
  }
}

std::string refusal_of(const std::string& name, std::string_view bytes, const Layout& layout) {
  return failure_of([&] { read_all(name, bytes, layout); });
}

std::string exported(const std::string& name, const std::vector<Field>& fields, const Table& rows) {
  const File file = file_of(name, "");
  const auto sink = open_sink(file, name, std::nullopt, fields);
  for (const std::vector<Value>& row : rows) sink->write(row);
  sink->finish();
  return content_of(file);
}

void expect_round_trip(const std::string& name, const std::vector<Field>& fields, const Table& rows) {
  const File file = file_of(name, exported(name, fields, rows));
  const auto source = open_source(file, {}, {});
  std::vector<Converter> converters;
  converters.reserve(fields.size());
  for (const Field& field : fields) {
    converters.emplace_back(Column{.name = field.name, .type = *field.type},
                            Spelling{.keep_spaces = name.ends_with(".xlsx")});
  }
  for (const std::vector<Value>& row : rows) {
    const Record* record = source->next();
    ASSERT_NE(record, nullptr) << name;
    ASSERT_EQ(record->defect, nullptr) << name;
    ASSERT_EQ(record->cells.size(), row.size()) << name;
    for (std::size_t place = 0; place < row.size(); ++place) {
      ASSERT_EQ(source->fields()[place].name, fields[place].name) << name;
      Value value;
      ASSERT_TRUE(converters[place].convert(record->cells[place], value))
          << name << ", " << fields[place].name << ": " << converters[place].problem().message;
      // A sheet's number has no scale.
      const bool may_lose_zeros = name.ends_with(".xlsx") && value.kind == Value::Kind::Decimal;
      ASSERT_TRUE(may_lose_zeros ? ValueComparer("UTC").same(*fields[place].type, value, row[place])
                                 : value == row[place])
          << name << ", " << fields[place].name << ": " << printable(to_text(row[place])) << " came back as "
          << printable(shown(record->cells[place]));
    }
  }
  EXPECT_EQ(source->next(), nullptr) << name;
}

}  // namespace upsert::test
