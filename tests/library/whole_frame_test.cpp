// The law of whole input for a frame, which reaches the library as an Arrow stream.
#include <upsert/upsert.h>

#include <array>
#include <cerrno>
#include <vector>

#include "formats/arrow/c_data.h"
#include "tests/sources/whole_input_law.h"
#include "tests/support/database.h"

namespace upsert::test {
namespace {

/// Gives a round's records in batches of random sizes. In a faulty round, it fails at a random row or in place of its
/// end.
class RoundStream {
 public:
  explicit RoundStream(Round& round)
      : chance_(&round.chance),
        fails_(round.is_faulty),
        end_(fails_ ? round.chance.below(round.records.size() + 1) : round.records.size()) {
    for (const auto& [k, v] : round.records) {
      values_[0].push_back(k);
      values_[1].push_back(v);
    }
  }

  ArrowArrayStream stream() {
    return {[](ArrowArrayStream* self, ArrowSchema* out) {
              return static_cast<RoundStream*>(self->private_data)->describe(*out);
            },
            [](ArrowArrayStream* self, ArrowArray* out) {
              return static_cast<RoundStream*>(self->private_data)->give(*out);
            },
            [](ArrowArrayStream* /*self*/) { return "the reader failed"; },
            [](ArrowArrayStream* self) { self->release = nullptr; }, this};
  }

 private:
  int describe(ArrowSchema& out) {
    out = {.format = "+s", .n_children = 2, .children = field_list_.data(), .release = [](ArrowSchema* self) {
             self->release = nullptr;
           }};
    return 0;
  }

  int give(ArrowArray& out) {
    out = {};
    if (given_ == end_) return fails_ ? EIO : 0;
    const std::int64_t length = 1 + chance_->below(end_ - given_);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      buffers_.at(i) = {nullptr, &values_.at(i)[given_]};
      columns_.at(i) = {.length = length, .n_buffers = 2, .buffers = buffers_.at(i).data()};
    }
    given_ += static_cast<std::size_t>(length);
    out = {.length = length,
           .n_buffers = 1,
           .n_children = 2,
           .buffers = buffers_[0].data(),
           .children = column_list_.data(),
           .release = [](ArrowArray* self) { self->release = nullptr; }};
    return 0;
  }

  Chance* chance_;
  bool fails_;
  std::size_t end_;
  std::size_t given_ = 0;
  std::array<std::vector<std::int32_t>, 2> values_;
  std::array<std::array<const void*, 2>, 2> buffers_{};
  std::array<ArrowSchema, 2> fields_{{{.format = "i", .name = "k"}, {.format = "i", .name = "v"}}};
  std::array<ArrowArray, 2> columns_{};
  std::array<ArrowSchema*, 2> field_list_{&fields_.front(), &fields_.back()};
  std::array<ArrowArray*, 2> column_list_{&columns_.front(), &columns_.back()};
};

TEST(WholeInput, OfAFrameWhoseReaderFails) {
  TestDatabase db(Engine::Sqlite);
  db.execute("create table t(k int primary key, v int)");
  check_whole_input(db, 30, [&](Round& round) {
    RoundStream rows(round);
    ArrowArrayStream stream = rows.stream();
    Call call("load");
    call.set("db", db.url()).set("table", "t").add_stream(stream);
    if (round.syncs) call.set("mode", "sync").set("max_deletes", "100%");
    try {
      return call.run().exit;
    } catch (const Call::Error& error) {
      return error.report().exit;
    }
  });
}

}  // namespace
}  // namespace upsert::test
