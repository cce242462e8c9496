// Pages, searches and downloads of a run's rows. Each is made by a child process, so none holds up other requests.
#pragma once

#include <list>
#include <memory>

#include "apps/service/child_run.h"

namespace upsert {

/// Reads the parameters of a request for `list`. Throws an HttpError for one that is unknown or wrong.
ListRequest parse_list_request(List list, const HttpFields& query);

class ListReaders {
 public:
  static constexpr std::size_t kMostAtOnce = 8;

  /// `server` must outlive this object, and this object the tasks that it returns.
  explicit ListReaders(HttpServer& server) : server_(&server) {}

  /// The task answers with status 503 if too many others are being answered.
  std::unique_ptr<HttpTask> admit(RunOutputs files, ListRequest request);

  /// Breaks off all that are under way.
  void stop() const;

 private:
  class Task;

  void start(const RunOutputs& files, const ListRequest& request, HttpReply reply);

  HttpServer* server_;
  std::list<ChildRun> children_;
};

}  // namespace upsert
