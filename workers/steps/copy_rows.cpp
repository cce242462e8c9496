#include "workers/steps/copy_rows.h"

#include "formats/common/output.h"
#include "formats/typed/frames.h"
#include "formats/typed/writer.h"
#include "workers/steps/stored_rows.h"

namespace upsert {
namespace {

std::vector<Field> fields_of(const ScanSpec& spec, std::span<const ValueCensus> censuses) {
  std::vector<Field> fields;
  fields.reserve(censuses.size());
  for (const Column& column : spec.columns) fields.push_back({column.name, censuses[fields.size()].lossless_type()});
  return fields;
}

}  // namespace

Cell cell_of_value(const ColumnType& type, const Value& value, Bytes& scratch) {
  using enum Value::Kind;
  Cell::Kind kind = Cell::Kind::Number;
  switch (value.kind) {
    case Absent: return {};
    case Null: return {Cell::Kind::Null};
    case Text: return {Cell::Kind::Quoted, value.bytes};
    case Blob: return {Cell::Kind::Binary, value.bytes};
    case Decimal: return {Cell::Kind::Number, value.bytes};
    case Boolean: kind = Cell::Kind::Boolean; break;
    case Date:
    case Timestamp:
    case Instant: kind = Cell::Kind::Time; break;
    case Real: kind = Cell::Kind::Float; break;
    case Integer: break;
  }
  scratch.clear();
  append_text(scratch, value.kind == Real ? as_shown(type, value) : value);
  return {kind, scratch.view()};
}

std::vector<ValueCensus> copy_rows(const StepContext& context, ReadableDatabase& database, QueryResult* query,
                                   const ScanSpec& spec, const File& file) try {
  std::vector<ValueCensus> censuses;
  censuses.reserve(spec.columns.size());
  for (const Column& column : spec.columns) censuses.push_back({column.type});
  TypedWriter writer(file, fields_of(spec, censuses));
  ScopeTest scope(spec, spec.predicates);
  ProgressMeter meter(context);
  Bytes scratch;
  const auto copy = [&](std::span<const Value> row, std::string_view /*address*/) {
    if (!scope.admits(row)) return;
    for (std::size_t i = 0; i < censuses.size(); ++i) {
      censuses[i].add(row[i]);
      writer.add(cell_of_value(spec.columns[i].type, row[i], scratch));
    }
    writer.end_record();
    meter.tick();
  };
  query != nullptr ? query->scan(copy) : database.scan(spec, copy);
  writer.finish();
  // The types have the same length whatever they are, and only now are they known.
  file.write_at(sizeof(typed::FrameHead::Encoded), typed::encode_fields(fields_of(spec, censuses)).view());
  return censuses;
} catch (const Refusal& refusal) {  // An expression failed on some row, which is the fault of the query or the view.
  throw Failure(ErrorKind::Setup, refusal.problems());
}

}  // namespace upsert
