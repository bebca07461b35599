#pragma once

#include <bit>
#include <cstdint>

// The benchmarks' stream: x(k) = 5^13 x(k - 1) mod 2^46. States here are shifted to the top of 64 bits, so
// that a product's own wrapping takes the modulus.
namespace wattbench::npb {

constexpr std::uint64_t random_multiplier = 1220703125;
constexpr unsigned random_shift = 64 - 46;
constexpr std::uint64_t usual_seed = 314159265;

/// What multiplies a state to move it so many places on.
constexpr std::uint64_t random_jump(std::uint64_t places) {
  std::uint64_t jump = 1;
  for (std::uint64_t square = random_multiplier; places != 0; places /= 2, square *= square) {
    jump *= places % 2 == 1 ? square : 1;
  }
  return jump;
}

constexpr std::uint64_t random_state(std::uint64_t seed, std::uint64_t place) {
  return (seed << random_shift) * random_jump(place);
}

/// Exactly x / 2^46. The state becomes the fraction of a number between 1 and 2.
constexpr double random_value(std::uint64_t state) {
  return std::bit_cast<double>(state >> 12U | std::bit_cast<std::uint64_t>(1.0)) - 1;
}

class RandomStream {
 public:
  /// The first draw is the one after `place`.
  explicit RandomStream(std::uint64_t place) : state_(random_state(usual_seed, place)) {}

  std::uint64_t next_state() { return state_ *= random_multiplier; }
  double next() { return random_value(next_state()); }

 private:
  std::uint64_t state_;
};

}  // namespace wattbench::npb
