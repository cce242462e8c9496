#include "apps/service/http_server.h"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <list>
#include <optional>
#include <tuple>

#include "core/base/problem.h"

namespace upsert {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using RequestParser = http::request_parser<http::buffer_body>;

constexpr std::size_t kPieceOfBody = 64U << 10U;

/// Failures of a socket are everyday events, so they are stored and not thrown.
auto storing(error_code& error) { return asio::redirect_error(asio::use_awaitable, error); }

/// Only a bug in the server lets an exception escape a coroutine, so the exception is rethrown from the event loop.
void spawn(asio::io_context& io, awaitable<void> coroutine) {
  asio::co_spawn(io, std::move(coroutine), [](const std::exception_ptr& fault) {
    if (fault) std::rethrow_exception(fault);
  });
}

std::string head_of(const HttpResponse& response, bool keep_alive) {
  const auto code = static_cast<unsigned>(response.status);
  std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n"
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\n",
      code, std::string_view(http::obsolete_reason(http::int_to_status(code))), response.content_type,
      response.file ? response.file->size() : response.body.size(), keep_alive ? "keep-alive" : "close");
  for (const auto& [name, value] : response.fields) head += fmt::format("{}: {}\r\n", name, value);
  return head + "\r\n";
}

/// Serves one client's requests in turn. Closing the socket, as the deadline does, ends any pending wait.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  using Clock = std::chrono::steady_clock;

  HttpConnection(tcp::socket socket, const HttpSettings& settings, const HttpServer::Router& router)
      : socket_(std::move(socket)), timer_(socket_.get_executor()), settings_(&settings), router_(&router) {
    std::ignore = socket_.set_option(tcp::no_delay(true), error_);
  }

  awaitable<void> converse() {
    while (keep_alive_) co_await exchange();
    co_await linger();
    close();
  }

  /// When the last request arrived. The maximum time point if the connection has a task or is closed, so that it is
  /// never evicted.
  Clock::time_point idle_since() const {
    return task_ || !socket_.is_open() ? Clock::time_point::max() : last_request_;
  }

  void close() {
    error_code ignored;
    std::ignore = socket_.close(ignored);
    timer_.cancel();
  }

  void close_once_answered() {
    stopping_ = true;
    if (!is_owed_answer_) close();
  }

 private:
  awaitable<void> exchange() {
    RequestParser parser;
    parser.body_limit(UINT64_MAX);  // The size is judged only once the router has let the request in.
    HttpResponse response;
    try {
      response = co_await respond(parser);
    } catch (const std::exception&) {
      response = response_to_current_exception();
    }
    task_.reset();
    keep_alive_ = !error_ && !stopping_ && parser.is_done() && parser.keep_alive();
    std::string message = head_of(response, keep_alive_);
    const bool wants_body = parser.get().method() != http::verb::head;
    if (wants_body) message += response.body;
    // A client that sent nothing gets no response.
    if (parser.got_some()) co_await send(message);
    if (wants_body && response.file) co_await send_file(*response.file);
    is_owed_answer_ = false;
    keep_alive_ = keep_alive_ && !error_ && !stopping_;
  }

  awaitable<HttpResponse> respond(RequestParser& parser) {
    renew_deadline();
    co_await http::async_read_header(socket_, buffer_, parser, storing(error_));
    check_reading();
    last_request_ = Clock::now();
    const auto& head = parser.get();
    HttpRouting routing =
        (*router_)(HttpRequest::parse(head.method_string(), head.target(), head[http::field::authorization]));
    if (auto* response = std::get_if<HttpResponse>(&routing)) co_return std::move(*response);

    task_ = std::get<std::unique_ptr<HttpTask>>(std::move(routing));
    co_await receive_body(parser);
    is_owed_answer_ = true;
    std::optional<HttpResponse> answer;
    timer_.expires_at(Clock::time_point::max());
    task_->finish([&](HttpResponse response) {
      answer = std::move(response);
      timer_.cancel();
    });
    error_code cancelled;
    if (!answer) co_await timer_.async_wait(storing(cancelled));
    co_return std::move(*answer);
  }

  awaitable<void> receive_body(RequestParser& parser) {
    check_size(parser.content_length().value_or(0));
    if (boost::beast::iequals(parser.get()[http::field::expect], "100-continue")) {
      co_await send("HTTP/1.1 100 Continue\r\n\r\n");
    }
    buffer_.reserve(kPieceOfBody);  // Beast reads only as much at once as there is room for.
    std::vector<char> piece(kPieceOfBody);
    http::buffer_body::value_type& room = parser.get().body();
    for (std::uint64_t size = 0; !parser.is_done();) {
      room.data = piece.data();
      room.size = piece.size();
      renew_deadline();
      co_await http::async_read(socket_, buffer_, parser, storing(error_));
      if (error_ == http::error::need_buffer) error_.clear();
      check_reading();
      size += piece.size() - room.size;
      check_size(size);
      task_->take({piece.data(), piece.size() - room.size});
    }
  }

  void check_reading() const {
    // A read that was done just before the socket was closed reports no error.
    if (!error_ && socket_.is_open()) return;
    throw HttpError(error_ == http::error::header_limit ? HttpStatus::HeadTooLarge : HttpStatus::BadRequest,
                    "the request cannot be read: " + error_.message());
  }

  void check_size(std::uint64_t size) const {
    if (size <= settings_->max_body) return;
    throw HttpError(
        HttpStatus::TooLarge,
        fmt::format("the file is larger than the service's `max-upload`, {} bytes"_msg, settings_->max_body));
  }

  awaitable<void> send(std::string_view bytes) {
    renew_deadline();
    co_await asio::async_write(socket_, asio::buffer(bytes), storing(error_));
  }

  awaitable<void> send_file(const File& file) {
    std::vector<char> piece(kPieceOfBody);
    for (std::uint64_t offset = 0; !error_ && !stopping_ && offset < file.size(); offset += piece.size()) {
      const std::string_view bytes(piece.data(), file.read_at(offset, piece));
      co_await send(bytes);
    }
  }

  /// Closing with bytes unread resets the connection, and a client that is still sending would lose its answer.
  awaitable<void> linger() {
    std::ignore = socket_.shutdown(tcp::socket::shutdown_send, error_);
    renew_deadline();
    buffer_.clear();
    while (!error_ && !stopping_) co_await socket_.async_read_some(buffer_.prepare(kPieceOfBody), storing(error_));
  }

  void renew_deadline() {
    timer_.expires_after(std::chrono::duration_cast<Clock::duration>(settings_->timeout));
    timer_.async_wait([self = shared_from_this()](error_code) {
      if (self->timer_.expiry() <= Clock::now()) self->close();
    });
  }

  tcp::socket socket_;
  /// The deadline. While a task runs, the task's reply cancels this timer to wake the coroutine.
  asio::steady_timer timer_;
  const HttpSettings* settings_;
  const HttpServer::Router* router_;
  boost::beast::flat_buffer buffer_{2 * kPieceOfBody};
  error_code error_;
  std::unique_ptr<HttpTask> task_;
  Clock::time_point last_request_ = Clock::now();
  bool keep_alive_ = true;
  bool is_owed_answer_ = false;
  bool stopping_ = false;
};

