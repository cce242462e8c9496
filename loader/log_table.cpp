#include "loader/log_table.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <sstream>

#include "core/interrupt.h"
#include "core/text.h"
#include "loader/load.h"
#include "loader/reports/json_report.h"

namespace upsert {

std::string sha256_of(const Input& input) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(), &EVP_MD_CTX_free);
  bool sound = EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr) == 1;
  std::vector<char> buffer(std::size_t{256} << 10U);
  for (std::uint64_t offset = 0, count = 0; sound && (count = input.file().read_at(offset, buffer)) > 0;
       offset += count) {
    sound = EVP_DigestUpdate(hash.get(), buffer.data(), count) == 1;
    throw_if_interrupted();
  }
  std::array<unsigned char, 32> digest{};
  if (!sound || EVP_DigestFinal_ex(hash.get(), digest.data(), nullptr) != 1) {
    throw Failure(Exit::Failed, "OpenSSL cannot compute SHA-256");
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::set<std::string> logged_files(Transaction& transaction, const std::string& log_table, const std::string& table) {
  const std::optional<Table> log = transaction.ask(Describe{log_table});
  if (!log) return {};
  const ColumnNames names(*log);
  const Plan plan{.table = *log,
                  .columns = {{log->columns[names.require("sha256", "--log-table")]},
                              {.column = log->columns[names.require("table_name", "--log-table")],
                               .constant = encode_cell(Value::text(table)),
                               .scoped = true}}};
  std::set<std::string> digests;
  const Runs runs = all_runs(transaction.ask(Select{plan}).value_or(Selected{}).partitions);
  for (RunReader rows(transaction.pool().spool(), runs); const Row* row = rows.next();) {
    std::istringstream words(to_text(decode_cell(row->cells)));
    digests.insert(std::istream_iterator<std::string>(words), {});
  }
  return digests;
}

// The row is a file of one record, which is appended like any other.
void log_load(Transaction& transaction, const std::string& log_table, const LoadReport& load,
              std::span<const std::string> digests) {
  LoadOptions options{.table = log_table, .mode = Mode::Append, .create = true, .layout = {.format = "jsonl"}};
  boost::json::object record{{"started", to_text(transaction.report().started_instant())},
                             {"table_name", json_text(load.table)},
                             {"files", json_text(fmt::to_string(fmt::join(load.files, " ")))},
                             {"sha256", fmt::to_string(fmt::join(digests, " "))}};
  for (const auto& [name, count] : named_counts(load.counts)) record[name] = count;

  if (const std::optional<Table> log = transaction.ask(Describe{log_table})) {
    const ColumnNames names(*log);
    for (const auto& field : record) names.require(std::string(field.key()), "--log-table");
  } else {
    options.types = {{"started", Type::Instant}};
  }

  const File spool = File::temporary();
  spool.write(boost::json::serialize(record));
  const Input input(spool.duplicate("--log-table"));
  const std::vector<std::string> notices = transaction.report().notices;
  LoadReport unreported;
  Load append(transaction, options, {&input, 1}, unreported);
  append.run();
  append.merge().read_back();
  transaction.report().notices = notices;
}

}  // namespace upsert
