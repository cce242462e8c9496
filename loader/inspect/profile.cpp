#include "loader/inspect/profile.h"

#include <algorithm>
#include <utility>

#include "core/base/cancellation.h"
#include "core/base/text.h"
#include "formats/registry.h"
#include "loader/planning/column_names.h"
#include "loader/planning/json_paths.h"
#include "loader/planning/readings.h"
#include "loader/planning/survey.h"

namespace upsert {
namespace {

void add_cell(ColumnProfile& column, const Spelling& spelling, const Cell& cell, bool is_typed) {
  constexpr std::size_t kExamples = 3;
  constexpr std::uint64_t kSearchedForExamples = 1000;
  const std::string_view text = trim(cell.text);
  if (text.empty() || cell.kind == Cell::Kind::Null || std::ranges::count(spelling.nulls, text) > 0) return;
  column.text_bytes += text.size();
  if (++column.filled <= kSearchedForExamples && column.examples.size() < kExamples) {
    std::string example = abbreviated(cell.kind == Cell::Kind::Binary ? to_text(Value::blob(cell.text)) : text);
    if (std::ranges::count(column.examples, example) == 0) column.examples.push_back(std::move(example));
  }
  column.guess.add(cell, is_typed);
}

class Profiler {
 public:
  Profiler(const std::optional<Table>& table, const LoadOptions& options)
      : table_(&table), options_(&options), names_(table.value_or(Table{})) {}

  void add(const RecordSource& source, const Record& record) {
    if (profile_.records++ == 0 || record.cells.size() > fields_met_) meet_fields(source);
    profile_.sniffer.add(record, routes_);
    if (record.defect) {
      profile_.bad_rows.add(*record.defect, record.line);
      profile_.has_short_rows |= record.defect->code == "short-row"_code;
      return;
    }
    for (std::size_t i = 0; ColumnProfile & column : profile_.columns)
      add_cell(column, profile_.reading.columns[i++].spelling, record.cells[column.field], is_typed_);
  }

  void conclude(const RecordSource& source) {
    meet_fields(source);
    profile_.sniffer.settle(profile_.reading, knows_nothing);
    profile_.layout = source.found_layout();
    if (!source.sheet().empty()) profile_.sheets.push_back(source.sheet());
    if (options_->layout.sheet) return;
    for (const RecordSource::OtherSheet& sheet : source.other_sheets()) profile_.sheets.push_back(sheet.name);
  }

  Profile take() { return std::move(profile_); }

 private:
  void meet_fields(const RecordSource& source) {
    profile_.reading.begin_file(source, options_->layout);
    is_typed_ = !source.is_delimited();
    const std::vector<std::string> headings = names_of(source.fields());
    for (; fields_met_ < headings.size(); ++fields_met_) {
      for (const std::string& name : target_names(*options_, headings[fields_met_], headings)) {
        if (!trim(name).empty()) add_column(source, std::string(trim(name)));
      }
    }
  }

  void add_column(const RecordSource& source, std::string name) {
    const Field& field = source.fields()[fields_met_];
    std::optional<Column> stored;
    if (const std::optional<std::size_t> place = names_.find(name)) {
      stored = (*table_)->columns[*place];
      name = stored->name;
    }
    std::optional<ColumnType> stated = field.type;
    for (const auto& [column, type] : options_->types) {
      if (loose_name(column) != loose_name(name)) continue;
      stated = {.type = type};
      if (stored) read_as(*stored, type);
    }
    const bool is_loaded = stored || !*table_;
    profile_.reading.add_column({stored.value_or(Column{.name = name}), spelling_for(*options_, name)}, source);
    const Spelling& spelling = profile_.reading.columns.back().spelling;
    profile_.sniffer.columns.emplace_back(stored ? stored->type : stated, spelling);
    // A new column keeps a typed format's text as text, however it is spelt.
    if (stored || (is_loaded && !is_typed_)) routes_.push_back({fields_met_, profile_.columns.size()});
    profile_.columns.push_back({.field = fields_met_,
                                .heading = field.name,
                                .name = std::move(name),
                                .stored = std::move(stored),
                                .stated = stated,
                                .is_loaded = is_loaded,
                                .guess = TypeGuess(spelling, false)});
  }

  const std::optional<Table>* table_;
  const LoadOptions* options_;
  ColumnNames names_;
  Profile profile_;
  std::size_t fields_met_ = 0;
  std::vector<FieldRoute> routes_;
  bool is_typed_ = false;
};

}  // namespace

void Subject::read(const LoadOptions& options, std::string_view doing,
                   const std::function<void(const RecordSource&, const Record&)>& visit,
                   const std::function<void(const RecordSource&)>& conclude) const {
  constexpr std::uint64_t kRecordsBetweenChecks = 16'384;
  std::vector<std::string> column_names;
  if (table) std::ranges::transform(table->columns, std::back_inserter(column_names), &Column::name);
  Layout layout = part.layout(layout_with_paths(options, column_names));
  layout.guesses_header = !layout.skip_rows;
  // With no table, no member of a JSON object is known to be a column, so an object with a list of records wraps it.
  const HeaderTest names_columns = [columns =
                                        ColumnNames(table.value_or(Table{}))](std::span<const std::string> names) {
    return static_cast<std::size_t>(
        std::ranges::count_if(names, [&](const std::string& name) { return columns.find(name).has_value(); }));
  };
  const std::shared_ptr<const File> file = part.open();
  const std::unique_ptr<RecordSource> source = open_source(*file, layout, nullptr, names_columns);
  for (std::uint64_t records = 1; const Record* record = source->next(); ++records) {
    visit(*source, *record);
    if (records % kRecordsBetweenChecks != 0) continue;
    throw_if_cancelled();
    observer.progress(part.name(), doing, records, source->progress());
  }
  part.check_unchanged(*file);
  if (conclude) conclude(*source);
}

Profile read_profile(const Subject& subject, const LoadOptions& options) {
  Profiler profiler(subject.table, options);
  subject.read(
      options, "reading the columns",
      [&](const RecordSource& source, const Record& record) { profiler.add(source, record); },
      [&](const RecordSource& source) { profiler.conclude(source); });
  return profiler.take();
}

}  // namespace upsert
