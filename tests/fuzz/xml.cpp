// The two XML parsers, which must give the same events for whatever both accept.
#include <fmt/format.h>

#include "formats/xlsx/xml_fragment.h"
#include "tests/fuzz/fuzzing.h"

namespace upsert::fuzz {
namespace {

class EventLog final : public XmlParser {
 public:
  explicit EventLog(const File& file) : XmlParser(file, read_plain(file)) {}

  std::string events;

 private:
  void on_start(std::string_view name, XmlAttributes attributes) override {
    events += fmt::format("[{} {} {}]", name, attributes["r"], attributes["t"]);
  }
  void on_text(std::string_view text) override { events += text; }
  void on_end(std::string_view name) override { events += fmt::format("[/{}]", name); }
};

}  // namespace

void test_input(std::string_view input) try {
  const std::string xml = fmt::format("<row>{}</row>", input);
  const File file = file_in_memory("sheet", xml);
  EventLog at_once(file);
  if (!parse_plain_fragment(xml, at_once)) return;
  EventLog streamed(file);
  streamed.parse();
  require(at_once.events == streamed.events);
} catch (const Failure& failure) {
  require(failure.kind() == ErrorKind::BadFile);
}

}  // namespace upsert::fuzz
