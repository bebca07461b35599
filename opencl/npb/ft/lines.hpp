#pragma once

#include <utility>

#include "opencl/npb/ft/problem.hpp"
#include "opencl/npb/harness/vectors.hpp"

// Fourier transforms on the host, of as many lines at once as a vector has lanes.
namespace wattbench::npb::ft {

/// One point from each of the lines that are transformed together.
template <std::size_t Width>
struct Cell {
  Vector<double, Width> re;
  Vector<double, Width> im;

  Cell operator+(const Cell& other) const { return {re + other.re, im + other.im}; }
  Cell operator-(const Cell& other) const { return {re - other.re, im - other.im}; }
  Cell operator*(Complex root) const { return {re * root.re - im * root.im, re * root.im + im * root.re}; }
  [[nodiscard]] Cell times_i() const { return {-im, re}; }
};

/// Transforms a copy of a line, which stays in the cache meanwhile.
template <std::size_t Width>
class LineTransform {
 public:
  explicit LineTransform(const Tables& tables) : tables_(tables) {}

  /// Calls `read(index)` for each input cell, and then `write(index, cell)` for each output cell.
  template <typename Read, typename Write>
  void operator()(std::size_t length, bool is_forward, Read read, Write write) {
    for (std::size_t index = 0; index < length; ++index) {
      cells_[index] = read(index);
    }
    transform(length);
    // The backward transform is the forward one, read from the other end.
    const std::size_t spacing = longest_line / length;
    for (std::size_t index = 0; index < length; ++index) {
      const std::size_t mode = is_forward ? index : (length - index) & (length - 1);
      write(index, cells_[tables_.reversed[mode * spacing]]);
    }
  }

 private:
  /// Transforms by radix-4 decimation in frequency, which leaves the modes in bit-reversed order.
  void transform(std::size_t length) {
    std::size_t span = length;
    for (; span >= 4; span /= 4) {
      for (std::size_t first = 0; first < length; first += span) {
        split_in_four(&cells_[first], span / 4, longest_line / span);
      }
    }
    for (std::size_t first = 0; span == 2 && first < length; first += 2) {
      const Cell<Width> difference = cells_[first] - cells_[first + 1];
      cells_[first] = cells_[first] + cells_[first + 1];
      cells_[first + 1] = difference;
    }
  }

  void split_in_four(Cell<Width>* cells, std::size_t quarter, std::size_t root_spacing) const {
    for (std::size_t k = 0; k < quarter; ++k, ++cells) {
      const Cell<Width> even_sum = cells[0] + cells[2 * quarter];
      const Cell<Width> even_difference = cells[0] - cells[2 * quarter];
      const Cell<Width> odd_sum = cells[quarter] + cells[3 * quarter];
      const Cell<Width> odd_difference = (cells[quarter] - cells[3 * quarter]).times_i();
      cells[0] = even_sum + odd_sum;
      cells[quarter] = (even_sum - odd_sum) * tables_.roots[2 * k * root_spacing];
      cells[2 * quarter] = (even_difference + odd_difference) * tables_.roots[k * root_spacing];
      cells[3 * quarter] = (even_difference - odd_difference) * tables_.roots[3 * k * root_spacing];
    }
  }

  const Tables& tables_;
  std::array<Cell<Width>, longest_line> cells_;
};

/// Takes lanes from two cells in turn, starting at lane `First` of each.
template <std::size_t First, std::size_t Width, std::size_t... Lane>
Cell<Width> interleave(const Cell<Width>& a, const Cell<Width>& b, std::index_sequence<Lane...> /*lanes*/) {
  return {__builtin_shufflevector(a.re, b.re, (First + Lane / 2 + Lane % 2 * Width)...),
          __builtin_shufflevector(a.im, b.im, (First + Lane / 2 + Lane % 2 * Width)...)};
}

/// Exchanges the cells and the lanes of a square, by perfect shuffles.
template <std::size_t Width>
void transpose(Cell<Width>* square) {
  constexpr auto lanes = std::make_index_sequence<Width>();
  std::array<Cell<Width>, Width> shuffled;
  for (std::size_t round = 1; round < Width; round *= 2) {
    for (std::size_t cell = 0; cell < Width / 2; ++cell) {
      shuffled[2 * cell] = interleave<0>(square[cell], square[cell + Width / 2], lanes);
      shuffled[2 * cell + 1] = interleave<Width / 2>(square[cell], square[cell + Width / 2], lanes);
    }
    for (std::size_t cell = 0; cell < Width; ++cell) {
      square[cell] = shuffled[cell];
    }
  }
}

}  // namespace wattbench::npb::ft
