#include "firmware-bridge/virtual/outlet.hpp"

#include <fcntl.h>
#include <pty.h>

#include "base/os/file_descriptor.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/mqtt/broker.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

class TerminalOutlet final : public Outlet {
 public:
  explicit TerminalOutlet(const std::optional<fs::path>& link) {
    termios raw{};
    cfmakeraw(&raw);
    raw.c_cflag |= CREAD | B115200;
    int master = -1;
    int slave = -1;
    if (openpty(&master, &slave, nullptr, &raw, nullptr) != 0) {
      throw Failure("cannot make a pseudo-terminal: {}", errno_text());
    }
    master_ = FileDescriptor(master);
    slave_ = FileDescriptor(slave);
    fcntl(master, F_SETFL, O_NONBLOCK);
    port_ = fs::read_symlink(fmt::format("/proc/self/fd/{}", slave));
    if (link) {
      make_link(fs::absolute(*link));
    }
  }
  TerminalOutlet(const TerminalOutlet&) = delete;
  TerminalOutlet& operator=(const TerminalOutlet&) = delete;
  ~TerminalOutlet() override {
    if (std::error_code ignored; link_ && fs::read_symlink(*link_, ignored) == port_) {
      fs::remove(*link_, ignored);
    }
  }

  [[nodiscard]] std::string source() const override { return "serial:" + link_.value_or(port_).string(); }
  void print(const std::string& text) override {
    if (write(master_.get(), text.data(), text.size()) != std::ssize(text)) {
      tcflush(slave_.get(), TCIFLUSH);
    }
  }
  void print_report(const std::string& pairs, const std::stop_token& /*stop*/) override {
    print(pairs + "\r\n");
  }

 private:
  /// Replaces an existing file only if it is a link to a pseudo-terminal, such as an earlier meter left.
  void make_link(const fs::path& link) {
    std::error_code error;
    if (fs::read_symlink(link, error).parent_path() == port_.parent_path()) {
      fs::remove(link, error);
    }
    fs::create_symlink(port_, link, error);
    if (error) {
      throw InputError("cannot make the link {}: {}", link.string(), error.message());
    }
    link_ = link;
  }

  FileDescriptor master_;
  /// This stays open, so that the terminal outlives each reader.
  FileDescriptor slave_;
  fs::path port_;
  std::optional<fs::path> link_;
};

class BrokerOutlet final : public Outlet {
 public:
  BrokerOutlet(const std::string& url, const std::stop_token& stop)
      : url_(url), broker_(parse_source_url(url)) {
    broker_.require_topic();
    broker_.load_credentials();
    broker_.connect(stop);
  }

  [[nodiscard]] std::string source() const override { return url_; }

  void print_report(const std::string& pairs, const std::stop_token& stop) override {
    try {
      // A report that had to wait for the connection would be late, so it is dropped.
      if (std::exchange(is_lost_, false)) {
        broker_.connect(stop);
        return;
      }
      for (const std::string& pair : split(pairs, ',')) {
        const auto parts = split(pair, ':');
        broker_.send(broker_.topic() + "/" + parts.at(0), parts.at(1));
      }
    } catch (const std::runtime_error&) {
      is_lost_ = true;
    }
  }

 private:
  std::string url_;
  Broker broker_;
  bool is_lost_ = false;
};

}  // namespace

std::unique_ptr<Outlet> make_terminal_outlet(const std::optional<fs::path>& link) {
  return std::make_unique<TerminalOutlet>(link);
}

std::unique_ptr<Outlet> make_broker_outlet(const std::string& url, const std::stop_token& stop) {
  return std::make_unique<BrokerOutlet>(url, stop);
}

}  // namespace wattbench
