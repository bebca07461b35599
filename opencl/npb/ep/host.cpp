#include <numbers>
#include <numeric>

#include "opencl/npb/ep/problem.hpp"
#include "opencl/npb/harness/random.hpp"
#include "opencl/npb/harness/vectors.hpp"

namespace wattbench::npb::ep {
namespace {

/// This many pairs are drawn side by side. They fill several vectors, which hides the latency of division.
constexpr std::size_t streams = 64;
constexpr std::size_t words_per_batch = 8;
constexpr std::size_t pairs_per_batch = streams * pairs_per_word * words_per_batch;

/// Returns the logarithm of a positive, normal number. Unlike std::log, it can be vectorised.
///
/// With t = 2^e m and m within a factor of sqrt(2) of 1, ln m = 2 atanh((m - 1) / (m + 1)).
double logarithm(double t) {
  constexpr int series_terms = 10;
  constexpr unsigned fraction_bits = 52;
  constexpr auto least_m = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  constexpr auto fraction_mask = (std::uint64_t{1} << fraction_bits) - 1;
  constexpr double exponent_bias = 1023;

  const std::uint64_t bits = std::bit_cast<std::uint64_t>(t) + (std::bit_cast<std::uint64_t>(1.0) - least_m);
  const double e = std::bit_cast<double>(bits >> fraction_bits | std::bit_cast<std::uint64_t>(0x1p52)) -
                   (0x1p52 + exponent_bias);
  const auto m = std::bit_cast<double>((bits & fraction_mask) + least_m);
  const double s = (m - 1) / (m + 1);
  double series = 0;
#pragma GCC unroll 10
  for (int term = series_terms - 1; term >= 0; --term) {
    series = series * (s * s) + 2.0 / (2 * term + 1);
  }
  return e * std::numbers::ln2 + s * series;
}

struct Streams {
  std::array<std::uint64_t, streams> states{};
  std::array<std::uint64_t, streams> ring_counts{};
  std::array<std::array<double, streams>, sums> running_sums{};

  /// A rejected pair is scaled to zero, so that there is no branch.
  void draw_pairs() {
    constexpr std::uint64_t jump = random_jump(2 * streams);
#pragma omp simd
    for (std::size_t stream = 0; stream < streams; ++stream) {
      const double p = 2 * random_value(states[stream]) - 1;
      const double q = 2 * random_value(states[stream] * random_multiplier) - 1;
      states[stream] *= jump;
      const double t = p * p + q * q;
      const double square = -2 * logarithm(t) / t;
      const double scale = std::sqrt(square > 0 ? square : 0);
      const double x = std::abs(p * scale);
      const double y = std::abs(q * scale);
      running_sums[0][stream] += p * scale;
      running_sums[1][stream] += q * scale;
      running_sums[2][stream] += x;
      running_sums[3][stream] += y;
      const auto ring = static_cast<std::uint64_t>(static_cast<std::int32_t>(x > y ? x : y));
      ring_counts[stream] += (t <= 1 ? std::uint64_t{1} : 0) << ring * ring_count_bits;
    }
  }

  void move_counts_to(Tally& tally) {
    for (std::size_t ring = 0; ring < rings; ++ring) {
      std::uint64_t count = 0;
      for (const std::uint64_t word : ring_counts) {
        count += (word >> ring * ring_count_bits) % (1U << ring_count_bits);
      }
      tally[sums + ring] += static_cast<double>(count);
    }
    ring_counts = {};
  }
};

Tally tally_batch(std::uint64_t first_pair) {
  Streams batch;
  std::uint64_t state = random_state(seed, 2 * first_pair + 1);
  for (std::uint64_t& start : batch.states) {
    start = state;
    state *= random_multiplier * random_multiplier;
  }
  Tally tally{};
  for (std::size_t word = 0; word < words_per_batch; ++word) {
    for (std::size_t pair = 0; pair < pairs_per_word; ++pair) {
      batch.draw_pairs();
    }
    batch.move_counts_to(tally);
  }
  for (std::size_t sum = 0; sum < sums; ++sum) {
    tally[sum] = std::accumulate(batch.running_sums[sum].begin(), batch.running_sums[sum].end(), 0.0);
  }
  return tally;
}

class OnHost final : public GaussianPairs {
 public:
  explicit OnHost(Class size)
      : GaussianPairs(size), tallies_(static_cast<std::size_t>(pairs_per_step() / pairs_per_batch)) {}

  /// EP has no warm-up. This only starts the threads.
  void warm_up() override {
    in_parallel([](auto /*lanes*/) {
#pragma omp barrier
    });
  }

  void reset() override { clear_total(); }

  void step(int index) override {
    const std::uint64_t first_pair = static_cast<std::uint64_t>(index) * pairs_per_step();
    in_parallel([&](auto /*lanes*/) {
#pragma omp for schedule(dynamic) nowait
      for (std::size_t batch = 0; batch < tallies_.size(); ++batch) {
        tallies_[batch] = tally_batch(first_pair + std::uint64_t{batch} * pairs_per_batch);
      }
    });
    add_to_total(tallies_);
  }

 private:
  std::vector<Tally> tallies_;
};

}  // namespace

std::unique_ptr<Benchmark> on_host(const Setup& setup) { return std::make_unique<OnHost>(setup.size); }

}  // namespace wattbench::npb::ep
