// Reading and writing one table's rows in PostgreSQL.
#pragma once

#include "core/rows/row.h"
#include "core/rows/specs.h"
#include "dialects/common/dialect.h"
#include "dialects/postgres/connection.h"
#include "dialects/postgres/sequences.h"
#include "dialects/postgres/table_sizes.h"

namespace upsert::postgres {

/// `connection` and `sizes` must outlive the result.
std::unique_ptr<TableReader> make_reader(Connection& connection, TableSizes& sizes, const ScanSpec& spec,
                                         std::uint64_t batch_rows);

/// As Database::visit_referring_rows.
void read_referring_rows(Connection& connection, const WriteSpec& changed, RowStream& changes,
                         const Reference* reference, const ScanSpec& found, std::uint64_t batch_rows,
                         const RowVisitor& visit);

/// As Database::digest_reader and Dialect::digester.
std::unique_ptr<DigestReader> make_digest_reader(Connection& connection, TableSizes& sizes, const ScanSpec& spec,
                                                 std::span<const std::size_t> digested);
std::unique_ptr<RowDigester> make_digester(const ScanSpec& spec, std::span<const std::size_t> digested);

/// The SQL that folds `text` as citext does when it compares.
std::string folded(std::string_view text);

/// As TableReader::convert.
void convert_texts(Connection& connection, const Column& column, TableReader::Form form,
                   std::span<const std::string_view> texts, const std::function<void(std::string_view)>& take);

/// `connection` and `sequences` must outlive the result.
std::unique_ptr<TableWriter> make_writer(Connection& connection, Sequences& sequences, const WriteSpec& spec,
                                         std::uint64_t batch_rows);

/// As TableWriter::insert, for these `columns` of the spec, with up to `batch_rows` in a statement.
std::uint64_t insert_as_values_lists(Connection& connection, const ScanSpec& spec, std::vector<std::size_t> columns,
                                     std::uint64_t batch_rows, RowStream& rows);

}  // namespace upsert::postgres
