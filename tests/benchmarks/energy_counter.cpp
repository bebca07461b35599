// `wattbench measure` against an NVIDIA card's own energy counter.
// Usage: benchmark-energy-counter SHORT_COMMAND [COMMAND...]
#include <SQLiteCpp/SQLiteCpp.h>
#include <dlfcn.h>

#include <thread>

#include "analysis/stats/statistics.hpp"
#include "base/os/child_process.hpp"
#include "base/os/temporary_file.hpp"
#include "base/text/json.hpp"

namespace wattbench::test {
namespace {

double unix_s() { return Seconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

/// Notes each step of the first card's counter, in joules by Unix time.
class EnergyCounter {
 public:
  EnergyCounter() {
    void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    void* card = nullptr;
    if (library == nullptr || reinterpret_cast<int (*)()>(dlsym(library, "nvmlInit_v2"))() != 0 ||
        reinterpret_cast<int (*)(unsigned, void**)>(dlsym(library, "nvmlDeviceGetHandleByIndex_v2"))(
            0, &card) != 0) {
      throw Failure("this needs an NVIDIA card");
    }
    const auto read = reinterpret_cast<int (*)(void*, unsigned long long*)>(
        dlsym(library, "nvmlDeviceGetTotalEnergyConsumption"));
    poller_ = std::jthread([this, read, card](const std::stop_token& stop) {
      for (unsigned long long millijoules = 0; !stop.stop_requested() && read(card, &millijoules) == 0;) {
        if (const double joules = static_cast<double>(millijoules) / 1000;
            steps_.empty() || joules != steps_.back().y) {
          steps_.push_back({unix_s(), joules});
        }
        std::this_thread::sleep_for(20ms);
      }
    });
  }

  void finish() {
    std::this_thread::sleep_for(500ms);
    poller_ = {};
    if (steps_.size() < 2) {
      throw Failure("this card has no energy counter");
    }
  }

  double joules_between(double start_s, double end_s) const {
    return interpolate(steps_, end_s) - interpolate(steps_, start_s);
  }

 private:
  std::vector<Point> steps_;
  std::jthread poller_;
};

std::string run_to_end(const std::filesystem::path& program, const std::vector<std::string>& arguments) {
  ChildProcess child(program, arguments);
  child.await_exit(1h);
  if (!child.has_succeeded()) {
    child.fail("failed");
  }
  return child.output();
}

void print_row(const std::string& what, double seconds, double measured_j, double counted_j) {
  fmt::print("{:8.3f} s  measure {:9.1f} J  counter {:9.1f} J  {:+6.2f} %  {}\n", seconds, measured_j,
             counted_j, 100 * (measured_j / counted_j - 1), what);
}

void compare(const std::vector<std::string>& commands) {
  constexpr int counted_runs = 100;
  EnergyCounter counter;
  const TemporaryFile file;
  std::vector<std::string> line{"measure",   "--source", "nvml:0", "--db",
                                file.path(), "--runs",   "3",      "--json"};
  line.insert(line.end(), commands.begin(), commands.end());
  const Json results = Json::parse(run_to_end(find_program("wattbench", "wattbench"), line));
  fmt::print("{}\n", to_text(results["tasks"]));
  std::fflush(stdout);
  const double began_s = unix_s();
  for (int run = 0; run < counted_runs; ++run) {
    run_to_end("/bin/sh", {"-c", commands.front()});
  }
  const double ended_s = unix_s();
  counter.finish();

  const SQLite::Database database(file.path().string());
  SQLite::Statement phases(database,
                           "SELECT p.condition, start_s, end_s, joules FROM phases p JOIN phase_energy USING "
                           "(phase_id) ORDER BY 1");
  while (phases.executeStep()) {
    const double start_s = phases.getColumn(1);
    const double end_s = phases.getColumn(2);
    print_row(phases.getColumn(0).getString(), end_s - start_s, phases.getColumn(3),
              counter.joules_between(start_s, end_s));
  }
  print_row(fmt::format("one of {} runs in a row", counted_runs), (ended_s - began_s) / counted_runs,
            results["tasks"][0]["figures"]["joules"]["value"],
            counter.joules_between(began_s, ended_s) / counted_runs);
}

}  // namespace
}  // namespace wattbench::test

int main(int argc, char** argv) {
  try {
    wattbench::test::compare({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
