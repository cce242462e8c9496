#include "workers/steps/split.h"

#include <algorithm>

#include "core/base/text.h"

namespace upsert {
namespace {

const Problem repeated_header{"repeated-header"_code, "the header is here again",
                              "if files were joined, give them to the load one by one"};

bool repeats_header(const Record& record, const std::vector<std::string>& header) {
  // Names are compared loosely, because the first may still have its byte-order mark.
  return !header.empty() && record.cells.size() == header.size() &&
         trim(record.cells.back().text) == trim(header.back()) &&
         std::ranges::equal(record.cells, header, [](const Cell& cell, const std::string& name) {
           return loose_name(cell.text) == loose_name(name);
         });
}

void note_unnamed_values(const Record& record, const FileWatch& watch, FileNotes& notes) {
  for (const std::size_t field : watch.unnamed_fields) {
    if (record.defect != nullptr || trim(record.cells[field].text).empty()) continue;
    if (std::ranges::count(notes.unnamed_with_values, field) == 0) notes.unnamed_with_values.push_back(field);
  }
}

}  // namespace

void Split::add(const Split& other) {
  partitions.resize(other.partitions.size());
  for (std::size_t i = 0; i < partitions.size(); ++i) append_runs(partitions[i], other.partitions[i]);
  append_runs(bad_rows, other.bad_rows);
  rejects += other.rejects;
  skipped += other.skipped;
  unreadable_keys += other.unreadable_keys;
  trimmed += other.trimmed;
  rounded.resize(std::max(rounded.size(), other.rounded.size()));
  for (std::size_t i = 0; i < other.rounded.size(); ++i) rounded[i] += other.rounded[i];
  traits.totals.insert(traits.totals.end(), other.traits.totals.begin(), other.traits.totals.end());
  std::ranges::sort(traits.totals);
  traits.has_literals |= other.traits.has_literals;
  traits.tells_null_from_empty |= other.traits.tells_null_from_empty;
  if (good_rows == 0) traits.presence = other.traits.presence;
  for (std::size_t i = 0; i < traits.presence.size() && other.good_rows > 0; ++i) {
    if (traits.presence[i] != other.traits.presence[i]) traits.presence[i] = Presence::Sometimes;
  }
  traits.is_given.resize(traits.presence.size());
  for (std::size_t i = 0; i < other.traits.is_given.size(); ++i) traits.is_given[i] |= other.traits.is_given[i];
  good_rows += other.good_rows;
}

bool Splitter::add(const Record& record, const FieldRoutes& fields, const FileWatch& watch, FileNotes& notes) {
  const std::uint64_t number = notes.first_record + notes.records;
  const bool is_total = record.line == watch.totals_line.value;
  const Problem* defect = repeats_header(record, watch.header) ? &repeated_header : nullptr;
  if (is_total && appends_) defect = &totals_problem();  // In an append, every row is new.
  if (!add(number, defect ? Record{record.line, record.cells, defect} : record, fields)) return false;
  ++notes.records;
  notes.markers += row_.kind == RowKind::Marker ? 1 : 0;
  notes.empty_lists += record.is_empty_list ? 1 : 0;
  if (is_total) split_.traits.totals.push_back(number);
  notes.ends_like_total = watch.totals_line.is_open() && has_total_word(record);
  note_unnamed_values(record, watch, notes);
  if (!record.cut_cell || watch.is_whole) return true;
  for (const auto& [field, column] : fields.routes) {
    if (field == record.cut_cell)
      notes.cut_cells.push_back({number, column, std::string(trim(record.cells[field].text))});
  }
  return true;
}

[[gnu::always_inline]] inline bool Splitter::add(std::uint64_t number, const Record& record,
                                                 const FieldRoutes& fields) {
  row_.kind = RowKind::Record;
  row_.record = number;
  row_.line = record.line;
  const RowBuilder::Result result = builder_.build(record, fields, row_);
  if (result == RowBuilder::Result::Asks) return false;
  if (result == RowBuilder::Result::Skipped || result == RowBuilder::Result::PassedOver) {
    ++split_.skipped;
    if (result == RowBuilder::Result::PassedOver) partitioner_.add(row_);
    return true;
  }
  if (result != RowBuilder::Result::Good) {
    for (Problem problem : builder_.problems()) {
      problem.line = record.line;
      bad_rows_.add(number, problem);
    }
    ++split_.rejects;
    split_.unreadable_keys += result == RowBuilder::Result::BadKey ? 1 : 0;
    if (result == RowBuilder::Result::BadKey || !keeps_placeholders_) return true;
    row_.kind = RowKind::Placeholder;
  } else if (appends_) {
    order_.clear();
    order_.append_big_endian(number);
    row_.kind = RowKind::Insert;
    row_.key = order_.view();
  }
  partitioner_.add(row_);
  return true;
}

Split Splitter::finish() {
  split_.traits.presence = builder_.presence().result();
  split_.traits.is_given = builder_.presence().given();
  split_.traits.has_literals = builder_.has_literals();
  split_.traits.tells_null_from_empty = builder_.tells_null_from_empty();
  split_.good_rows = builder_.presence().rows();
  split_.trimmed = builder_.trimmed();
  split_.rounded = builder_.rounded();
  split_.partitions = partitioner_.finish();
  split_.bad_rows = bad_rows_.finish();
  return split_;
}

}  // namespace upsert