tcp::acceptor listen_on(asio::io_context& io, const HttpSettings& settings) {
  try {
    return {io, tcp::resolver(io).resolve(settings.host, settings.port).begin()->endpoint()};
  } catch (const boost::system::system_error& error) {
    throw setup_error("system-error"_code,
                      fmt::format("cannot listen on {}:{}: {}", settings.host, settings.port, error.code().message()),
                      "`listen` needs another address"_msg);
  }
}

}  // namespace

class HttpServer::Loop {
 public:
  explicit Loop(HttpSettings settings) : settings_(std::move(settings)), acceptor_(listen_on(io_, settings_)) {}

 private:
  friend class HttpServer;

  awaitable<void> accept() {
    asio::steady_timer pause(io_);
    for (error_code error; acceptor_.is_open();) {
      tcp::socket socket(io_);
      co_await acceptor_.async_accept(socket, storing(error));
      if (!acceptor_.is_open()) break;
      if (error || connections_.size() >= kMostConnections) close_idlest();
      if (!error) {
        connections_.push_back(std::make_shared<HttpConnection>(std::move(socket), settings_, router_));
        spawn(io_, attend(std::prev(connections_.end())));
      } else {  // Out of descriptors, most likely.
        pause.expires_after(std::chrono::milliseconds(50));
        co_await pause.async_wait(storing(error));
      }
    }
  }

  awaitable<void> attend(std::list<std::shared_ptr<HttpConnection>>::iterator connection) {
    co_await (*connection)->converse();
    connections_.erase(connection);
  }

  void close_idlest() {
    const auto idlest = std::ranges::min_element(connections_, {}, &HttpConnection::idle_since);
    if (idlest != connections_.end() && (*idlest)->idle_since() != HttpConnection::Clock::time_point::max()) {
      (*idlest)->close();
    }
  }

  HttpSettings settings_;
  Router router_;
  asio::io_context io_{1};
  tcp::acceptor acceptor_;
  std::list<std::shared_ptr<HttpConnection>> connections_;
};

HttpServer::HttpServer(const HttpSettings& settings) : loop_(std::make_unique<Loop>(settings)) {}
HttpServer::~HttpServer() = default;

std::string HttpServer::url() const {
  const tcp::endpoint local = loop_->acceptor_.local_endpoint();
  const std::string host = local.address().to_string();
  return fmt::format("http://{}:{}", local.address().is_v6() ? "[" + host + "]" : host, local.port());
}

void HttpServer::run(Router router) {
  loop_->router_ = std::move(router);
  spawn(loop_->io_, loop_->accept());
  loop_->io_.run();
}

void HttpServer::stop() {
  loop_->acceptor_.close();
  for (const std::shared_ptr<HttpConnection>& connection : loop_->connections_) connection->close_once_answered();
}

void HttpServer::when_readable(const File& file, std::function<void()> then) {
  const auto watch = std::make_shared<asio::posix::stream_descriptor>(loop_->io_, file.descriptor());
  watch->async_wait(asio::posix::stream_descriptor::wait_read,
                    [this, &file, watch, then = std::move(then)](error_code) {
                      watch->release();  // The File still owns the descriptor.
                      // A socket that was closed while a fork still held it stays in epoll, and its events can wake
                      // this wait.
                      pollfd ready{.fd = file.descriptor(), .events = POLLIN};
                      ::poll(&ready, 1, 0) > 0 ? then() : when_readable(file, then);
                    });
}

}  // namespace upsert
