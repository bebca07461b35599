#include "firmware-bridge/serial/serial_source.hpp"

#include <filesystem>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/scheme.hpp"
#include "firmware-bridge/serial/baud_search.hpp"
#include "firmware-bridge/serial/board_control.hpp"
#include "firmware-bridge/serial/meter_search.hpp"
#include "firmware-bridge/serial/port_list.hpp"
#include "firmware-bridge/serial/serial_port.hpp"

namespace wattbench {
namespace {

/// The search allows one stock period at each baud rate, after a board's pause at boot. Then it starts again.
constexpr Nanoseconds search_timeout = 42s;

class SerialSource final : public Source, private ForwardingSink {
 public:
  explicit SerialSource(SourceUrl url, std::function<Instant()> clock = BootClock::now)
      : clock_(std::move(clock)), path_(equal_ignoring_case(url.target, "auto") ? "" : url.target) {
    if (url.target.empty()) {
      throw InputError("a serial source needs a port, as in serial:/dev/ttyUSB0 or serial:auto");
    }
    std::optional<Nanoseconds> period;
    bool keeps_period = false;
    SettingReaders readers = format_.readers(url.options);
    readers["baud"] = [this](const Setting& baud) {
      baud_ = static_cast<unsigned>(baud.as(parse_integer, 50, 4'000'000));
    };
    readers["period"] = [&](const Setting& value) {
      keeps_period = equal_ignoring_case(value.text(), "keep");
      period = keeps_period ? std::nullopt : std::optional(value.as(parse_duration));
      if (period > 10min) {
        value.refuse("the longest period is 10min");
      }
    };
    if (path_.empty()) {
      readers["among"] = [this](const Setting& pattern) { among_ = pattern.text(); };
    }
    read_entries(url.options, readers);
    if (!keeps_period && url.access == MeterAccess::configure) {
      control_.emplace(
          period, [this](const std::string& command) { port_->send(command); },
          [this](const std::string& advice) { advise(advice); });
    }
  }

  void open() override {
    if (path_.empty() && candidate_ports(among_).empty()) {
      throw MeterError("there is no serial port to listen to",
                       "plug the meter in, or name its port, as in serial:/dev/ttyS1");
    }
    if (!path_.empty() && !port_) {
      refuse_other_device();
      port_.emplace(path_, BaudSearch(baud_).baud());
    }
  }

  void read(FrameSink& sink, const std::stop_token& stop) override {
    next_sink = &sink;
    if (path_.empty()) {
      find_meter(stop);
      open();
    }
    decoder_.emplace(static_cast<FrameSink&>(*this), format_);
    if (control_) {
      control_->keep_note(PeriodNote(path_));
    }
    BaudSearch search(baud_);
    try {
      port_->listen([&](std::string_view bytes) { take(bytes, search); }, stop);
    } catch (const Failure&) {
      close();
      throw;
    }
    if (control_) {
      control_->restore();
    }
    close();
  }

  [[nodiscard]] ChannelTraits traits_of(const std::string& key, const Frame& frame) const override {
    ChannelTraits traits = decoder_->traits_of(key, frame);
    const Board* board = decoder_->speaker();
    traits.info.identity = identity_.text() + (board != nullptr ? fmt::format(" ({})", board->name) : "");
    return traits;
  }

 private:
  /// A port's name passes to whichever adapter is plugged in next, and a recording is of one meter.
  void refuse_other_device() {
    PortIdentity found = identity_of_port(path_);
    if (identity_.usb_serial.empty()) {
      identity_ = std::move(found);
    } else if (found.usb_serial != identity_.usb_serial && std::filesystem::exists(path_)) {
      const std::string fault = fmt::format(
          "{} is now another USB device than {}; plug that in again, or restart wattbench to read this one",
          path_, identity_.usb_serial);
      // The gap that is open keeps its first reason, so the user would not hear of this one.
      if (next_sink != nullptr) {
        advise(fault);
      }
      throw InputError("{}", fault);
    }
  }

  void take(std::string_view bytes, BaudSearch& search) {
    const Instant now = clock_();
    decoder_->feed(bytes, now);
    if (control_) {
      control_->hear_prose(decoder_->banner(), decoder_->pace());
    }
    if (search.hear(bytes, now)) {
      port_->set_baud(search.baud());
    }
  }

  void close() {
    decoder_->finish();
    port_.reset();
    if (control_) {
      control_->start_again();
    }
  }

  /// From then on only that port is opened, so that another meter cannot take this one's place.
  void find_meter(const std::stop_token& stop) {
    std::vector<PortReport> reports = listen_to_ports(
        candidate_ports(among_), {baud_, format_, search_timeout, MeterSearch::Proof::banner}, stop);
    if (stop.stop_requested()) {
      throw Stopped();
    }
    std::vector<std::string> meters;
    std::vector<std::string> others;
    for (const PortReport& report : reports) {
      if (report.is_meter()) {
        meters.push_back(report.port.url());
      } else {
        others.push_back(report.fault ? report.fault->text() : report.port.path + " sent no report");
      }
    }
    if (meters.size() > 1) {
      throw MeterError("there are several meters", "name one: " + join(meters));
    }
    if (meters.empty()) {
      throw Failure("no meter was heard: {}", join(others, "; "));
    }
    const PortReport& found = *std::ranges::find_if(reports, &PortReport::is_meter);
    path_ = found.port.path;
    baud_ = found.baud;
    advise(fmt::format("found {} on {}, at {} baud", found.board.empty() ? "a meter" : "an " + found.board,
                       path_, found.baud));
  }

  void accept(Frame frame) override {
    if (control_) {
      control_->hear(frame, decoder_->speaker(), decoder_->pace());
    }
    if (const BoardPace& pace = decoder_->pace();
        pace.verdict() == BoardPace::Verdict::overrun && pace.is_certain()) {
      advise(fmt::format("the board cannot keep a period of {}, so its readings at that period are left out",
                         format_duration(*pace.setting())));
    }
    next_sink->accept(std::move(frame));
  }

  std::function<Instant()> clock_;
  /// The port's path. It is empty until serial:auto has found its meter.
  std::string path_;
  PortIdentity identity_;
  std::string among_;
  std::optional<unsigned> baud_;
  SerialFormat format_;
  std::optional<BoardControl> control_;
  std::optional<SerialPort> port_;
  std::optional<SerialDecoder> decoder_;
};

}  // namespace

Scheme serial_scheme() {
  return {.example = "serial:auto, serial:/dev/ttyUSB0",
          .scope = MeterScope::wall,
          .make = construct<SerialSource>,
          .has_options = true,
          .settings_to_check = "baud rate and format"};
}

std::unique_ptr<Source> make_clocked_serial_source(const SourceUrl& url, std::function<Instant()> clock) {
  return std::make_unique<SerialSource>(url, std::move(clock));
}

std::optional<std::string> plain_port_of(const std::string& url) {
  const SourceUrl parts = parse_source_url(url);
  const bool is_plain =
      parts.scheme == "serial" && parts.target.starts_with('/') && parts.options.children.empty();
  return is_plain && std::filesystem::exists(parts.target) ? std::optional(parts.target) : std::nullopt;
}

}  // namespace wattbench
