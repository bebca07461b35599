#pragma once

#include <cstdint>
#include <span>

#include "opencl/npb/harness/benchmark.hpp"
#include "opencl/npb/harness/host_array.hpp"

// IS ranks integer keys: for every value, it finds the number of keys that are no larger.
//
// Counting directly into so large a table would miss the cache at every key. So each tile of keys is first
// sorted into buckets by its top bits, keeping only the low bits. Each bucket is then counted in fast memory.
// A bucket's offsets in all the tiles add up to the number of smaller keys, so no pass has to join the
// buckets.
namespace wattbench::npb::is {

using Key = std::uint32_t;
using LowBits = std::uint16_t;

constexpr int iterations = 10;
constexpr std::size_t probe_count = 5;

/// At iteration t, `base + sign * (t - lag)` keys are smaller than the one at `position`.
struct Probe {
  std::uint32_t position;
  int base;
  int sign;
  int lag;
};

struct Problem {
  unsigned log_keys;
  unsigned log_values;
  std::array<Probe, probe_count> probes;

  [[nodiscard]] std::size_t keys() const { return two_to_the(log_keys); }
  [[nodiscard]] std::size_t values() const { return two_to_the(log_values); }
};

struct Buckets {
  /// Chooses buckets that leave at most `most_low_bits` to count, and enough of them to keep all cores busy.
  Buckets(const Problem& problem, std::size_t most_tile_keys, unsigned most_low_bits);

  std::size_t tile_keys;
  std::size_t tiles;
  unsigned low_bits;
  std::size_t count;
};

/// Chooses sizes so that a tile fits in a CPU's L2 cache, and a bucket's counts fit in its L1 cache.
Buckets buckets_for_cpu(const Problem& problem, const Tuning& tuning);

class Ranking : public Benchmark {
 public:
  void warm_up() final { step(0); }
  [[nodiscard]] int steps() const final { return iterations; }
  std::vector<double> fingerprint() final { return {probed.begin(), probed.end()}; }

 protected:
  explicit Ranking(Class size);

  /// Verifies the probes, and that the last iteration's ranks sort the keys. It overwrites the ranks.
  std::vector<Check> verify_with(std::span<std::uint32_t> ranks) const;

  const Problem& problem;
  HostArray<Key> keys;
  /// The initial values of the keys that the iterations overwrite.
  std::array<Key, 2 * iterations + 1> first_keys{};
  /// For each iteration and probe, the number of smaller keys.
  std::array<std::uint32_t, iterations * probe_count> probed{};
};

double operations(Class size);
std::unique_ptr<Benchmark> on_host(const Setup& setup);
std::unique_ptr<Benchmark> on_device(const Setup& setup, Session& session);

}  // namespace wattbench::npb::is
