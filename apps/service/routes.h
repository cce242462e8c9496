// The service's routing and authorisation. docs/openapi.yaml describes the same API.
#pragma once

#include <string>

#include "apps/service/http.h"
#include "apps/service/list_readers.h"
#include "apps/service/run_queue.h"

namespace upsert {

class Routes {
 public:
  /// The references must outlive this object.
  Routes(const ServedJob& job, const RunStore& store, RunQueue& queue, ListReaders& readers, std::string token);

  /// Throws an HttpError to refuse the request.
  HttpRouting route(const HttpRequest& request) const;

 private:
  void authorise(const HttpRequest& request) const;
  HttpRouting post_load(const HttpRequest& request) const;
  HttpRouting post_undo(const HttpRequest& request) const;
  HttpRouting route_run(const HttpRequest& request) const;
  HttpRouting get_list(const HttpRequest& request, List list) const;
  std::string runs_json() const;
  std::string loads_json() const;

  const ServedJob* job_;
  const RunStore* store_;
  RunQueue* queue_;
  ListReaders* readers_;
  std::string token_;
  std::string page_;
};

}  // namespace upsert
