#include "apps/service/list_readers.h"

#include <fmt/format.h>

#include <set>

#include "core/base/text.h"
#include "loader/options/option.h"

namespace upsert {
namespace {

constexpr std::uint64_t kUsualPage = 100;
constexpr std::uint64_t kLargestPage = 1000;

struct ListType {
  std::string_view ending;
  std::string_view content_type;
  bool is_download;
};

/// In the order of ListFormat.
constexpr std::array kListTypes{
    ListType{"json", "application/json", false}, ListType{"html", kHtmlType, false},
    ListType{"csv", "text/csv; charset=utf-8", true},
    ListType{"xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", true}};

const ListType& type_of(ListFormat format) { return kListTypes.at(static_cast<std::size_t>(format)); }

void read_list_parameter(const std::string& name, const std::string& value, ListRequest& request) {
  if (name == "search") {
    if (!is_utf8(value)) throw_expected("UTF-8");
    request.choice.search = value;
  } else if (name == "kinds") {
    std::vector<std::string> kinds;
    read_list(value, kinds);
    for (const std::string& kind : kinds) {
      const auto* known = std::ranges::find(kListedKindNames, kind);
      if (known == kListedKindNames.end()) throw_expected("some of update, insert and delete, with commas");
      request.choice.kinds.push_back(static_cast<ListedKind>(known - kListedKindNames.begin()));
    }
  } else if (name == "offset") {
    request.choice.offset = read_count(value);
  } else if (name == "limit") {
    request.choice.limit = read_count(value, 0, kLargestPage);
  } else if (name == "format") {
    const auto* type = std::ranges::find(kListTypes, value, &ListType::ending);
    if (type == kListTypes.end()) throw_expected("json, html, csv or xlsx");
    request.format = static_cast<ListFormat>(type - kListTypes.begin());
  } else {
    throw_expected("search, kinds, offset, limit or format");
  }
}

HttpResponse list_response(ChildRun& child, const ListRequest& request, std::shared_ptr<const File> rows) try {
  if (const std::string error = child.list_error(); !error.empty()) {
    throw HttpError(HttpStatus::Failed,
                    request.format == ListFormat::Xlsx ? error + "; download the rows as .csv instead" : error);
  }
  const ListType& type = type_of(request.format);
  HttpResponse response{.content_type = type.content_type, .file = std::move(rows)};
  if (type.is_download) {
    response.fields = {
        {"Content-Disposition", fmt::format("attachment; filename=\"{}.{}\"",
                                            kListNames.at(static_cast<std::size_t>(request.list)), type.ending)}};
  }
  return response;
} catch (const std::exception&) {
  return response_to_current_exception();
}

}  // namespace

ListRequest parse_list_request(List list, const HttpFields& query) {
  ListRequest request{list};
  std::set<std::string> given;
  for (const auto& [name, value] : query) {
    try {
      if (!given.insert(name).second) throw_expected("it only once");
      read_list_parameter(name, value, request);
    } catch (const Failure& failure) {
      throw unknown_parameter(name, value, failure.what());
    }
  }
  if (!given.contains("limit") && !type_of(request.format).is_download) request.choice.limit = kUsualPage;
  return request;
}

class ListReaders::Task final : public HttpTask {
 public:
  Task(ListReaders& readers, RunOutputs files, ListRequest request)
      : readers_(&readers), files_(std::move(files)), request_(std::move(request)) {}

  void take(std::string_view /*piece_of_body*/) override {}
  void finish(HttpReply reply) override { readers_->start(files_, request_, std::move(reply)); }

 private:
  ListReaders* readers_;
  RunOutputs files_;
  ListRequest request_;
};

std::unique_ptr<HttpTask> ListReaders::admit(RunOutputs files, ListRequest request) {
  return std::make_unique<Task>(*this, std::move(files), std::move(request));
}

void ListReaders::start(const RunOutputs& files, const ListRequest& request, HttpReply reply) {
  if (children_.size() >= kMostAtOnce) throw unavailable("too many lists are being read; try again in a moment");
  const auto rows = std::make_shared<const File>(File::temporary());
  const auto child = children_.emplace(children_.end(), request, files, *rows);
  child->when_ended(*server_, [this, child, request, rows, reply = std::move(reply)] {
    reply(list_response(*child, request, rows));
    children_.erase(child);
  });
}

void ListReaders::stop() const {
  for (const ChildRun& child : children_) child.stop();
}

}  // namespace upsert
