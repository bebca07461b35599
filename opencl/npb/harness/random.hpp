#pragma once

#include <bit>
#include <cstdint>

// The benchmarks' random number generator, x(k) = 5^13 x(k - 1) mod 2^46. The state is kept in the top bits
// of a 64-bit word, so that the overflow of a multiplication takes the modulus.
namespace wattbench::npb {

constexpr std::uint64_t random_multiplier = 1220703125;
constexpr unsigned random_shift = 64 - 46;
constexpr std::uint64_t default_seed = 314159265;

/// Returns the factor that advances a state by this many steps.
constexpr std::uint64_t random_jump(std::uint64_t steps) {
  std::uint64_t jump = 1;
  for (std::uint64_t square = random_multiplier; steps != 0; steps /= 2, square *= square) {
    jump *= steps % 2 == 1 ? square : 1;
  }
  return jump;
}

constexpr std::uint64_t random_state(std::uint64_t seed, std::uint64_t position) {
  return (seed << random_shift) * random_jump(position);
}

/// Returns exactly x / 2^46, by making the state the fraction of a number between 1 and 2.
constexpr double random_value(std::uint64_t state) {
  return std::bit_cast<double>(state >> 12U | std::bit_cast<std::uint64_t>(1.0)) - 1;
}

class RandomStream {
 public:
  /// The stream skips the first `position` numbers.
  explicit RandomStream(std::uint64_t position) : state_(random_state(default_seed, position)) {}

  std::uint64_t next_state() { return state_ *= random_multiplier; }
  double next() { return random_value(next_state()); }

 private:
  std::uint64_t state_;
};

}  // namespace wattbench::npb
