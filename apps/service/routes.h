// The service's routing and authorisation. docs/openapi.yaml describes the same API.
#pragma once

#include <string>

#include "apps/service/http.h"
#include "apps/service/run_queue.h"

namespace upsert {

class Routes {
 public:
  /// `job` and `queue` must outlive this object.
  Routes(const ServedJob& job, RunQueue& queue, std::string token);

  /// Throws an HttpError to refuse the request.
  HttpRouting route(const HttpRequest& request) const;

 private:
  void authorise(const HttpRequest& request) const;
  HttpRouting post_load(const HttpRequest& request) const;
  const History::KeptReport& report(const std::string& id) const;
  std::string loads_json() const;

  const ServedJob* job_;
  RunQueue* queue_;
  std::string token_;
  std::string page_;
};

}  // namespace upsert
