#include <numeric>

#include "opencl/npb/harness/host_array.hpp"
#include "opencl/npb/harness/vectors.hpp"
#include "opencl/npb/mg/problem.hpp"

// Each operator first combines whole rows across y and z, and then takes neighbours along the combined row.
namespace wattbench::npb::mg {
namespace {

constexpr std::size_t longest_side = 512;
/// For a smaller cube, waking the threads takes longer than the work.
constexpr std::size_t least_shared_side = 32;
/// A thread goes through the planes with this many rows, so that three planes of them stay in its cache.
constexpr std::size_t rows_per_strip = 32;

/// A row with room for a neighbour at each end.
class PaddedRow {
 public:
  double* values() { return &storage_[padding]; }

  void wrap(std::size_t side) {
    storage_[padding - 1] = values()[side - 1];
    values()[side] = values()[0];
  }

 private:
  static constexpr std::size_t padding = 8;
  alignas(64) std::array<double, longest_side + 2 * padding> storage_{};
};

struct Cube {
  explicit Cube(unsigned level) : side(two_to_the(level)), values(points_at(level)) {}

  /// The indices wrap around, including those that have underflowed below zero.
  [[nodiscard]] double* row(std::size_t y, std::size_t z) const {
    return &values[((z & (side - 1)) * side + (y & (side - 1))) * side];
  }

  std::size_t side;
  HostArray<double> values;
};

/// A row and its eight neighbouring rows, which are summed by their distance from it.
class Neighbours {
 public:
  Neighbours(const Cube& cube, std::size_t y, std::size_t z)
      : centre_(cube.row(y, z)),
        faces_{cube.row(y - 1, z), cube.row(y + 1, z), cube.row(y, z - 1), cube.row(y, z + 1)},
        edges_{cube.row(y - 1, z - 1), cube.row(y + 1, z - 1), cube.row(y - 1, z + 1),
               cube.row(y + 1, z + 1)} {}

  [[nodiscard]] double centre(std::size_t x) const { return centre_[x]; }
  [[nodiscard]] double faces(std::size_t x) const { return sum(faces_, x); }
  [[nodiscard]] double edges(std::size_t x) const { return sum(edges_, x); }

 private:
  using Four = std::array<const double*, 4>;
  static double sum(const Four& rows, std::size_t x) {
    return (rows[0][x] + rows[1][x]) + (rows[2][x] + rows[3][x]);
  }

