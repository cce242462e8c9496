#include "apps/service/routes.h"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <boost/json/array.hpp>
#include <climits>
#include <map>
#include <set>

#include "apps/service/page.h"
#include "core/base/text.h"
#include "loader/options/modes.h"
#include "loader/reports/html_page.h"
#include "loader/reports/json_output.h"

namespace upsert {
namespace {

constexpr std::string_view kMetricsType = "text/plain; version=0.0.4; charset=utf-8";

/// Whether the request has this path, in which `*` is any one part. If so, it must also have this `method`.
bool asks_for(const HttpRequest& request, const std::string& method, std::initializer_list<std::string_view> path) {
  const auto fits = [](std::string_view wanted, std::string_view part) { return wanted == "*" || wanted == part; };
  if (!std::ranges::equal(path, request.path, fits)) return false;
  if (request.method == method || (request.method == "HEAD" && method == "GET")) return true;
  throw HttpError(HttpStatus::MethodNotAllowed, "this address takes " + method, {{"Allow", method}});
}

bool is_boolean(const std::string& value) { return value == "true" || value == "false"; }

void refuse_parameters(const HttpRequest& request) {
  if (request.query.empty()) return;
  throw unknown_parameter(request.query.front().first, request.query.front().second,
                          "this address takes no parameters");
}

std::string upload_name(std::string_view given) {
  const std::string_view name = given.substr(given.find_last_of("/\\") + 1);
  if (name.empty() || name.size() > NAME_MAX) throw HttpError(HttpStatus::BadRequest, "file= needs a file's name");
  return printable(name);
}

}  // namespace

Routes::Routes(const ServedJob& job, const RunStore& store, RunQueue& queue, ListReaders& readers, std::string token)
    : job_(&job),
      store_(&store),
      queue_(&queue),
      readers_(&readers),
      token_(std::move(token)),
      page_(html_page({"upsert", std::string(kPageBody), kPageStyle,
                       fmt::format("{}{}{}{}", kPageCallsScript, kPageListsScript, kPageRunsScript, kPageScript),
                       true})) {}

HttpRouting Routes::route(const HttpRequest& request) const {
  using enum HttpStatus;
  if (asks_for(request, "GET", {})) return HttpResponse{Ok, page_, kHtmlType};
  if (asks_for(request, "GET", {"healthz"})) return HttpResponse{Ok, "ok\n", "text/plain"};
  authorise(request);
  if (asks_for(request, "GET", {"metrics"})) return HttpResponse{Ok, queue_->metrics_text(), kMetricsType};
  if (asks_for(request, "GET", {"loads"})) return HttpResponse{Ok, loads_json()};
  if (asks_for(request, "POST", {"loads", "*"})) return post_load(request);
  if (asks_for(request, "GET", {"runs"})) return HttpResponse{Ok, runs_json()};
  return route_run(request);
}

HttpRouting Routes::route_run(const HttpRequest& request) const {
  using enum HttpStatus;
  const std::string id = request.path.size() > 1 ? request.path[1] : "";
  if (asks_for(request, "GET", {"runs", "*"})) return HttpResponse{Ok, queue_->json_of(store_->get(id))};
  if (asks_for(request, "GET", {"runs", "*", "report"}))
    return HttpResponse{Ok, store_->get(id).html.page(), kHtmlType};
  for (std::size_t list = 0; list < kListNames.size(); ++list) {
    if (asks_for(request, "GET", {"runs", "*", kListNames.at(list)})) return get_list(request, static_cast<List>(list));
  }
  if (asks_for(request, "POST", {"runs", "*", "undo"})) return post_undo(request);
  if (asks_for(request, "POST", {"runs", "*", "apply"})) {
    refuse_parameters(request);
    return queue_->admit_apply(id);
  }
  if (asks_for(request, "POST", {"runs", "*", "discard"})) {
    refuse_parameters(request);
    queue_->discard(id);
    return HttpResponse{Ok, queue_->json_of(store_->get(id))};
  }
  throw HttpError(NotFound, "there is nothing at this address");
}

void Routes::authorise(const HttpRequest& request) const {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view given = request.authorization;
  if (given.size() == kScheme.size() + token_.size() &&
      equal_ignoring_ascii_case(given.substr(0, kScheme.size()), kScheme) &&
      CRYPTO_memcmp(given.data() + kScheme.size(), token_.data(), token_.size()) == 0) {
    return;
  }
  throw HttpError(HttpStatus::Unauthorized, "the token is missing or wrong", {{"WWW-Authenticate", "Bearer"}});
}

HttpRouting Routes::post_load(const HttpRequest& request) const {
  const LoadOptions* load = job_->find_load(request.path[1]);
  if (load == nullptr) throw HttpError(HttpStatus::NotFound, "there is no load " + in_quotes(request.path[1]));
  std::string file = "-";
  bool dry_run = false;
  Answers answers;
  std::set<std::string> given;
  for (const auto& [name, value] : request.query) {
    if (!given.insert(name).second) throw unknown_parameter(name, value, "a parameter may be given only once");
    if (name == "file") {
      file = upload_name(value);
    } else if (name == "dry_run" && is_boolean(value)) {
      dry_run = value == "true";
    } else if (is_question(name)) {
      answers.emplace_back(name, value);
    } else {
      throw unknown_parameter(name, value,
                              "a load takes file=NAME, dry_run=true or false, sheet, encoding, dates and decimal");
    }
  }
  try {
    with_answers(*load, answers);
  } catch (const Failure& failure) {
    throw HttpError(HttpStatus::BadRequest, failure.what());
  }
  return queue_->admit_load(*load, file, std::move(answers), dry_run);
}

HttpRouting Routes::post_undo(const HttpRequest& request) const {
  std::map<std::string, bool> given;
  for (const auto& [name, value] : request.query) {
    if ((name != "dry_run" && name != "skip_conflicts") || !is_boolean(value) ||
        !given.emplace(name, value == "true").second)
      throw unknown_parameter(name, value, "an undo takes dry_run and skip_conflicts, each once, as true or false");
  }
  return queue_->admit_undo(request.path[1], given["dry_run"], given["skip_conflicts"]);
}

HttpRouting Routes::get_list(const HttpRequest& request, List list) const {
  const KeptRun& run = store_->get(request.path[1]);
  ListRequest wanted = parse_list_request(list, request.query);
  if (!store_->has_files(run)) throw HttpError(HttpStatus::Gone, "this run's rows are no longer kept");
  return readers_->admit(store_->open_files(run), std::move(wanted));
}

std::string Routes::runs_json() const {
  std::string list;
  for (const KeptRun& run : store_->runs()) list.append(list.empty() ? "" : ",").append(queue_->json_of(run));
  return "[" + list + "]";
}

std::string Routes::loads_json() const {
  boost::json::array loads;
  for (const LoadOptions& load : job_->loads()) {
    boost::json::array key;
    for (const std::string& column : load.key) key.emplace_back(json_text(column));
    boost::json::object offer{{"name", json_text(load.name)},
                              {"table", json_text(load.table)},
                              {"mode", load.mode.name},
                              {"key", std::move(key)}};
    const std::vector<std::string> scope = label_for(load).target.scope;
    if (!scope.empty()) offer["scope"] = boost::json::array(scope.begin(), scope.end());
    loads.emplace_back(std::move(offer));
  }
  return serialise(loads);
}

}  // namespace upsert
