#include <numeric>

#include "opencl/npb/is/problem.hpp"

namespace wattbench::npb::is {
namespace {

/// Keys are read this many at a time, so that no read waits behind a store to the counts.
constexpr std::size_t batch_keys = 8;

template <typename Value>
std::array<std::uint32_t, batch_keys> batch_at(const Value* values) {
  std::array<std::uint32_t, batch_keys> batch{};
  std::copy_n(values, batch_keys, batch.begin());
  return batch;
}

/// Adds one to `counts[value >> shift]` for each value.
template <typename Value>
void count(std::span<const Value> values, unsigned shift, std::span<std::uint32_t> counts) {
  for (; values.size() >= batch_keys; values = values.subspan(batch_keys)) {
    for (const std::uint32_t value : batch_at(values.data())) {
      ++counts[value >> shift];
    }
  }
  for (const std::uint32_t value : values) {
    ++counts[value >> shift];
  }
}

class OnHost final : public Ranking {
 public:
  explicit OnHost(const Setup& setup)
      : Ranking(setup.size),
        buckets_(buckets_for_cpu(problem, setup.tuning)),
        low_bits_(problem.keys()),
        starts_(buckets_.tiles * (buckets_.count + 1)),
        ranks_(problem.values()) {}

  void reset() override {
    std::ranges::copy(first_keys, keys.begin());
    probed = {};
  }

  void step(int index) override {
    const auto iteration = static_cast<Key>(index + 1);
    keys[iteration] = iteration;
    keys[iteration + iterations] = static_cast<Key>(problem.values()) - iteration;
    rank();
    std::size_t slot = static_cast<std::size_t>(index) * probe_count;
    for (const Probe& probe : problem.probes) {
      probed[slot++] = ranks_[keys[probe.position] - 1];
    }
  }

  std::vector<Check> verify() override { return verify_with(ranks_); }

 private:
  void rank() {
#pragma omp parallel
    {
      std::vector<std::uint32_t> cursors(buckets_.count);
#pragma omp for schedule(static)
      for (std::size_t tile = 0; tile < buckets_.tiles; ++tile) {
        sort_tile(tile, cursors);
      }
#pragma omp for schedule(dynamic) nowait
      for (std::size_t bucket = 0; bucket < buckets_.count; ++bucket) {
        rank_bucket(bucket);
      }
    }
  }

  [[nodiscard]] std::uint32_t* starts_of(std::size_t tile) const {
    return &starts_[tile * (buckets_.count + 1)];
  }

  void sort_tile(std::size_t tile, std::span<std::uint32_t> cursors) {
    const std::span<const Key> own(&keys[tile * buckets_.tile_keys], buckets_.tile_keys);
    LowBits* const sorted = &low_bits_[tile * buckets_.tile_keys];
    const unsigned shift = buckets_.low_bits;
    std::ranges::fill(cursors, 0);
    count(own, shift, cursors);
    std::uint32_t* const starts = starts_of(tile);
    std::inclusive_scan(cursors.begin(), cursors.end(), starts + 1);
    std::copy_n(starts, cursors.size(), cursors.begin());
    // A sequential write brings the tile into the cache much faster than the scattered stores below would.
    std::fill_n(sorted, own.size(), 0);
    for (std::size_t first = 0; first < own.size(); first += batch_keys) {
      const auto batch = batch_at(&own[first]);
      std::array<std::uint32_t, batch_keys> slots{};
      for (std::size_t key = 0; key < batch_keys; ++key) {
        slots[key] = cursors[batch[key] >> shift]++;
      }
      for (std::size_t key = 0; key < batch_keys; ++key) {
        sorted[slots[key]] = static_cast<LowBits>(batch[key] & ((1U << shift) - 1));
      }
    }
  }

  [[nodiscard]] std::span<const LowBits> part_of(std::size_t tile, std::size_t bucket) const {
    const LowBits* const sorted = &low_bits_[tile * buckets_.tile_keys];
    return {sorted + starts_of(tile)[bucket], sorted + starts_of(tile)[bucket + 1]};
  }

  void rank_bucket(std::size_t bucket) {
    constexpr std::size_t keys_per_line = 64 / sizeof(LowBits);
    const std::span counts(&ranks_[bucket << buckets_.low_bits], two_to_the(buckets_.low_bits));
    std::ranges::fill(counts, 0);
    for (std::size_t tile = 0; tile < buckets_.tiles; ++tile) {
      const auto next = part_of((tile + 1) % buckets_.tiles, bucket);
      for (std::size_t key = 0; key < next.size(); key += keys_per_line) {
        __builtin_prefetch(&next[key]);
      }
      counts[0] += starts_of(tile)[bucket];
      count(part_of(tile, bucket), 0, counts);
    }
    std::inclusive_scan(counts.begin(), counts.end(), counts.begin());
  }

  Buckets buckets_;
  HostArray<LowBits> low_bits_;
  HostArray<std::uint32_t> starts_;
  HostArray<std::uint32_t> ranks_;
};

}  // namespace

std::unique_ptr<Benchmark> on_host(const Setup& setup) { return std::make_unique<OnHost>(setup); }

}  // namespace wattbench::npb::is
