#include "formats/stream/byte_sink.h"

namespace upsert {
namespace {

class PlainSink final : public ByteSink {
 public:
  explicit PlainSink(const File& file) : file_(file) {}

  void write(std::string_view bytes) override { file_.write(bytes); }
  void finish() override {}

 private:
  const File& file_;
};

}  // namespace

std::unique_ptr<ByteSink> write_plain(const File& file) { return std::make_unique<PlainSink>(file); }

}  // namespace upsert
