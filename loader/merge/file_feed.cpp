#include "loader/merge/file_feed.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/cancellation.h"
#include "core/base/text.h"
#include "formats/registry.h"
#include "loader/planning/survey.h"
#include "workers/steps/split.h"

namespace upsert {
namespace {

constexpr std::string_view kRepeatedHeader =
    "the header is here again; if files were joined, give them to the load one by one";

bool repeats_header(const Record& record, const std::vector<Field>& fields) {
  // Names are compared loosely, because the first may still have its byte-order mark.
  return record.cells.size() == fields.size() && trim(record.cells.back().text) == trim(fields.back().name) &&
         std::ranges::equal(record.cells, fields, [](const Cell& cell, const Field& field) {
           return loose_name(cell.text) == loose_name(field.name);
         });
}

void note_cut_cell(FileTraits& traits, std::uint64_t number, const Record& record, const FieldMap& fields) {
  for (const auto& [field, column] : fields.routes().routes) {
    if (field == record.cut_cell)
      traits.cut_cells.push_back({number, column, std::string(trim(record.cells[field].text))});
  }
}

/// A spreadsheet's name for the column at `index`: A, B, ..., Z, AA.
std::string column_letters(std::size_t index) {
  std::string letters;
  for (std::size_t rest = index + 1; rest > 0; rest = (rest - 1) / 26) {
    letters.insert(letters.begin(), static_cast<char>('A' + (rest - 1) % 26));
  }
  return letters;
}

}  // namespace

FileFeed::FileFeed(const LoadOptions& options, std::span<const Part> parts, PlannedLoad& planned,
                   std::vector<std::string>& notices)
    : options_(&options),

      file_key_(planned.file_key),
      oracle_(planned.oracle),
      first_file_(std::move(planned.first_file)),
      notices_(&notices) {
  for (const Part& part : parts) parts_.push_back(&part);
}

void FileFeed::pass_over(const Delivery& delivery) {
  if (!delivery.files.front().is_loaded) first_file_.reset();
  for (std::size_t i = 0; const Part* part : std::exchange(parts_, {})) {
    const bool is_loaded = delivery.files[i++].is_loaded;
    (is_loaded ? parts_ : passed_over_).push_back(part);
    if (!is_loaded) notices_->push_back(part->name() + ": passed over, because the log table already holds it");
  }
}

std::uint64_t FileFeed::count_passed_over() const {
  std::uint64_t records = 0;
  for (const Part* part : passed_over_) {
    for (FileCursor cursor(*part, *options_, file_key_); cursor.record() != nullptr; cursor.advance()) {
      if (++records % kRecordsPerReport == 0) throw_if_cancelled();
    }
  }
  return records;
}

std::string FileFeed::sheet_of(const Part& part) const {
  if (first_file_ && &first_file_->part() == &part) return first_file_->source().sheet();
  const bool is_workbook = ascii_lower(options_->layout.format.value_or(ending_of(part.name()))) == "xlsx";
  return is_workbook ? FileCursor(part, *options_, file_key_).source().sheet() : "";
}

Split FileFeed::split(const Plan& plan, Spool& spool, const OnProgress& on_progress) {
  std::vector<Spelling> spellings(plan.columns.size());
  std::ranges::transform(plan.columns, spellings.begin(),
                         [&](const PlanColumn& column) { return spelling_for(*options_, column.name()); });
  Splitter splitter(plan, spellings, oracle_, spool);
  double all_bytes = 1;
  for (const Part* part : parts_) all_bytes += static_cast<double>(part->size());
  double bytes_done = 0;

  for (const Part* part : parts_) {
    FileCursor cursor =
        first_file_ ? *std::exchange(first_file_, std::nullopt) : FileCursor(*part, *options_, file_key_);
    const auto bytes = static_cast<double>(part->size());
    read(cursor, plan, splitter,
         [&] { on_progress(records_, (bytes_done + bytes * cursor.source().progress()) / all_bytes); });
    bytes_done += bytes;
  }
  Split split = splitter.finish();
  traits_.presence = split.traits.presence;
  traits_.has_literals = split.traits.has_literals;
  split.traits = traits_;
  return split;
}

void FileFeed::read(FileCursor& cursor, const Plan& plan, Splitter& splitter,
                    const std::function<void()>& on_progress) {
  const Part& part = cursor.part();
  const RecordSource& source = cursor.source();
  const std::vector<Field>& fields = source.fields();
  ReadFile& file = files_.emplace_back(
      ReadFile{&part, records_, source.sheet(), FieldMap(plan, *options_, part.name(), source.fields_may_grow())});
  // In a file of one column, the header's text could well be a value.
  const bool has_header = !source.fields_may_grow() && fields.size() > 1 && !fields.front().type;
  file.fields.extend(fields);
  if (!source.fields_may_grow()) review(file);

  for (; cursor.record() != nullptr; cursor.advance()) {
    const Record& record = *cursor.record();
    if (file.fields.size() < fields.size()) file.fields.extend(fields);
    if (!file.fields.unnamed_fields().empty()) pass_over_unnamed(file, record);
    if (has_header && repeats_header(record, fields)) {
      splitter.add(++records_, {record.line, record.cells, kRepeatedHeader}, file.fields.routes());
    } else {
      splitter.add(++records_, record, file.fields.routes());
    }
    if (record.cut_cell && !options_->whole) note_cut_cell(traits_, records_, record, file.fields);
    if (records_ % kRecordsPerReport == 0) on_progress();
  }

  if (source.fields_may_grow()) review(file);
  if (source.may_be_cut() && !options_->whole) possibly_cut_file_ = &part;
  traits_.may_round_reals |= source.is_delimited();
  traits_.may_hide_blank_rows |= source.may_have_blank_rows();
  cursor.check_unchanged();
}

void FileFeed::review(const ReadFile& file) {
  for (const std::string& text : file.fields.review(file_key_)) notice(file, text);
}

// The files of a glob usually share a header, so each notice is given only once.
void FileFeed::notice(const ReadFile& file, const std::string& text) {
  if (noticed_.insert(text).second) notices_->push_back(fmt::format("{}: {}", file.part->name(), text));
}

void FileFeed::pass_over_unnamed(ReadFile& file, const Record& record) {
  if (!record.defect.empty()) return;
  std::erase_if(file.fields.unnamed_fields(), [&](std::size_t field) {
    const bool has_value = !trim(record.cells[field].text).empty();
    if (has_value) notice(file, fmt::format("skipped, because it has values but no name: column {}", field + 1));
    return has_value;
  });
}

Problem FileFeed::locate(std::optional<std::uint64_t> record, Problem problem) const {
  if (!record) return problem;
  const ReadFile& file = *std::prev(std::ranges::lower_bound(files_, *record, {}, &ReadFile::records_before));
  problem.file = file.part->name();
  if (!file.sheet.empty()) {
    const std::optional<std::size_t> field =
        problem.column.empty() ? std::nullopt : file.fields.field_of(problem.column);
    problem.cell = fmt::format("{}!{}{}", file.sheet, field ? column_letters(*field) : "", problem.line);
  }
  return problem;
}

void FileFeed::revisit(const std::function<void(std::uint64_t, const FileCursor&)>& visit) const {
  std::uint64_t number = 0;
  for (const Part* part : parts_) {
    FileCursor cursor(*part, *options_, file_key_);
    for (; cursor.record() != nullptr; cursor.advance()) {
      visit(++number, cursor);
      if (number % kRecordsPerReport == 0) throw_if_cancelled();
    }
    cursor.check_unchanged();
  }
}

}  // namespace upsert
