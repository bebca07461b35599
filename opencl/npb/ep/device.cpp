#include "opencl/npb/ep/problem.hpp"
#include "opencl/npb/harness/device_program.hpp"

namespace wattbench::npb::ep {
namespace {

constexpr std::size_t cpu_width = 8;

class OnDevice final : public GaussianPairs {
 public:
  OnDevice(const Setup& setup, Session& session)
      : GaussianPairs(setup.size), session_(session), group_(group_size(setup, session, "group", 256)) {
    const bool is_cpu = setup.variant == Variant::cpu;
    const std::size_t width = is_cpu ? cpu_width : 1;
    const auto words = static_cast<std::size_t>(pairs_per_step() / (pairs_per_word * width));
    items_ =
        std::min(words, setup.tuning.power_of_two("items", is_cpu ? 1U << 10U : 1U << 18U, group_, 1 << 24));
    words_per_item_ = as_uint(words / items_);
    tallies_.resize(items_ / group_);
    device_tallies_ = session.upload(tallies_);
    draw_ = build_kernels(session, {"ep/pairs.cl"}, group_,
                          {{"WIDTH", width},
                           {"SEED", seed},
                           {"RINGS", rings},
                           {"RING_COUNT_BITS", ring_count_bits},
                           {"PAIRS_PER_WORD", pairs_per_word}})
                .kernel("draw_pairs");
  }

  /// EP has no official warm-up. This launch draws nothing, and only makes the driver compile the kernel.
  void warm_up() override { draw(0, 0); }

  void reset() override {
    clear_total();
    session_.zero(device_tallies_);
  }

  void step(int index) override {
    draw(static_cast<std::uint64_t>(index) * pairs_per_step(), words_per_item_);
    if (index == steps() - 1) {
      session_.read(device_tallies_, tallies_);
      add_to_total(tallies_);
    }
  }

 private:
  void draw(std::uint64_t first_pair, std::uint32_t words) {
    session_.launch(draw_.with(device_tallies_, first_pair, words), {items_}, {group_});
  }

  Session& session_;
  std::size_t group_;
  std::size_t items_ = 0;
  std::uint32_t words_per_item_ = 0;
  std::vector<Tally> tallies_;
  DeviceBuffer device_tallies_;
  DeviceKernel draw_;
};

}  // namespace

std::unique_ptr<Benchmark> on_device(const Setup& setup, Session& session) {
  return std::make_unique<OnDevice>(setup, session);
}

}  // namespace wattbench::npb::ep
