#include "tests/service/web_driver.h"

#include <fmt/format.h>
#include <unistd.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "tests/support/process.h"
#include "tests/support/scratch.h"

namespace upsert::test {
namespace {

constexpr std::string_view kChromiumFlags =
    R"("--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
       "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
       "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
       "--blink-settings=preferredColorScheme=0")";

constexpr std::string_view kFirefoxPreferences = R"(
user_pref("app.normandy.enabled", false);
user_pref("app.update.disabledForTesting", true);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.region.network.url", "");
user_pref("browser.safebrowsing.downloads.enabled", false);
user_pref("browser.safebrowsing.malware.enabled", false);
user_pref("browser.safebrowsing.phishing.enabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("extensions.systemAddon.update.enabled", false);
user_pref("extensions.update.enabled", false);
user_pref("layout.css.prefers-color-scheme.content-override", 0);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.trr.mode", 5);
user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");
user_pref("toolkit.telemetry.enabled", false);
user_pref("toolkit.telemetry.unified", false);
)";

/// How to start one kind of browser.
struct BrowserKind {
  Arguments command;
  std::string before_port;  ///< What it prints when it listens.
  std::string capabilities = "{}";
};

BrowserKind choose_browser(const Scratch& folder) {
  if (const char* firefox = std::getenv("UPSERT_TEST_FIREFOX")) {
    folder.write("profile/user.js", kFirefoxPreferences);
    return {{firefox, "--headless", "--no-remote", "--remote-debugging-port=0", "--profile", folder.path("profile")},
            "listening on ws://127.0.0.1:"};
  }
  const char* as_root = ::geteuid() == 0 ? R"(, "--no-sandbox")" : "";  // It will not start otherwise.
  return {{CHROMEDRIVER, "--port=0"},
          "started successfully on port ",
          fmt::format(R"({{"goog:chromeOptions": {{"binary": "{}", "args": [{}{}]}}}})", CHROMIUM, kChromiumFlags,
                      as_root)};
}

Arguments logged(Arguments command) {
  command.insert(command.begin(), {"sh", "-c", R"(exec "$@" >log 2>&1)", "sh"});
  return command;
}

class WebDriver {
 public:
  WebDriver()
      : kind_(choose_browser(folder_)),
        // Firefox heeds the preference for its remote settings only with the last of these.
        process_(logged(kind_.command), {.environment = {{"HOME", folder_.path()},
                                                         {"TMPDIR", folder_.path()},
                                                         {"TZ", "Asia/Tokyo"},
                                                         {"MOZ_DISABLE_NONLOCAL_CONNECTIONS", "1"}},
                                         .folder = folder_.path()}) {
    const std::uint16_t port = await_port();
    socket_.next_layer().connect({boost::asio::ip::address_v4::loopback(), port});
    socket_.next_layer().set_option(boost::asio::ip::tcp::no_delay(true));
    socket_.handshake(fmt::format("127.0.0.1:{}", port), "/session");
    call("session.new", fmt::format(R"({{"capabilities": {{"alwaysMatch": {}}}}})", kind_.capabilities));
    call("session.subscribe", R"({"events": ["log.entryAdded"]})");
    call("script.addPreloadScript", R"js({"functionDeclaration":
         "() => addEventListener('securitypolicyviolation', (event) => console.error(event.violatedDirective))"})js");
  }

  // Its helpers must be gone too before their folder can be removed.
  ~WebDriver() {
    for (const pid_t pid : process_.descendants()) ::kill(pid, SIGKILL);
    process_.signal(SIGKILL);
    wait_until("the browser's end", [&] { return !process_.running() && process_.descendants().empty(); });
  }

  Json call(std::string_view method, std::string_view parameters) {
    socket_.write(boost::asio::buffer(
        fmt::format(R"({{"id": {}, "method": "{}", "params": {}}})", ++calls_, method, parameters)));
    for (;;) {
      boost::beast::flat_buffer buffer;
      socket_.read(buffer);
      const Json message(boost::beast::buffers_to_string(buffer.data()));
      if (message.at("/type") == "success") return Json(message.at("/result"));
      if (message.at("/type") == "error")
        throw std::runtime_error(fmt::format("{}: {}", method, message.at("/message")));
      if (message.at("/params/level") == "error") errors_ += message.at("/params/text") + '\n';
    }
  }

  std::string take_errors() { return std::exchange(errors_, {}); }

 private:
  std::uint16_t await_port() const {
    std::string log;
    wait_until("the browser's start", [&] {
      log = folder_.read("log");
      if (!process_.running()) throw std::runtime_error("the browser ended: " + log);
      return log.find('\n', log.find(kind_.before_port)) != std::string::npos;
    });
    return static_cast<std::uint16_t>(std::stoi(log.substr(log.find(kind_.before_port) + kind_.before_port.size())));
  }

  Scratch folder_;
  BrowserKind kind_;
  Process process_;
  boost::asio::io_context io_;
  boost::beast::websocket::stream<boost::asio::ip::tcp::socket, false> socket_{io_};
  int calls_ = 0;
  std::string errors_;
};

WebDriver& shared_driver() {
  static WebDriver driver;
  return driver;
}

}  // namespace

Json ask_browser(std::string_view method, std::string_view parameters) {
  return shared_driver().call(method, parameters);
}

std::string take_browser_errors() { return shared_driver().take_errors(); }

}  // namespace upsert::test
