#pragma once

#include <cstdint>
#include <span>

#include "opencl/npb/harness/benchmark.hpp"

// EP draws pairs of Gaussian numbers by the polar method, sums them, and counts them in square rings.
namespace wattbench::npb::ep {

constexpr std::uint64_t seed = 271828183;
constexpr std::size_t rings = 10;
/// One word holds a small counter for each ring, so that counting needs no indexed memory access.
constexpr unsigned ring_count_bits = 6;
/// A word is emptied after this many pairs, before any of its counters can overflow.
constexpr std::size_t pairs_per_word = 32;

/// A tally holds the sums of X, Y, |X| and |Y|, followed by each ring's count.
constexpr std::size_t sums = 4;
using Tally = std::array<double, sums + rings>;

class GaussianPairs : public Benchmark {
 public:
  [[nodiscard]] int steps() const final { return step_count; }
  std::vector<double> fingerprint() final { return {total_.begin(), total_.end()}; }
  std::vector<Check> verify() final;

 protected:
  explicit GaussianPairs(Class size);

  [[nodiscard]] std::uint64_t pairs_per_step() const;
  void clear_total() { total_ = {}; }
  void add_to_total(std::span<const Tally> tallies);

 private:
  static constexpr int step_count = 16;
  Class size_;
  Tally total_{};
};

double operations(Class size);
std::unique_ptr<Benchmark> on_host(const Setup& setup);
std::unique_ptr<Benchmark> on_device(const Setup& setup, Session& session);

}  // namespace wattbench::npb::ep
