#include "loader/merge/file_feed.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>

#include "core/base/text.h"
#include "core/rows/cells.h"
#include "dialects/common/sql.h"
#include "loader/planning/survey.h"

#include "workers/steps/split.h"

namespace upsert {
namespace {

/// It is no option to follow as it stands, since the other files may end in records.
constexpr const char* kFooterOfEveryFile =
    "if this is a footer, remove it or load this file or sheet alone, because rows that are skipped as a footer are "
    "taken from every file";

bool ends_like_total(const ReadFile& file) {
  const auto last = std::ranges::find_if(file.notes.rbegin(), file.notes.rend(), &FileNotes::records);
  return last != file.notes.rend() && last->ends_like_total;
}

/// A Reading has the plan's tests after its columns.
std::vector<FieldRoute> routes_to_reading(const FieldRoutes& fields, const Plan& plan) {
  std::vector<FieldRoute> routes = fields.routes;
  for (std::size_t i = 0; i < fields.tested.size(); ++i) {
    if (fields.tested[i].field) routes.push_back({*fields.tested[i].field, plan.columns.size() + i});
  }
  return routes;
}

void take_from_database(const Part& part, std::span<const FieldRoute> routes, const Plan& plan, Reading& reading) {
  for (const auto& [field, place] : routes) {
    const Column& source = part.source_columns.at(field);
    const Column& target = reading.columns[place].column;
    reading.take_from_database(place, {.is_declared_alike = source.type.stores == target.type.stores &&
                                                            equal_ignoring_ascii_case(source.declared, target.declared),
                                       .element = source.type.element,
                                       .widening = change_type_sql(plan.table, target)});
  }
}

/// Keeps only what a FieldMap takes from `fields`.
std::string encode_names(const std::vector<Field>& fields) {
  Bytes cells;
  for (const Field& field : fields)
    append_cell(cells, field.is_object ? Value::blob(field.name) : Value::text(field.name));
  return std::string(cells.view());
}

std::vector<Field> decode_names(const std::string& cells) {
  std::vector<Value> names;
  decode_cells(cells, names);
  std::vector<Field> fields(names.size());
  std::ranges::transform(names, fields.begin(), [](const Value& name) {
    return Field{.name = std::string(name.bytes), .is_object = name.kind == Value::Kind::Blob};
  });
  return fields;
}

/// A spreadsheet's name for the column at `index`: A, B, ..., Z, AA.
std::string column_letters(std::size_t index) {
  std::string letters;
  for (std::size_t rest = index + 1; rest > 0; rest = (rest - 1) / 26) {
    letters.insert(letters.begin(), static_cast<char>('A' + (rest - 1) % 26));
  }
  return letters;
}

/// Whether the cell is not of its column's type at all, as a heading or the label of a total would not be.
bool is_word_out_of_place(const Problem& problem) {
  return problem.code == "not-a-number"_code || problem.code == "not-a-date"_code ||
         problem.code == "not-a-time"_code || problem.code == "not-a-boolean"_code;
}

}  // namespace

FileFeed::FileFeed(const LoadOptions& options, std::span<const Part> parts, PlannedLoad& planned,
                   std::uint64_t batch_size, Notices& notices)
    : options_(&options),
      file_key_(planned.file_key),
      table_columns_(planned.table_columns),
      oracle_(planned.oracle),
      first_file_(std::exchange(planned.first_file, std::nullopt)),
      batch_size_(batch_size),
      notices_(&notices) {
  for (const Part& part : parts) parts_.push_back(&part);
}

FileCursor FileFeed::open(const Part& part) const { return {part, *options_, file_key_, table_columns_}; }

void FileFeed::pass_over(const Delivery& delivery) {
  if (!delivery.files.front().is_loaded) first_file_.reset();
  for (std::size_t i = 0; const Part* part : std::exchange(parts_, {})) {
    const bool is_loaded = delivery.files[i++].is_loaded;
    (is_loaded ? parts_ : passed_over_).push_back(part);
    if (!is_loaded)
      notices_->push_back(
          {"already-loaded"_code, "passed over, because the log table already holds it", {}, part->name()});
  }
}

std::uint64_t FileFeed::count_passed_over() const {
  std::uint64_t records = 0;
  for (const Part* part : passed_over_) {
    for (FileCursor cursor = open(*part); cursor.record() != nullptr; cursor.advance()) ++records;
  }
  return records;
}

Reading FileFeed::given_reading(const Plan& plan) const {
  Reading reading;
  for (const PlanColumn& column : plan.columns) {
    const bool is_key = reading.columns.size() < plan.key_size && !plan.keyless;
    Spelling spelling = spelling_for(*options_, column.name());
    spelling.refuses_rounded_ids =
        !plan.exact_keys && (column.type().type == Type::Integer || (is_key && may_look_alike(column.type())));
    spelling.refuses_rounded_floats = !plan.exact_keys;
    spelling.is_key = is_key;
    reading.columns.push_back({column.read_as(), std::move(spelling)});
  }
  for (const CellTest& test : plan.tests)
    reading.columns.push_back({test.column, spelling_for(*options_, test.column.name)});
  return reading;
}

Split FileFeed::split(const Plan& plan, Pool& pool, const OnProgress& on_progress) {
  plan_ = &plan;
  FileSplit::Settings settings{options_->layout, !file_key_.empty(), oracle_, batch_size_, 0, on_progress};
  for (const Part* part : parts_) settings.all_bytes += part->size();

  for (;;) {  // Most files are read only once. Each kind of restart can happen only once.
    FileSplit attempt(pool, plan, settings);
    const Restart restart = try_split(attempt, plan);
    if (restart == Restart::None) {
      Split split = attempt.finish();
      for (const ReadFile& file : files_) finish_file(file, split.traits);
      note_rounding(plan, split);
      return split;
    }
    assert(restart == Restart::Alone ? settings.batch_size > 0 : !sniffs_);
    if (restart == Restart::Alone) settings.batch_size = 0;
    sniffs_ |= restart == Restart::Sniffing;
  }
}

Restart FileFeed::try_split(FileSplit& split, const Plan& plan) {
  using enum Restart;
  Reading reading = given_reading(plan);
  files_.clear();
  last_mapped_.reset();
  unread_sheets_.clear();
  try {
    for (std::size_t i = 0; i < parts_.size() && split.restart() == None; ++i) read(*parts_[i], plan, reading, split);
  } catch (const Failure& failure) {
    // An earlier slice may have a fault of its own, and only reading in order shows which comes first.
    split.drain();
    if (failure.kind() != ErrorKind::BadFile || !split.has_shared_work()) throw;
    return Alone;
  }
  split.drain();
  if (split.restart() != None) return split.restart();
  return std::ranges::any_of(files_, ends_like_total) ? Sniffing : None;
}

void FileFeed::read(const Part& part, const Plan& plan, Reading& reading, FileSplit& split) {
  FileCursor cursor = first_file_ ? *std::exchange(first_file_, std::nullopt) : open(part);
  const RecordSource& source = cursor.source();
  ReadFile& file = files_.emplace_back(ReadFile{.part = &part,
                                                .records_before = split.next_record() - 1,
                                                .sheet = source.sheet(),
                                                .is_json = source.fields_may_grow()});
  FieldMap fields = map_fields(file, source.fields());
  if (!file.is_json) review(file, fields);
  reading.begin_file(source, options_->layout);
  if (!part.source_columns.empty()) take_from_database(part, routes_to_reading(fields.routes(), plan), plan, reading);
  if (sniffs_) sniff(file, fields, plan, reading);
  if (!options_->layout.sheet) note_other_sheets(file, source);
  const auto has_figure = [](const Cell& cell) {
    return !trim(cell.text).empty() && is_digit(trim(cell.text).front());
  };
  file.may_have_second_header = !source.fields_may_grow() && cursor.record() != nullptr &&
                                std::ranges::none_of(cursor.record()->cells, has_figure);
  file.is_delimited = source.is_delimited();
  file.is_whole = options_->layout.is_whole || part.is_whole;
  split.read(cursor, file, fields, reading);
  file.fields = &*field_lists_.insert(encode_names(source.fields())).first;
}

FieldMap FileFeed::map_fields(const ReadFile& file, const std::vector<Field>& fields) const {
  FieldMap mapped(*plan_, *options_, file.part->name(), file.is_json);
  mapped.add_constants(columns_of_part(*file.part, *options_));
  mapped.extend(fields);
  return mapped;
}

const FieldMap& FileFeed::fields_of(const ReadFile& file) const {
  if (!last_mapped_ || last_mapped_->first != &file)
    last_mapped_.emplace(&file, map_fields(file, decode_names(*file.fields)));
  return last_mapped_->second;
}

void FileFeed::sniff(const ReadFile& file, FieldMap fields, const Plan& plan, Reading& reading) {
  Sniffer sniffer;
  for (const auto& [column, spelling] : reading.columns) sniffer.columns.emplace_back(column.type, spelling);
  std::vector<FieldRoute> routes = routes_to_reading(fields.routes(), plan);
  for (FileCursor cursor = open(*file.part); cursor.record() != nullptr; cursor.advance()) {
    if (fields.size() < cursor.source().fields().size()) {
      fields.extend(cursor.source().fields());
      routes = routes_to_reading(fields.routes(), plan);
    }
    sniffer.add(*cursor.record(), routes);
  }
  sniffer.settle(reading, oracle_);

  for (std::size_t i = 0; i < reading.columns.size(); ++i) {
    const auto& [column, spelling] = reading.columns[i];
    if (spelling.decimal_mark.was_found()) {
      const std::string mark = spelling.decimal_mark.value == DecimalMark::Comma ? "comma" : "point";
      notice(file,
             {"decimal-mark-found"_code, fmt::format("some numbers show a decimal {}, so all are read with one", mark),
              offer({"decimal-" + mark}, "{} would pin that")});
    }
    if (!spelling.date_formats.was_found()) continue;
    const std::string& name = i < plan.columns.size() ? plan.columns[i].name() : column.name;
    notice(file, {"date-order-found"_code,
                  fmt::format("some dates of column {} show its order of day and month", in_quotes(name)),
                  offer({"date-format", name + '=' + spelling.date_formats.value.front()}, "{} would pin that")});
  }
}

void FileFeed::note_other_sheets(const ReadFile& file, const RecordSource& source) {
  std::vector<std::string> names;
  for (const RecordSource::OtherSheet& sheet : source.other_sheets()) {
    names.push_back(sheet.name);
    if (!sheet.has_same_header) continue;
    unread_sheets_.push_back(
        {"unread-sheet"_code,
         fmt::format("sheet {} has the header of {}, so the rows may go on there, and a sync would delete those",
                     in_quotes(sheet.name), in_quotes(file.sheet)),
         offer({"sheet", file.sheet}, "if the first sheet has all the rows, give {}"), file.part->name()});
  }
  if (names.empty()) return;
  notice(file, {"other-sheets"_code,
                fmt::format("only sheet {} was read, and not {}", in_quotes(file.sheet), list_of_names(names)),
                offer(any_value("sheet"), "{} chooses one")});
}

void FileFeed::finish_file(const ReadFile& file, FileTraits& traits) {
  std::set<std::size_t> unnamed;
  for (const FileNotes& notes : file.notes) {
    records_ += notes.records;
    unnamed.insert(notes.unnamed_with_values.begin(), notes.unnamed_with_values.end());
    traits.cut_cells.insert(traits.cut_cells.end(), notes.cut_cells.begin(), notes.cut_cells.end());
    traits.may_hide_blank_rows |= notes.may_have_blank_rows;
    if (notes.may_be_cut && !file.is_whole) possibly_cut_file_ = file.part;
  }
  traits.may_round_reals |= file.is_delimited;
  traits.may_drop_carriage_returns |= !file.sheet.empty();
  for (const std::size_t field : unnamed) {
    notice(file,
           {"unnamed-column"_code, fmt::format("skipped, because it has values but no name: column {}", field + 1)});
  }
  // Only now is it known which fields JSON records have, and whether a feed has anything but markers.
  if (file.is_json || !options_->delete_when.empty()) review(file, fields_of(file));
}

void FileFeed::note_rounding(const Plan& plan, const Split& split) {
  for (std::size_t i = 0; i < split.rounded.size(); ++i) {
    if (split.rounded[i] == 0) continue;
    const Column& column = plan.columns[i].read_as();
    notices_->push_back({"values-rounded"_code, fmt::format("column {} is {}, which rounds {}", in_quotes(column.name),
                                                            column.declared, counted(split.rounded[i], "cell"))});
  }
}

void FileFeed::review(const ReadFile& file, const FieldMap& fields) {
  const auto are_empty_lists = [](const FileNotes& each) { return each.empty_lists == each.records; };
  if (std::ranges::any_of(file.notes, &FileNotes::empty_lists) && std::ranges::all_of(file.notes, are_empty_lists))
    return;  // They have none of the records' own fields.
  const auto are_markers = [](const FileNotes& each) { return each.markers + each.empty_lists == each.records; };
  const bool has_only_markers = options_->rules().has_only_markers() ||
                                (!options_->delete_when.empty() && std::ranges::all_of(file.notes, are_markers));
  for (Notice& each : fields.review(file_key_, has_only_markers)) notice(file, std::move(each));
}

// The files of a glob usually share a header, so each notice is given only once.
void FileFeed::notice(const ReadFile& file, Notice notice) {
  notice.file = file.part->name();
  if (noticed_.insert(notice.message).second) notices_->push_back(std::move(notice));
}

const ReadFile& FileFeed::file_of(std::uint64_t record) const {
  return *std::prev(std::ranges::lower_bound(files_, record, {}, &ReadFile::records_before));
}

bool FileFeed::ends_file(std::uint64_t record) const {
  const std::list<FileNotes>& slices = file_of(record).notes;
  return std::ranges::none_of(
      slices, [&](const FileNotes& each) { return each.records > 0 && each.first_record + each.records - 1 > record; });
}

Hint FileFeed::offer_footer(std::uint64_t first, std::uint64_t last) const {
  if (first <= file_of(last).records_before + 1 || !ends_file(last)) return {};
  if (files_.size() > 1) return kFooterOfEveryFile;
  const std::uint64_t rows = last - first + 1;
  return offer({"skip-footer", std::to_string(options_->layout.skip_footer.value_or(0) + rows)},
               "if the file's last {1} a footer, give {0}", rows == 1 ? "row is" : fmt::format("{} rows are", rows));
}

Problem FileFeed::locate(std::optional<std::uint64_t> record, Problem problem) const {
  if (!record) return problem;
  const ReadFile& file = file_of(*record);
  problem.file = file.part->name();
  if (const ReadFile& cited = problem.cited_record > 0 ? file_of(problem.cited_record) : file; &cited != &file) {
    problem.message +=
        " of " + (cited.part->name() == problem.file ? "sheet " + in_quotes(cited.sheet) : cited.part->name());
  }
  // A word in the key may be the label of a total, and as NULL it would be another key. A row with a sound key is no
  // footer.
  const bool is_in_key = std::ranges::count(file_key_, problem.column) > 0;
  if (is_word_out_of_place(problem) && problem.hint.offers("null") && (is_in_key || file_key_.empty())) {
    problem.hint.keep_to([&](std::string_view option) { return !is_in_key || option != "null"; });
    problem.hint += offer_footer(*record, *record);
  }
  if (problem.code == "totals-row"_code && files_.size() > 1) {
    problem.hint = {kFooterOfEveryFile, offer({"skip-footer", "0"}, "give {} to load it")};
  }
  // A cell that is formatted as a percentage holds the fraction, so points would put two units into one column.
  if (problem.code == "percentage"_code && !file.sheet.empty()) {
    problem.hint = offer({"percent", "fraction"}, "give {} to store 41.5% as 0.415, as the workbook's own cells do");
  }
  if (file.may_have_second_header && *record == file.records_before + 1 && records_ > *record &&
      is_word_out_of_place(problem)) {
    problem.hint += offer_together({any_value("columns", "A,B,..."), {"skip-rows", std::to_string(problem.line)}},
                                   "if this row is the header's second, name all columns: {}");
  }
  const std::optional<std::size_t> field =
      problem.column.empty() ? std::nullopt : fields_of(file).field_of(problem.column);
  if (field && loose_name(fields_of(file).heading_of(*field)) != loose_name(problem.column)) {
    problem.message += fmt::format(" (the file calls this column {})", in_quotes(fields_of(file).heading_of(*field)));
  }
  if (problem.code == "nested-key"_code) fields_of(file).mend_path(problem);
  if (!file.sheet.empty())
    problem.cell = fmt::format("{}!{}{}", file.sheet, field ? column_letters(*field) : "", problem.line);
  return problem;
}

void FileFeed::revisit(const std::function<void(std::uint64_t, const FileCursor&)>& visit) const {
  for (const ReadFile& file : files_) {
    FileCursor cursor = open(*file.part);
    for (const FileNotes& notes : file.notes) {
      for (std::uint64_t i = 0; i < notes.records && cursor.record() != nullptr; ++i, cursor.advance()) {
        visit(notes.first_record + i, cursor);
      }
    }
    cursor.check_unchanged();
  }
}

}  // namespace upsert
