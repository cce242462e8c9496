#include "workers/steps/slices.h"

#include <algorithm>

#include "formats/registry.h"

namespace upsert {
namespace {

std::unique_ptr<RecordSource> open_requested(const SplitSlice& request, const File& file) {
  if (request.slice) return open_slice(file, *request.slice, request.syntax);
  const std::vector<std::string>& header = request.syntax.names;
  const auto is_header = [&](std::span<const std::string> names) {
    return std::ranges::equal(names, header) ? header.size() : 0;
  };
  return open_source(file, request.layout, request.syntax.has_key ? HeaderTest(is_header) : nullptr);
}

}  // namespace

Restart restart_for(const std::map<std::size_t, Question>& questions) {
  const auto needs_whole_file = [](const auto& each) { return each.second.needs_whole_file(); };
  return std::ranges::any_of(questions, needs_whole_file) ? Restart::Sniffing : Restart::Alone;
}

SliceSplitter::SliceSplitter(StartSplit request, Spool& spool)
    : plan_(std::move(request.plan)), splitter_(plan_, spool) {}

SliceNotes SliceSplitter::split(const SplitSlice& request, const File& file) {
  splitter_.builder().read_as(request.columns);
  SliceNotes result{{.first_record = request.first_record}};
  result.restart = read(request, file, result.notes);
  return result;
}

Restart SliceSplitter::read(const SplitSlice& request, const File& file, FileNotes& notes) try {
  const std::unique_ptr<RecordSource> source = open_requested(request, file);
  const std::vector<Field>& fields = source->fields();
  if (!std::ranges::equal(fields, request.syntax.names, {}, &Field::name)) return Restart::Alone;
  while (const Record* record = source->next()) {
    if (fields.size() > request.syntax.names.size() || notes.records == request.most_records) return Restart::Alone;
    if (!splitter_.add(*record, request.routes, request.watch, notes))
      return restart_for(splitter_.builder().questions());
  }
  notes.note_end(*source);
  return splitter_.builder().has_repeated_hours() ? Restart::Alone : Restart::None;
} catch (const Failure& failure) {  // The file may be bad, or just cut in the wrong place. The coordinator finds out.
  if (failure.kind() != ErrorKind::BadFile) throw;
  return Restart::Alone;
}

}  // namespace upsert
