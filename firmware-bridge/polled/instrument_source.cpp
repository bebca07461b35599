#include "firmware-bridge/polled/instrument_source.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "base/os/child_process.hpp"
#include "base/os/sysfs.hpp"
#include "base/os/wait.hpp"
#include "base/text/limits.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/polled/meter_messages.hpp"
#include "firmware-bridge/decoders/polled/poller.hpp"
#include "firmware-bridge/polled/line_reader.hpp"

namespace wattbench {
namespace {

constexpr Nanoseconds first_login_pause = 2s;
constexpr Nanoseconds longest_login_pause = 10min;
/// A busy machine may take this long to start a program or to pass on its answer.
constexpr Nanoseconds driver_allowance = 10s;

/// One run of wattbench-meter.
class MeterProgram {
 public:
  MeterProgram(const std::string& action, const std::string& url, Nanoseconds timeout) : timeout_(timeout) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw Failure("cannot start wattbench-meter: {}", errno_text());
    }
    link_ = FileDescriptor(ends[0]);
    const FileDescriptor far_end(ends[1]);
    lines_.emplace(link_.get(), 4 * limits::document_bytes);
    const FileDescriptor printed = make_memory_file();
    child_.emplace(
        find_program("wattbench-meter", "wattbench"),
        std::vector<std::string>{action, url, std::to_string(timeout.count()), std::to_string(far_end.get())},
        ChildOptions{.shared_file = &far_end, .output = &printed});
  }
  MeterProgram(const MeterProgram&) = delete;
  MeterProgram& operator=(const MeterProgram&) = delete;

  /// Gives the driver time to restore the meter's settings. One that needs longer goes on alone.
  ~MeterProgram() {
    shutdown(link_.get(), SHUT_WR);
    const Instant deadline = BootClock::now() + 2s;
    pollfd link{.fd = link_.get(), .events = POLLRDHUP};
    ::poll(&link, 1, 2000);
    while (!child_->has_exited() && BootClock::now() < deadline) {
      std::this_thread::sleep_for(2ms);
    }
  }

  MeterDescription await_description(const std::stop_token& stop) {
    return read_description(await_message(timeouts_to_open, stop));
  }

  std::vector<Measurement> poll(const std::stop_token& stop) {
    child_->forget_old_errors();
    send(link_.get(), "\n", 1, MSG_NOSIGNAL);
    return read_measurements(await_message(timeouts_to_poll, stop));
  }

 private:
  std::string await_message(int timeouts, const std::stop_token& stop) {
    const std::vector<std::string> lines =
        lines_->await_lines(BootClock::now() + timeouts * timeout_ + driver_allowance, stop);
    if (lines.empty()) {
      child_->fail("stopped answering");
    }
    return lines.front();
  }

  Nanoseconds timeout_;
  FileDescriptor link_;
  std::optional<LineReader> lines_;
  std::optional<ChildProcess> child_;
};

/// Reads a meter through wattbench-meter, so that its driver's library is never loaded into this process.
class InstrumentSource final : public Source {
 public:
  explicit InstrumentSource(const SourceUrl& url) : url_(url.scheme + ":" + url.target), identity_(url_) {
    const SettingReaders readers = options_.readers();
    char separator = '?';
    for (const Setting& option : url.options.children) {
      if (const auto reader = readers.find(option.key); reader != readers.end()) {
        reader->second(option);
        continue;
      }
      url_ += fmt::format("{}{}={}", std::exchange(separator, '&'), option.key, option.text());
      // Options such as an outlet's number say which meter this is, but credentials do not.
      if (!option.key.ends_with("_file") && !option.key.ends_with("_env") && option.key != "fingerprint") {
        identity_ += fmt::format(" {}={}", option.key, option.text());
      }
    }
    poller_.emplace(options_);
    MeterProgram("check", url_, options_.timeout).await_description({});
    action_ = url.access == MeterAccess::listen_only ? "listen" : "read";
  }

  /// Later attempts are left to `read`, which can be stopped while it waits.
  void open() override {
    if (!std::exchange(has_tried_, true)) {
      connect({});
    }
  }

