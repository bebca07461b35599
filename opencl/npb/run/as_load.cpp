#include "base/text/error.hpp"
#include "opencl/npb/run/run.hpp"

namespace wattbench::npb {
namespace {

/// A batch must be long enough to hide the wait after it, and short enough for a prompt stop.
constexpr Nanoseconds batch_time = 5ms;

class BenchmarkLoad final : public Kernel {
 public:
  explicit BenchmarkLoad(const Request& request) : instance_(request), benchmark_(*instance_.benchmark) {
    if (instance_.session) {
      instance_.session->sleep_while_waiting();
    }
    benchmark_.reset();
    const Instant start = BootClock::now();
    benchmark_.run_all_steps();
    await_device();
    batch_steps_ =
        static_cast<std::uint64_t>(1 + batch_time * benchmark_.steps() / (BootClock::now() - start));
    repeats_.add(benchmark_.fingerprint());
    if (const auto failure = first_failure(benchmark_.verify())) {
      throw Failure("{}", *failure);
    }
    benchmark_.reset();
  }

  [[nodiscard]] double work_per_unit() const override { return instance_.operations / benchmark_.steps(); }
  [[nodiscard]] std::uint64_t batch_units() const override { return batch_steps_; }

  void run(std::uint64_t units) override {
    for (std::uint64_t unit = 0; unit < units; ++unit) {
      benchmark_.step(next_step_++);
      if (next_step_ == benchmark_.steps()) {
        start_again();
      }
    }
    await_device();
  }

 private:
  void start_again() {
    repeats_.add(benchmark_.fingerprint());
    if (!repeats_.result().passes()) {
      throw Failure("a repeat of the benchmark gave a different result from the verified one");
    }
    benchmark_.reset();
    next_step_ = 0;
  }

  void await_device() const {
    if (instance_.session) {
      instance_.session->take_times();
    }
  }

  Instance instance_;
  Benchmark& benchmark_;
  RepeatCheck repeats_;
  std::uint64_t batch_steps_ = 1;
  int next_step_ = 0;
};

}  // namespace

std::unique_ptr<Kernel> make_load(const Request& request) { return std::make_unique<BenchmarkLoad>(request); }

}  // namespace wattbench::npb
