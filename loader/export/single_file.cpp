#include "core/base/cancellation.h"
#include "dialects/registry.h"
#include "formats/common/record_sink.h"
#include "formats/registry.h"
#include "loader/export/destination.h"
#include "sources/output_file.h"

namespace upsert {
namespace {

class SingleFile final : public Destination {
 public:
  SingleFile(const ExportOptions& options, const ScanSpec& spec)
      : output_(options.to, OutputFile::kByUmask),
        sink_(open_sink(output_.file(), descriptor_behind(options.to) ? "-" : shown_name(options.to), options.format,
                        exported_fields(spec))) {}

  void write(std::span<const Value> row) override { sink_->write(row); }

  void publish(ExportReport& /*report*/, Notices& notices) override {
    sink_->finish();
    sink_->caveats().append_notices(notices);
    throw_if_cancelled();
    output_.replace();
  }

 private:
  OutputFile output_;
  std::unique_ptr<RecordSink> sink_;
};

}  // namespace

std::unique_ptr<Destination> open_single_file(const ExportOptions& options, const ScanSpec& spec,
                                              Transaction& transaction) {
  refuse_to_overwrite(options.to, describe_database(transaction.options().database).path, "the database");
  return std::make_unique<SingleFile>(options, spec);
}

}  // namespace upsert
