#include "apps/service/http.h"

#include <algorithm>

#include "core/base/text.h"
#include "loader/reports/json_output.h"

namespace upsert {
namespace {

/// Removes what comes before the first `mark`, and the mark, from `text`, and returns the former.
std::string_view take_until(std::string_view& text, char mark) {
  const std::string_view part = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

/// `plus` is what a `+` stands for.
std::string percent_decoded(std::string_view text, char plus) {
  Bytes decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded.push_back(text[i] == '+' ? plus : text[i]);
    } else if (i + 2 < text.size() && append_unhexed(decoded, text.substr(i + 1, 2))) {
      i += 2;
    } else {
      throw HttpError(HttpStatus::BadRequest, "a % in the address is not followed by two hexadecimal digits");
    }
  }
  return std::string(decoded.view());
}

}  // namespace

HttpRequest HttpRequest::parse(std::string method, std::string_view target, std::string authorization) {
  if (!target.starts_with('/')) throw HttpError(HttpStatus::BadRequest, "the address does not start with /");
  HttpRequest request{.method = std::move(method), .authorization = std::move(authorization)};
  for (std::string_view path = take_until(target, '?').substr(1); !path.empty();) {
    request.path.push_back(percent_decoded(take_until(path, '/'), '+'));
  }
  while (!target.empty()) {
    std::string_view value = take_until(target, '&');
    const std::string_view name = take_until(value, '=');
    request.query.emplace_back(percent_decoded(name, ' '), percent_decoded(value, ' '));
  }
  return request;
}

HttpResponse HttpError::response() const {
  return {.status = status_, .body = serialise(boost::json::object{{"error", json_text(what())}}), .fields = fields_};
}

HttpResponse response_to_current_exception() {
  try {
    throw;
  } catch (const HttpError& error) {
    return error.response();
  } catch (const std::exception& error) {
    return HttpError(HttpStatus::Failed, error.what()).response();
  }
}

}  // namespace upsert
