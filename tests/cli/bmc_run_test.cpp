// Runs a default campaign on a simulated BMC, through the real Redfish source.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <thread>

#include "base/text/text.hpp"
#include "tests/support/meters/web_meter.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

/// Each reading is the mean since the one before, in steps of 8 W, and appears three fifths of a refresh
/// late. The machine draws 101 W, and 60 W more while one of this test's loads wants to run, however busy it
/// is.
class LaggingBmc {
 public:
  explicit LaggingBmc(Nanoseconds refresh)
      : refresh_(refresh), sampler_([this](const std::stop_token& stop) { sample(stop); }) {}

  [[nodiscard]] double watts() const { return shown_w_; }

 private:
  static bool wants_to_run(int pid) {
    return std::ranges::any_of(
        entries_of(fmt::format("/proc/{}/task", pid)), [](const std::filesystem::path& task) {
          return read_text(task / "stat").value_or("").find(") R ") != std::string::npos;
        });
  }

  void sample(const std::stop_token& stop) {
    std::deque<std::pair<Instant, double>> unshown;
    Instant last = BootClock::now();
    Instant window_end = last + refresh_;
    double joules = 0;
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(refresh_ / 50);
      const double watts =
          std::ranges::any_of(descendants(getpid(), "wattbench-load"), wants_to_run) ? 161 : 101;
      const Instant now = BootClock::now();
      for (; window_end <= now; window_end += refresh_) {
        joules += watts * to_seconds(window_end - last);
        unshown.emplace_back(window_end + refresh_ * 3 / 5,
                             8 * std::round(joules / to_seconds(refresh_) / 8));
        joules = 0;
        last = window_end;
      }
      joules += watts * to_seconds(now - last);
      last = now;
      for (; !unshown.empty() && unshown.front().first <= now; unshown.pop_front()) {
        shown_w_ = unshown.front().second;
      }
    }
  }

  Nanoseconds refresh_;
  std::atomic<double> shown_w_ = 104;
  std::jthread sampler_;
};

/// The calibration runs a load at full speed, which would disturb the loads of other tests.
class BmcRunAlone : public Sandbox {
 protected:
  void expect_planted_rise(Nanoseconds refresh, const std::string& source_options, Words options) const {
    const LaggingBmc bmc(refresh);
    const WebMeter server(serve_redfish_power([&] { return bmc.watts(); }));
    options.insert(options.begin(), {"run", "--source", "redfish+http://" + server.host() + source_options,
                                     "--loads", "cpu.fma@max", "--no-awake", "--no-repeat", "--json"});
    const Outcome outcome = start(options)->wait(600 * refresh);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Json meter = outcome.json()["meter"];
    const Json row = outcome.json()["profile"].back();
    fmt::print("{}\n{}\n{}\n", outcome.err, meter.dump(), row.dump());
    const double refresh_s = to_seconds(refresh);
    EXPECT_NEAR(meter["period_s"], refresh_s, refresh_s / 10);
    EXPECT_EQ(meter["timing_from"], "fitted");
    EXPECT_NEAR(meter["lag_s"], 0.6 * refresh_s, 0.4 * refresh_s);
    EXPECT_EQ(meter["resolution_w"], 8);
    // Rounding alone makes the rise read 56 W.
    EXPECT_LE(row["rise_interval_w"][0], 60);
    EXPECT_GE(row["rise_interval_w"][1], 60);
    EXPECT_NEAR(row["rise_w"], 56, 3);
  }
};

TEST_F(BmcRunAlone, FindsThePlantedRiseAtTenTimesTheSpeed) {
  expect_planted_rise(500ms, "?period=50ms", {"--blocks", "3", "--phase", "2s"});
}

// This takes about ten minutes. Run it with --gtest_also_run_disabled_tests.
TEST_F(BmcRunAlone, DISABLED_FindsThePlantedRiseAtARealBmcsSpeed) { expect_planted_rise(5s, "", {}); }

}  // namespace
}  // namespace wattbench::test
