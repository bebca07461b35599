#include "opencl/npb/is/problem.hpp"

#include <atomic>

#include "opencl/npb/harness/random.hpp"

namespace wattbench::npb::is {
namespace {

constexpr std::array<Problem, 5> problems{{
    {16,
     11,
     {{{48427, 0, +1, 0},
       {17148, 18, +1, 0},
       {23627, 346, +1, 0},
       {62548, 64917, -1, 0},
       {4431, 65463, -1, 0}}}},
    {20,
     16,
     {{{357773, 1249, +1, 2},
       {934767, 11698, +1, 2},
       {875723, 1039987, -1, 0},
       {898999, 1043896, -1, 0},
       {404505, 1048018, -1, 0}}}},
    {23,
     19,
     {{{2112377, 104, +1, 1},
       {662041, 17523, +1, 1},
       {5336171, 123928, +1, 1},
       {3642833, 8288932, -1, 1},
       {4250760, 8388264, -1, 1}}}},
    {25,
     21,
     {{{41869, 33422937, -1, 0},
       {812306, 10244, +1, 0},
       {5102857, 59149, +1, 0},
       {18232239, 33135281, -1, 0},
       {26860214, 99, +1, 0}}}},
    {27,
     23,
     {{{44172927, 61147, +1, 0},
       {72999161, 882988, +1, 0},
       {74326391, 266290, +1, 0},
       {129606274, 133997595, -1, 0},
       {21736814, 133525895, -1, 0}}}},
}};

constexpr unsigned least_log_buckets = 7;
constexpr std::size_t least_tiles = 32;

/// Each key is the top bits of the sum of four draws.
HostArray<Key> make_keys(const Problem& problem) {
  constexpr std::size_t draws = 4;
  constexpr std::size_t keys_per_stream = 4096;
  HostArray<Key> keys(problem.keys());
#pragma omp parallel for
  for (std::size_t first = 0; first < keys.size(); first += keys_per_stream) {
    RandomStream stream(std::uint64_t{first} * draws);
    for (Key& key : std::span(&keys[first], keys_per_stream)) {
      std::uint64_t sum = 0;
      for (std::size_t draw = 0; draw < draws; ++draw) {
        sum += stream.next_state() / draws;
      }
      key = static_cast<Key>(sum >> (64 - problem.log_values));
    }
  }
  return keys;
}

/// Places each key by its rank, and counts the slots that are then empty or out of order.
std::size_t misplaced_keys(const HostArray<Key>& keys, std::span<std::uint32_t> ranks) {
  constexpr Key empty = 0;
  const HostArray<Key> sorted(keys.size());
#pragma omp parallel for
  for (const Key key : keys) {
    if (const std::uint32_t slot = --std::atomic_ref(ranks[key]); slot < sorted.size()) {
      std::atomic_ref(sorted[slot]).store(key + 1, std::memory_order_relaxed);
    }
  }
  std::size_t misplaced = 0;
#pragma omp parallel for reduction(+ : misplaced)
  for (std::size_t slot = 0; slot < sorted.size(); ++slot) {
    misplaced += sorted[slot] == empty || (slot > 0 && sorted[slot - 1] > sorted[slot]) ? 1U : 0U;
  }
  return misplaced;
}

}  // namespace

double operations(Class size) { return iterations * static_cast<double>(row_for(size, problems).keys()); }

Buckets::Buckets(const Problem& problem, std::size_t most_tile_keys, unsigned most_low_bits)
    : tile_keys(std::min(most_tile_keys, problem.keys() / least_tiles)),
      tiles(problem.keys() / tile_keys),
      low_bits(std::min(most_low_bits, problem.log_values - least_log_buckets)),
      count(problem.values() >> low_bits) {}

Buckets buckets_for_cpu(const Problem& problem, const Tuning& tuning) {
  const std::size_t values = tuning.power_of_two("bucket", 1 << 13, 1 << 10, 1 << 16);
  return {problem, tuning.power_of_two("tile", 1 << 16, 1 << 11, 1 << 22),
          static_cast<unsigned>(std::countr_zero(values))};
}

Ranking::Ranking(Class size) : problem(row_for(size, problems)), keys(make_keys(problem)) {
  std::copy_n(keys.begin(), first_keys.size(), first_keys.begin());
}

std::vector<Check> Ranking::verify_with(std::span<std::uint32_t> ranks) const {
  int passes = 0;
  const auto* found = probed.data();
  for (int iteration = 1; iteration <= iterations; ++iteration) {
    for (const Probe& probe : problem.probes) {
      passes += std::int64_t{*found++} == probe.base + probe.sign * (iteration - probe.lag) ? 1 : 0;
    }
  }
  return {{"probes passed", static_cast<double>(passes), static_cast<double>(probed.size())},
          {"keys out of order", static_cast<double>(misplaced_keys(keys, ranks)), 0}};
}

}  // namespace wattbench::npb::is
