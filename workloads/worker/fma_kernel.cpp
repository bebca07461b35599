#include <array>
#include <cstring>

#include "workloads/worker/kernel.hpp"

namespace wattbench {
namespace {

/// Enough independent chains to fill two pipelines of five stages, in sixteen registers.
constexpr std::size_t chains = 12;
constexpr std::size_t widest_lanes = 16;
constexpr std::size_t steps_per_unit = 1024;
/// x * x + c is bounded and chaotic for this c. Bits keep toggling, as in real work; a sum that settles on
/// one value draws much less power.
constexpr float chaos = -1.9F;

using State = std::array<float, chains * widest_lanes>;
using Floats4 = float __attribute__((vector_size(16)));

template <typename Vector>
[[gnu::always_inline]] inline void iterate(State& state, std::uint64_t units) {
  constexpr std::size_t steps = steps_per_unit * widest_lanes * sizeof(float) / sizeof(Vector);
  struct Chain {
    Vector x;
  };
  std::array<Chain, chains> registers{};
  std::memcpy(registers.data(), state.data(), sizeof registers);
  for (std::uint64_t step = 0; step < units * steps; ++step) {
#pragma GCC unroll 12
    for (Chain& chain : registers) {
      chain.x = chain.x * chain.x + chaos;
    }
  }
  std::memcpy(state.data(), registers.data(), sizeof registers);
}

void iterate_portably(State& state, std::uint64_t units) { iterate<Floats4>(state, units); }

#ifdef __x86_64__
using Floats8 = float __attribute__((vector_size(32)));
using Floats16 = float __attribute__((vector_size(64)));

[[gnu::target("avx2,fma")]] void iterate_avx2(State& state, std::uint64_t units) {
  iterate<Floats8>(state, units);
}
[[gnu::target("avx512f")]] void iterate_avx512(State& state, std::uint64_t units) {
  iterate<Floats16>(state, units);
}
#endif

using Iterate = void (*)(State&, std::uint64_t);

Iterate widest_version() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) {
    return iterate_avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return iterate_avx2;
  }
#endif
  return iterate_portably;
}

class FmaKernel final : public Kernel {
 public:
  FmaKernel() {
    for (std::size_t lane = 0; lane < state_.size(); ++lane) {
      state_[lane] = static_cast<float>(lane) / static_cast<float>(state_.size());
    }
  }

  [[nodiscard]] double work_per_unit() const override { return 2.0 * steps_per_unit * chains * widest_lanes; }
  [[nodiscard]] std::uint64_t batch_units() const override { return 64; }
  void run(std::uint64_t units) override { iterate_(state_, units); }

 private:
  State state_{};
  Iterate iterate_ = widest_version();
};

}  // namespace

std::unique_ptr<Kernel> make_fma_kernel() { return std::make_unique<FmaKernel>(); }

}  // namespace wattbench
