#include "loader/merge/file_split.h"

#include <algorithm>

#include "loader/planning/column_names.h"

namespace upsert {
namespace {

/// Each row of a batch stands for this many bytes of a slice, up to the largest slice.
constexpr std::uint64_t kSliceBytesPerRow = 200;
constexpr std::uint64_t kLargestSlice = 2U << 20U;

FileWatch watch_for(const RecordSource& source, const ReadFile& file, const FieldMap& mapped, const Reading& reading) {
  const std::vector<Field>& fields = source.fields();
  // In a file of one column, the header's text could well be a value.
  const bool has_header = !source.fields_may_grow() && fields.size() > 1 && !fields.front().type;
  return {has_header ? names_of(fields) : std::vector<std::string>(), mapped.unnamed_fields(), file.is_whole,
          reading.totals_line};
}

}  // namespace

FileSplit::FileSplit(Pool& pool, const Plan& plan, Settings settings)
    : pool_(&pool), settings_(std::move(settings)), splitter_(plan, pool.spool()), queue_(pool, plan) {
  if (pool.size() == 1) settings_.batch_size = 0;
}

void FileSplit::read(FileCursor& cursor, ReadFile& file, FieldMap& mapped, Reading& reading) {
  const bool shares_whole = is_worth_sharing_whole(cursor);
  const std::shared_ptr<RemainingLines> rest = shares_whole ? nullptr : read_here(cursor, file, mapped, reading);
  const auto size = static_cast<double>(cursor.part().size());
  if (!shares_whole && !rest) {
    bytes_met_ += size;
    return;
  }

  SplitSlice request{.name = cursor.file()->name(),
                     .routes = mapped.routes(),
                     .watch = watch_for(cursor.source(), file, mapped, reading),
                     .columns = reading.columns};
  if (rest) {
    share_slices(*rest, cursor, file, std::move(request));
    bytes_met_ += size;
    return;
  }
  constexpr std::uint64_t kMostRecordsPerByte = 16;  // Only a file of endless repeats is compressed further.
  request.syntax = {.names = names_of(cursor.source().fields()), .has_key = settings_.has_key};
  request.layout = cursor.part().layout(settings_.layout);
  request.most_records = cursor.part().size() * kMostRecordsPerByte;
  share(std::move(request), *cursor.file(), cursor, file);
  report_progress(0);
}

// One helper already works beside the coordinator, so further ones pay only where there are cores and memory to spare.
bool FileSplit::may_cut(const RecordSource& source) const {
  constexpr std::size_t kFewestWorkers = 4;
  constexpr std::uint64_t kLeastPartition = 6U
                                            << 20U;  // A quarter of a worker's share, which is idle during the split.
  return settings_.batch_size > 0 &&
         (!source.needs_helper() || (pool_->size() >= kFewestWorkers && pool_->budget().partition >= kLeastPartition));
}

bool FileSplit::has_read_enough() const {
  return settings_.batch_size > 0 && records_here_ >= std::min(settings_.batch_size, Feed::kRecordsPerReport);
}

// A tiny file is read sooner than it is sent. A large one would keep one worker busy after the others have finished.
bool FileSplit::is_worth_sharing_whole(const FileCursor& cursor) const {
  const std::uint64_t size = cursor.part().size();
  return has_read_enough() && cursor.source().is_delimited() && size >= slice_bytes() / 64 &&
         size <= settings_.all_bytes / pool_->size();
}

std::uint64_t FileSplit::slice_bytes() const {
  return std::min(settings_.batch_size, kLargestSlice / kSliceBytesPerRow) * kSliceBytesPerRow;
}

std::shared_ptr<RemainingLines> FileSplit::read_here(FileCursor& cursor, ReadFile& file, FieldMap& mapped,
                                                     Reading& reading) {
  const RecordSource& source = cursor.source();
  const std::vector<Field>& fields = source.fields();
  splitter_.builder().read_as(reading.columns);
  FileWatch watch = watch_for(source, file, mapped, reading);
  FileNotes& notes = file.notes.emplace_back(FileNotes{.first_record = next_record_});
  // Only a file's first records show its JSON fields.
  std::uint64_t last_here = may_cut(source) ? std::min(settings_.batch_size, Feed::kRecordsPerReport) : UINT64_MAX;

  std::shared_ptr<RemainingLines> rest;
  for (; cursor.record() != nullptr; cursor.advance()) {
    if (mapped.size() < fields.size()) {
      mapped.extend(fields);
      watch.unnamed_fields = mapped.unnamed_fields();
    }
    while (!splitter_.add(*cursor.record(), mapped.routes(), watch, notes)) {
      if (!answer_questions(reading)) return nullptr;
    }
    ++records_here_;
    if (notes.records == last_here && source.is_within_line()) ++last_here;
    if (++records_met_ % Feed::kRecordsPerReport != 0 && notes.records != last_here) continue;
    if (restart_ != Restart::None) return nullptr;
    report_progress(static_cast<double>(cursor.part().size()) * source.progress());
    if (notes.records != last_here) continue;
    notes.note_end(source);
    rest = cursor.hand_over();
    if (rest) break;
  }
  next_record_ += notes.records;
  if (rest) return rest;
  notes.note_end(source);
  cursor.check_unchanged();
  return nullptr;
}

bool FileSplit::answer_questions(Reading& reading) {
  const std::map<std::size_t, Question> questions = splitter_.builder().questions();
  if (restart_for(questions) == Restart::Sniffing) {
    restart_ = std::max(restart_, Restart::Sniffing);
    return false;
  }
  for (const auto& [column, question] : questions) reading.columns[column].answer(question, settings_.oracle);
  splitter_.builder().read_as(reading.columns);
  return true;
}

void FileSplit::share_slices(RemainingLines& rest, const FileCursor& cursor, ReadFile& file, SplitSlice request) {
  has_cut_ = true;
  request.syntax = rest.syntax;
  while (restart_ == Restart::None) {
    const std::optional<Cutter::Cut> cut = rest.cutter->next(slice_bytes());
    if (!cut) break;
    records_met_ += cut->line_ends;
    report_progress(static_cast<double>(cursor.part().size()) * rest.cutter->progress());
    request.slice = cut->slice;
    const bool has_lists = rest.syntax.json && rest.syntax.json->records;
    request.most_records = (has_lists ? cut->slice.size : cut->line_ends) + 1;
    share(request, cut->copy ? *cut->copy : *cursor.file(), cursor, file);
  }
  cursor.check_unchanged();
}

void FileSplit::share(SplitSlice request, const File& holder, const FileCursor& cursor, ReadFile& file) {
  request.first_record = std::exchange(next_record_, next_record_ + request.most_records);
  const auto take = [this, &notes = file.notes.emplace_back(), part = file.part, opened = cursor.file(),
                     is_whole_file = !request.slice](const SliceNotes& result) {
    notes = result.notes;
    restart_ = std::max(restart_, result.restart);
    part->check_unchanged(*opened);
    if (!is_whole_file) return;
    records_met_ += notes.records;
    bytes_met_ += static_cast<double>(part->size());
  };
  queue_.send(std::move(request), holder, take);
}

void FileSplit::report_progress(double bytes_of_file) const {
  settings_.on_progress(records_met_, (bytes_met_ + bytes_of_file) / static_cast<double>(settings_.all_bytes + 1));
}

Split FileSplit::finish() {
  Split split = splitter_.finish();
  queue_.finish(split);
  return split;
}

}  // namespace upsert