  void read(FrameSink& sink, const std::stop_token& stop) override {
    try {
      if (!program_) {
        sleep_for(login_pause_, stop);
        connect(stop);
      }
      for (;;) {
        const Instant asked = BootClock::now();
        std::vector<Measurement> measurements = program_->poll(stop);
        poller_->add({asked, BootClock::now()}, std::move(measurements), sink);
        login_pause_ = 0s;
        sleep_for(poller_->next_poll(asked, BootClock::now()) - BootClock::now(), stop);
      }
    } catch (const Stopped&) {
      program_.reset();
    } catch (const std::exception& error) {
      poller_->lose(error.what(), sink);
      close_after(error);
      throw;
    }
  }

  [[nodiscard]] ChannelTraits traits_of(const std::string& key, const Frame& frame) const override {
    ChannelTraits traits = poller_->traits_of(key, frame);
    traits.info.identity = sensor_->empty() ? identity_ : identity_ + " " + *sensor_;
    return traits;
  }

 private:
  void connect(const std::stop_token& stop) {
    try {
      MeterDescription description =
          program_.emplace(action_, url_, options_.timeout).await_description(stop);
      if (sensor_.value_or(description.sensor) != description.sensor) {
        throw Failure("the meter's sensor {} has no value", printable(*sensor_));
      }
      sensor_ = description.sensor;
      for (const std::string& option : description.chosen_options) {
        url_ += (url_.find('?') == std::string::npos ? "?" : "&") + option;
      }
      poller_->describe(std::move(description));
    } catch (const std::exception& error) {
      close_after(error);
      throw;
    }
  }

  void close_after(const std::exception& error) {
    if (program_ && dynamic_cast<const LoginRefused*>(&error) != nullptr) {
      login_pause_ = std::clamp(4 * login_pause_, first_login_pause, longest_login_pause);
    }
    program_.reset();
  }

  /// The URL with only its driver's options.
  std::string url_;
  std::string identity_;
  std::optional<std::string> sensor_;
  std::string action_;
  PollOptions options_;
  std::optional<Poller> poller_;
  std::optional<MeterProgram> program_;
  bool has_tried_ = false;
  Nanoseconds login_pause_{};
};

std::vector<SensorOffer> ipmi_offers() {
  return devices_of("ipmi").empty() ? std::vector<SensorOffer>{}
                                    : std::vector<SensorOffer>{{"ipmi:", "this machine's BMC"}};
}

Scheme instrument_scheme(std::string_view example, MeterScope scope,
                         std::vector<SensorOffer> (*offers)() = nullptr) {
  return {.example = example,
          .scope = scope,
          .make = construct<InstrumentSource>,
          .offers = offers,
          .has_options = true,
          .is_on_network = true};
}

}  // namespace

std::vector<Scheme> instrument_schemes() {
  return {
      instrument_scheme("http://HOST/PATH?pointer=/power", MeterScope::unknown),
      instrument_scheme("https://HOST/PATH", MeterScope::unknown),
      instrument_scheme("shelly://HOST", MeterScope::wall),
      instrument_scheme("tasmota://HOST", MeterScope::wall),
      instrument_scheme("redfish://USER@HOST", MeterScope::system),
      instrument_scheme("redfish+http://HOST", MeterScope::system),
      instrument_scheme("prometheus://HOST?query=METRIC", MeterScope::unknown),
      instrument_scheme("ipmi:, ipmi://USER@HOST", MeterScope::system, ipmi_offers),
      instrument_scheme("snmp://HOST?outlet=N", MeterScope::wall),
      instrument_scheme("scpi://HOST:PORT, scpi:/dev/usbtmc0", MeterScope::wall),
      instrument_scheme("scpi+vxi11://HOST", MeterScope::wall),
      instrument_scheme("modbus://HOST?meter=NAME", MeterScope::wall),
  };
}

bool is_polled_meter(const std::string& url) {
  return split_source_url(url).scheme == "exec" || scheme_of(url).make == construct<InstrumentSource>;
}

}  // namespace wattbench