  const double* centre_;
  Four faces_;
  Four edges_;
};

template <typename Action>
void for_each_row(std::size_t side, Action action) {
  const std::size_t strip_rows = std::min(side, rows_per_strip);
  const auto body = [&](auto /*lanes*/) {
#pragma omp for collapse(2) schedule(static) nowait
    for (std::size_t first = 0; first < side; first += strip_rows) {
      for (std::size_t z = 0; z < side; ++z) {
        for (std::size_t y = first; y < first + strip_rows; ++y) {
          action(y, z);
        }
      }
    }
  };
#pragma omp parallel if (side >= least_shared_side)
  on_widest_vectors(body);
}

/// Computes out = base + the stencil of `in`.
void add_stencil(const Weights& weights, const Cube& in, const Cube& base, Cube& out) {
  for_each_row(in.side, [&](std::size_t y, std::size_t z) {
    const Weights w = weights;
    const std::size_t side = in.side;
    const Neighbours rows(in, y, z);
    const double* const from = base.row(y, z);
    double* const to = out.row(y, z);
    thread_local PaddedRow padded;
    double* const sideways = padded.values();
#pragma omp simd
    for (std::size_t x = 0; x < side; ++x) {
      const double centre = rows.centre(x);
      const double faces = rows.faces(x);
      const double edges = rows.edges(x);
      sideways[x] = w[1] * centre + w[2] * faces + w[3] * edges;
      to[x] = from[x] + w[0] * centre + w[1] * faces + w[2] * edges;
    }
    padded.wrap(side);
#pragma omp simd
    for (std::size_t x = 0; x < side; ++x) {
      to[x] += (sideways - 1)[x] + sideways[x + 1];
    }
  });
}

void restrict_cube(const Cube& fine, Cube& coarse) {
  for_each_row(coarse.side, [&](std::size_t y, std::size_t z) {
    const Neighbours rows(fine, 2 * y + 1, 2 * z + 1);
    thread_local PaddedRow padded;
    double* const merged = padded.values();
#pragma omp simd
    for (std::size_t x = 0; x < fine.side; ++x) {
      merged[x] = rows.centre(x) / 2 + rows.faces(x) / 4 + rows.edges(x) / 8;
    }
    padded.wrap(fine.side);
    double* const to = coarse.row(y, z);
#pragma omp simd
    for (std::size_t x = 0; x < coarse.side; ++x) {
      to[x] = merged[2 * x + 1] + (merged[2 * x] + merged[2 * x + 2]) / 2;
    }
  });
}

/// A fine index i lies between the coarse indices (i - 1) / 2 and i / 2, which are equal if i is odd.
void prolong_cube(const Cube& coarse, Cube& fine, bool is_added) {
  for_each_row(fine.side, [&](std::size_t y, std::size_t z) {
    const std::array rows{coarse.row((y - 1) / 2, (z - 1) / 2), coarse.row(y / 2, (z - 1) / 2),
                          coarse.row((y - 1) / 2, z / 2), coarse.row(y / 2, z / 2)};
    thread_local PaddedRow padded;
    double* const merged = padded.values();
#pragma omp simd
    for (std::size_t x = 0; x < coarse.side; ++x) {
      merged[x] = ((rows[0][x] + rows[1][x]) + (rows[2][x] + rows[3][x])) / 4;
    }
    padded.wrap(coarse.side);
    double* const to = fine.row(y, z);
    if (!is_added) {
      std::fill_n(to, fine.side, 0.0);
    }
#pragma omp simd
    for (std::size_t x = 0; x < coarse.side; ++x) {
      to[2 * x] += ((merged - 1)[x] + merged[x]) / 2;
      to[2 * x + 1] += merged[x];
    }
  });
}

class OnHost final : public Multigrid {
 public:
  explicit OnHost(Class size) : Multigrid(size), v_(problem.top_level), row_sums_(v_.side * v_.side) {
    for (unsigned level = 0; level <= problem.top_level; ++level) {
      u_.emplace_back(level);
      r_.emplace_back(level);
    }
    for (const Charge& charge : place_charges(problem)) {
      v_.values[charge.point] = charge.value;
    }
  }

 private:
  void clear(unsigned level) override { zero(u_[level].values); }
  void restrict_to(unsigned level) override { restrict_cube(r_[level + 1], r_[level]); }
  void prolong_to(unsigned level) override { prolong_cube(u_[level - 1], u_[level], is_top(level)); }
  void update_residual(unsigned level) override {
    add_stencil(minus_a, u_[level], is_top(level) ? v_ : r_[level], r_[level]);
  }
  void smooth(unsigned level) override { add_stencil(problem.smoother, r_[level], u_[level], u_[level]); }

  double sum_of_squares() override {
    const Cube& r = r_.back();
    for_each_row(r.side, [&](std::size_t y, std::size_t z) {
      const double* const row = r.row(y, z);
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (std::size_t x = 0; x < r.side; ++x) {
        sum += row[x] * row[x];
      }
      row_sums_[z * r.side + y] = sum;
    });
    return std::accumulate(row_sums_.begin(), row_sums_.end(), 0.0);
  }

  Cube v_;
  std::vector<Cube> u_;
  std::vector<Cube> r_;
  std::vector<double> row_sums_;
};

}  // namespace

std::unique_ptr<Benchmark> on_host(const Setup& setup) { return std::make_unique<OnHost>(setup.size); }

}  // namespace wattbench::npb::mg
