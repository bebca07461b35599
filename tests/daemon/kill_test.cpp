#include <fmt/core.h>

#include <csignal>
#include <mutex>
#include <random>

#include "tests/support/service_rig.hpp"
#include "tests/support/warnings.hpp"

namespace wattbench::test {
namespace {

/// Four services side by side, so that 200 kills do not take too long.
constexpr std::uint32_t rigs = 4;
constexpr int kills_per_rig = 50;
constexpr int latest_kill_ms = 2800;

/// A service that is killed again and again while it records and runs one long campaign.
class KilledRig : public ServiceRig {
 public:
  explicit KilledRig(std::uint32_t seed) : random_(seed) {}
  KilledRig(const KilledRig&) = delete;
  KilledRig& operator=(const KilledRig&) = delete;
  ~KilledRig() { meter = {}; }

  void suffer() {
    meter = send_every(port, 20ms, [this](int number) {
      const std::lock_guard lock(mutex_);
      sent_.push_back(BootClock::now());
      return fmt::format("MSG:{},P1:{}", number, 49 + number % 3);
    });
    for (int round = 0; round < kills_per_rig && !testing::Test::HasFailure(); ++round) {
      // One kill in ten lands while it is starting, or recovering from the last.
      round % 10 == 5 ? kill_while_starting() : kill_while_working();
    }
    start_service();
    EXPECT_EQ(rows("PRAGMA integrity_check")[0][0], "ok");
    EXPECT_EQ(rows("PRAGMA foreign_key_check").size(), 0);
    EXPECT_TRUE(eventually([this] { return number("SELECT count(*) FROM gaps WHERE end_s IS NULL") == 0; }));
    const Json results = json_of({"results", "1"});
    EXPECT_GT(results["blocks"], 0);
    EXPECT_EQ(row_of(results["profile"], "cpu@2%")["runs"], results["blocks"]);
    EXPECT_THAT(warning_codes(results), testing::Contains("block_repeated"));
    stop_service();
  }

 private:
  void kill_while_starting() {
    const auto starting = launch("wattbenchd", {"--config", "service.toml"});
    std::this_thread::sleep_for(std::uniform_int_distribution(0, 60)(random_) * 1ms);
  }

  void kill_while_working() {
    start_service();
    ASSERT_TRUE(await_frames(1)) << service->errors();
    const std::size_t first_line = lines_sent_by(BootClock::now()) + 1;
    if (const Json status = call("GET /v1/status"); status["running"].is_null() && status["queued"].empty()) {
      status["latest"].is_null() ? call("POST /v1/campaigns", short_plan(10'000, "200ms"))
                                 : call("POST /v1/campaigns/1/resume");
    }
    std::this_thread::sleep_for(std::uniform_int_distribution(0, latest_kill_ms)(random_) * 1ms);

    const std::string finished = "SELECT count(*) FROM phases WHERE status IN ('done', 'repeated')";
    const double finished_before = number(finished);
    const std::vector<int> loads = descendants(service->pid(), "");
    const Instant killed = BootClock::now();
    service->signal(SIGKILL);
    service->wait();
    service.reset();

    EXPECT_TRUE(eventually([&] { return std::ranges::none_of(loads, is_running); }));
    EXPECT_GE(number(finished), finished_before);
    if (const std::size_t last_line = lines_sent_by(killed - 1s); last_line >= first_line) {
      EXPECT_EQ(number(fmt::format("SELECT count(*) FROM frames WHERE counter BETWEEN {} AND {}", first_line,
                                   last_line)),
                last_line - first_line + 1);
    }
  }

  std::size_t lines_sent_by(Instant time) {
    const std::lock_guard lock(mutex_);
    return static_cast<std::size_t>(std::ranges::upper_bound(sent_, time) - sent_.begin());
  }

  std::mt19937 random_;
  std::mutex mutex_;
  std::vector<Instant> sent_;
};

TEST(KillsPaced, TwoHundredLoseAtMostTheLastSecondAndLeaveNoLoad) {
  std::vector<std::jthread> threads;
  threads.reserve(rigs);
  for (std::uint32_t seed = 1; seed <= rigs; ++seed) {
    threads.emplace_back([seed] { EXPECT_NO_THROW(KilledRig(seed).suffer()); });
  }
}

}  // namespace
}  // namespace wattbench::test
