#include "firmware-bridge/serial/meter_search.hpp"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "firmware-bridge/serial/baud_search.hpp"
#include "firmware-bridge/serial/serial_port.hpp"

namespace wattbench {
namespace {

constexpr Nanoseconds longest_stock_period = 11s;
/// An emonTx3 first reports 22 s after its banner.
constexpr Nanoseconds longest_boot = 30s;

/// Fills in a report from the first frame on its port that has watts.
class PortListener final : private FrameSink {
 public:
  PortListener(PortReport& report, const MeterSearch& search, std::function<void()> on_banner)
      : report_(report),
        proof_(search.proof),
        on_banner_(std::move(on_banner)),
        baud_(search.baud),
        decoder_(*this, search.format) {}

  void listen(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { done_.request_stop(); });
    try {
      SerialPort port(report_.port.path, baud_.baud());
      port.listen(
          [&](std::string_view bytes) {
            decoder_.feed(bytes, BootClock::now());
            if (baud_.hear(bytes, BootClock::now())) {
              port.set_baud(baud_.baud());
            }
          },
          done_.get_token());
    } catch (const Failure& failure) {
      report_.fault = MeterError::diagnosis_of(failure);
    }
    report_.baud = baud_.baud();
  }

 private:
  void accept(Frame frame) override {
    std::vector<ChannelTraits> channels;
    channels.reserve(frame.samples.size());
    for (const Sample& sample : frame.samples) {
      channels.push_back(decoder_.traits_of(sample.key, frame));
    }
    if (!report_.frame && std::ranges::count(channels, "W", &ChannelTraits::unit) > 0) {
      const Board* board = decoder_.speaker() != nullptr ? decoder_.speaker() : board_of(frame);
      report_.board = board != nullptr ? board->name : "";
      report_.channels = std::move(channels);
      // A report whose window is unknown still shows which clamps are live.
      for (Sample& sample : frame.samples) {
        sample.left_out.clear();
      }
      report_.frame = std::move(frame);
      done_.request_stop();
    }
  }

  void reject(std::string_view /*reason*/) override {
    if (const Board* board = decoder_.banner().board; board != nullptr && report_.board.empty()) {
      report_.board = board->name;
      on_banner_();
      if (proof_ == MeterSearch::Proof::banner) {
        done_.request_stop();
      }
    }
  }

  PortReport& report_;
  MeterSearch::Proof proof_;
  std::function<void()> on_banner_;
  BaudSearch baud_;
  SerialDecoder decoder_;
  std::stop_source done_;
};

}  // namespace

std::vector<PortReport> listen_to_ports(const std::vector<PortEntry>& ports, const MeterSearch& search,
                                        const std::stop_token& stop) {
  std::vector<PortReport> reports(ports.size());
  std::mutex mutex;
  std::condition_variable_any ended;
  std::size_t listening = ports.size();
  bool has_found = false;
  std::size_t booting = 0;
  {
    std::vector<std::jthread> listeners;
    listeners.reserve(ports.size());
    for (std::size_t index = 0; index < ports.size(); ++index) {
      reports[index].port = ports[index];
      listeners.emplace_back([&, &report = reports[index]](const std::stop_token& enough) {
        bool has_banner = false;
        PortListener(report, search, [&] {
          const std::lock_guard lock(mutex);
          has_banner = true;
          ++booting;
        }).listen(enough);
        const std::lock_guard lock(mutex);
        --listening;
        has_found |= report.is_meter();
        booting -= has_banner ? 1 : 0;
        ended.notify_one();
      });
    }
    std::unique_lock lock(mutex);
    if (ended.wait_for(lock, stop, search.timeout, [&] { return has_found || listening == 0; })) {
      ended.wait_for(lock, stop, longest_stock_period, [&] { return listening == 0; });
    }
    ended.wait_for(lock, stop, longest_boot, [&] { return booting == 0; });
  }
  return reports;
}

}  // namespace wattbench
