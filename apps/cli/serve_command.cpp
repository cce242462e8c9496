#include "apps/cli/command.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "apps/common/process.h"
#include "apps/common/terminal.h"
#include "apps/service/routes.h"
#include "loader/options/declarations.h"
#include "loader/options/job.h"

namespace upsert {
namespace {

constexpr std::size_t kTokenBytes = 24;
constexpr std::uint64_t kMostParallelRuns = 32;

void read_address(const std::string& text, HttpSettings& http) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos || colon == 0) throw_expected("a host and a port, such as 127.0.0.1:8080");
  http.port = std::to_string(read_count(text.substr(colon + 1), 0, UINT16_MAX));
  http.host = text.substr(0, colon);
  if (http.host.starts_with('[') && http.host.ends_with(']')) http.host = http.host.substr(1, http.host.size() - 2);
}

struct ServiceSettings {
  HttpSettings http;
  QueueSettings queue;
  StoreSettings store;
  std::size_t parallel = 1;
};

OptionGroup declare_service_options(ServiceSettings& service) {
  return {
      "Service",
      {{"listen", "HOST:PORT", "Where to take requests. Port 0 is any free one. Default: 127.0.0.1:8080.",
        [&](const std::string& text) { read_address(text, service.http); }},
       {"max-upload", "SIZE", "The largest file that a request may bring. Default: 4G.",
        [&](const std::string& text) { service.http.max_body = read_size(text); }},
       {"queue", "N", "How many requests may be uploading, waiting or running at once. Default: 32.",
        [&](const std::string& text) { service.queue.places = read_count(text, 1, HttpServer::kMostConnections / 2); }},
       {"parallel", "N", "How many loads of different PostgreSQL tables may run at once. Default: 1.",
        [&](const std::string& text) { service.parallel = read_count(text, 1, kMostParallelRuns); }},
       {"state", "FOLDER", "Keep runs, previews and changes in this folder, so that they outlast a restart.",
        [&](const std::string& text) { service.store.state = text; }},
       {"max-previews", "SIZE", "The room for the changes of previews and commits. Default: 4G.",
        [&](const std::string& text) { service.store.file_bytes = read_size(text); }},
       {"no-undo", "", "Keep no rows or changes of a load that has no preview, which makes it faster.",
        [&](const std::string&) { service.queue.keeps_rows = false; }},
       {"timeout", "SECONDS", "How long a client may idle, or take over 64 KiB of its file. Default: 30.",
        [&](const std::string& text) { service.http.timeout = std::chrono::duration<double>(read_seconds(text)); }}}};
}

/// A token is printed only if it was generated here, since the user has no other way to learn it.
std::string take_or_make_token() {
  const char* given = std::getenv("UPSERT_TOKEN");
  if (given != nullptr && *given != '\0') return given;
  std::string token = random_hex(kTokenBytes);
  print(STDOUT_FILENO, fmt::format("UPSERT_TOKEN is not set, so the token is {}\n", token));
  return token;
}

class ServeCommand final : public Command {
 public:
  CommandInfo info() const override {
    return {"serve", "Offer a job file's loads over HTTP, with a page", "JOB",
            "A TOML file. The flags override its own, and a request's body takes the place of a load's file."};
  }

  OptionGroups options() override {
    return {declare_service_options(settings_), declare_job_options(variables_),
            without(declare_common_options(job_.run), "json"), declare_record_options(job_.run),
            declare_tuning_options(job_.run)};
  }

  int run(const std::vector<std::string>& operands, const std::function<void()>& apply_flags) override {
    apply_flags();  // Reading the job file needs --var and --db. The second call lets flags override the file.
    job_ = read_job_file(operands.front(), variables_, !job_.run.database.empty(), {}, true);
    apply_flags();
    fill_in_database(job_.run);
    serve(ServedJob(job_, settings_.parallel));
    return EXIT_SUCCESS;
  }

 private:
  void serve(const ServedJob& job) const {
    const File interrupts = watch_signals({SIGINT, SIGTERM});
    RunStore store(settings_.store);
    HttpServer server(settings_.http);
    RunQueue queue(job, settings_.queue, store, server);
    ListReaders readers(server);
    const Routes routes(job, store, queue, readers, take_or_make_token());
    server.when_readable(interrupts, [&] {
      server.stop();
      queue.stop();
      readers.stop();
    });
    print(STDOUT_FILENO, fmt::format("listening on {}\n", server.url()));
    server.run([&](const HttpRequest& request) { return routes.route(request); });
  }

  Job job_;
  std::vector<Assignment> variables_;
  ServiceSettings settings_;
};

}  // namespace

std::unique_ptr<Command> make_serve_command() { return std::make_unique<ServeCommand>(); }

}  // namespace upsert
