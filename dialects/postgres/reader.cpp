#include "dialects/postgres/table_access.h"

#include <fmt/format.h>

#include "dialects/common/sql.h"
#include "dialects/postgres/batches.h"
#include "dialects/postgres/defaults.h"
#include "dialects/postgres/outputs.h"

namespace upsert::postgres {
namespace {

std::string sample_condition(const std::string& value, SampleKind kind) {
  if (kind == SampleKind::NotADate)
    return fmt::format("AND {}::text !~ '^[0-9]{{4}}(-[0-9]{{2}}){{2}}$' LIMIT 1", value);
  return kind == SampleKind::Greatest ? fmt::format("ORDER BY {} DESC LIMIT 1", value) : "LIMIT 100";
}

/// With a LIMIT, the planner may expect a scan to meet a match early, and then scan the table for every miss.
void favour_indexes(Connection& connection, const std::function<void()>& work) {
  connection.defer({"SET LOCAL enable_seqscan = off"});
  work();
  connection.defer({"SET LOCAL enable_seqscan = DEFAULT"});
}

class Reader final : public TableReader {
 public:
  Reader(Connection& connection, TableSizes& sizes, ScanSpec spec, std::uint64_t batch_rows)
      : connection_(&connection),
        sizes_(&sizes),
        spec_(std::move(spec)),
        batch_rows_(batch_rows),
        outputs_(spec_, "t.") {}

  void scan_range(AddressRange range, const RowVisitor& visit) override {
    std::string query = fmt::format("SELECT {} FROM {} t WHERE {}", outputs_.sql(), spec_.table.id,
                                    scope_condition(*connection_, spec_));
    if (range.first != INT64_MIN) query += fmt::format(" AND t.ctid >= '({},0)'", range.first);
    if (range.last != INT64_MAX) query += fmt::format(" AND t.ctid < '({},0)'", range.last + 1);
    const auto copy = [&] {
      copy_rows_out(*connection_, query,
                    [&](const char* next) { outputs_.deliver(visit, [&] { return take_field(next); }); });
    };
    range.is_whole() ? copy() : scan_by_pages(*connection_, copy);
  }

  std::optional<TableExtent> extent() override {
    if (!sizes_->has_page_ranges(spec_.table)) return std::nullopt;
    const TableSize& size = sizes_->of(spec_.table);
    TableExtent extent{.rows = size.rows, .keeps_order = size.pages.size() == 1};
    for (const auto& [oid, pages] : size.pages) extent.parts.push_back({0, std::max<std::int64_t>(pages - 1, 0)});
    return extent;
  }

  void look_up(RowStream& keys, Numbers numbers, const RowVisitor& visit) override {
    const std::string scope = scope_condition(*connection_, spec_);
    // OFFSET keeps the planner from trading the index for a scan of the whole table in every batch.
    const auto statement = [&](const BatchSql& batch) {
      return fmt::format("SELECT found.* FROM {}, LATERAL (SELECT {} FROM {} t WHERE {} AND {} OFFSET 0) found",
                         batch.source, outputs_.sql(), spec_.table.id, batch.condition, scope);
    };
    const BatchLayout layout{.compared = key_columns(spec_),
                             .compared_cells = &Row::cells,
                             .finds_doubles = numbers == Numbers::Rounded,
                             .streams_rows = true};
    run_in_batches(*connection_, spec_, layout, batch_rows_, keys, statement,
                   [&](const Result& row) { outputs_.deliver_row(visit, row); });
  }

  bool holds_any_prefix(std::size_t width, RowStream& prefixes) override {
    const std::string scope = scope_condition(*connection_, spec_);
    const auto statement = [&](const BatchSql& batch) {
      return fmt::format("SELECT FROM {}, LATERAL (SELECT FROM {} t WHERE {} AND {} LIMIT 1) found LIMIT 1",
                         batch.source, spec_.table.id, batch.condition, scope);
    };
    BatchLayout layout{.compared = key_columns(spec_), .compared_cells = &Row::cells};
    layout.compared.resize(width);
    bool holds = false;
    favour_indexes(*connection_, [&] {
      run_in_batches(*connection_, spec_, layout, batch_rows_, prefixes, statement,
                     [&](const Result& found) { holds |= found.rows() > 0; });
    });
    return holds;
  }

  std::vector<std::string> sample(SampleKind kind) override {
    std::vector<std::string> samples(spec_.columns.size());
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const Column& column = spec_.columns[i];
      if (!column.exists || kind == SampleKind::Blob) continue;  // Only a bytea column can hold blobs.
      if (kind == SampleKind::Default || kind == SampleKind::Drawn) {
        samples[i] =
            (kind == SampleKind::Default ? constant_default : draw_defaults)(*connection_, spec_.table, column);
        continue;
      }
      const std::string value = stored_value(column);
      const auto take = [&cells = samples[i], &wire = wire_for(column.type)](const Result& rows) {
        Bytes scratch;
        for (int row = 0; row < rows.rows(); ++row)
          cells += encode_cell(wire.decode(rows.field(row, 0).value_or(""), scratch));
      };
      connection_->queue_binary(fmt::format("SELECT {} FROM {} t WHERE {} IS NOT NULL {}", wired_value(column),
                                            spec_.table.id, value, sample_condition(value, kind)),
                                {}, take);
    }
    connection_->await_queued();
    return samples;
  }

  std::uint64_t count_rows() override {
    return static_cast<std::uint64_t>(connection_->execute("SELECT count(*) FROM " + spec_.table.id).integer(0, 0));
  }

  bool has_more_rows_than(std::uint64_t rows) override {
    return look_up_can_use_index() && sizes_->has_more_rows_than(spec_.table, rows);
  }

  void convert(std::size_t column, Form form, std::span<const std::string_view> texts,
               const std::function<void(std::string_view)>& take) override {
    convert_texts(*connection_, spec_.columns[column], form, texts, take);
  }

 private:
  /// Under row security, an index serves only operators that cannot leak a hidden row through an error.
  bool look_up_can_use_index() const {
    const auto is_leakproof = [](const Column& column) {
      const Type type = column.type.type;
      return type != Type::Decimal && type != Type::Other && column.equality != Equality::FoldedByServer;
    };
    return !spec_.table.hides_rows || std::ranges::all_of(std::span(spec_.columns).first(spec_.key_size), is_leakproof);
  }

  Connection* connection_;
  TableSizes* sizes_;
  ScanSpec spec_;
  std::uint64_t batch_rows_;
  Outputs outputs_;
};

}  // namespace

std::unique_ptr<TableReader> make_reader(Connection& connection, TableSizes& sizes, const ScanSpec& spec,
                                         std::uint64_t batch_rows) {
  return std::make_unique<Reader>(connection, sizes, spec, batch_rows);
}

void read_referring_rows(Connection& connection, const WriteSpec& changed, RowStream& changes,
                         const Reference* reference, const ScanSpec& found, std::uint64_t batch_rows,
                         const RowVisitor& visit) {
  Outputs outputs(found, reference != nullptr ? "child." : "t.");
  const auto statement = [&](const BatchSql& batch) {
    return fmt::format("SELECT {} FROM {}, {} t {} WHERE {}", outputs.sql(), batch.source, changed.rows.table.id,
                       join_children(reference, "JOIN"), batch.condition);
  };
  BatchLayout layout = BatchLayout::for_changes(changed, {});
  layout.streams_rows = true;
  run_in_batches(connection, changed.rows, layout, batch_rows, changes, statement,
                 [&](const Result& row) { outputs.deliver_row(visit, row); });
}

}  // namespace upsert::postgres
