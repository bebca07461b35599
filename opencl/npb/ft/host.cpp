#include "opencl/npb/ft/lines.hpp"
#include "opencl/npb/harness/host_array.hpp"
#include "opencl/npb/harness/random.hpp"

// A plane is made of squares of Width x Width points. In space a square's cells run along y and their lanes
// along x, which suits the transform along y. Transposed, it suits the transforms along x and z. Both of a
// plane's transforms are done while it is in the cache, so a whole transform goes through memory twice.
namespace wattbench::npb::ft {
namespace {

/// Padding each plane keeps the points of a line along z from falling into the same cache set.
constexpr std::size_t plane_padding = 8;

template <std::size_t Width>
class Box {
 public:
  Box(const Problem& problem, const Tables& tables, Complex* field, Complex* modes)
      : problem_(problem),
        tables_(tables),
        field_(reinterpret_cast<Cell<Width>*>(field)),
        modes_(reinterpret_cast<Cell<Width>*>(modes)),
        plane_cells_((problem.nx * problem.ny + plane_padding) / Width),
        line_(tables) {}

  /// A column is a line of cells along z.
  [[nodiscard]] std::size_t columns() const { return problem_.nx * problem_.ny / Width; }

  void draw_plane_forward(std::size_t z) {
    RandomStream stream(std::uint64_t{2} * z * problem_.nx * problem_.ny);
    for (std::size_t y = 0; y < problem_.ny; ++y) {
      for (std::size_t x = 0; x < problem_.nx; ++x) {
        cell_in_space(x, y, z).re[x % Width] = stream.next();
        cell_in_space(x, y, z).im[x % Width] = stream.next();
      }
    }
    along_y(z, true);
    for (std::size_t y = 0; y < problem_.ny; y += Width) {
      transpose_squares(y, z);
      along_x(y, z, true);
    }
  }

  void column_forward(std::size_t column) {
    line_(
        problem_.nz, true, [&](std::size_t z) { return cell_of(column, z); },
        [&](std::size_t z, const Cell<Width>& cell) { modes_[column * problem_.nz + z] = cell; });
  }

  void decay_column_back(std::size_t column, std::size_t time) {
    const auto decay = [&](std::size_t index, std::size_t length) {
      return tables_.decay[time][std::min(index, length - index)];
    };
    Vector<double, Width> across{};
    for (std::size_t lane = 0; lane < Width; ++lane) {
      across[lane] =
          decay(column % problem_.nx, problem_.nx) * decay(column / problem_.nx * Width + lane, problem_.ny);
    }
    line_(
        problem_.nz, false,
        [&](std::size_t z) {
          const Cell<Width>& mode = modes_[column * problem_.nz + z];
          const Vector<double, Width> factor = across * decay(z, problem_.nz);
          __builtin_prefetch(&cell_of(column, z).re, 1, 2);
          __builtin_prefetch(&cell_of(column, z).im, 1, 2);
          return Cell<Width>{mode.re * factor, mode.im * factor};
        },
        [&](std::size_t z, const Cell<Width>& cell) { cell_of(column, z) = cell; });
  }

  void plane_back(std::size_t z) {
    for (std::size_t y = 0; y < problem_.ny; y += Width) {
      along_x(y, z, false);
      transpose_squares(y, z);
    }
    along_y(z, false);
  }

  [[nodiscard]] Complex checksum() const {
    Complex sum;
    for (std::size_t point = 1; point <= checksum_points; ++point) {
      const Cell<Width>& cell =
          cell_in_space(point % problem_.nx, 3 * point % problem_.ny, 5 * point % problem_.nz);
      sum = {sum.re + cell.re[point % Width], sum.im + cell.im[point % Width]};
    }
    return sum;
  }

 private:
  [[nodiscard]] Cell<Width>& cell_of(std::size_t column, std::size_t z) const {
    return field_[z * plane_cells_ + column];
  }

  [[nodiscard]] Cell<Width>& cell_in_space(std::size_t x, std::size_t y, std::size_t z) const {
    return cell_of(y / Width * problem_.nx + x / Width * Width + y % Width, z);
  }

  void transpose_squares(std::size_t y, std::size_t z) {
    for (std::size_t x = 0; x < problem_.nx; x += Width) {
      transpose(&cell_in_space(x, y, z));
    }
  }

  void along_x(std::size_t y, std::size_t z, bool is_forward) {
    Cell<Width>* const row = &cell_in_space(0, y, z);
    line_(
        problem_.nx, is_forward, [&](std::size_t x) { return row[x]; },
        [&](std::size_t x, const Cell<Width>& cell) { row[x] = cell; });
  }

  void along_y(std::size_t z, bool is_forward) {
    for (std::size_t x = 0; x < problem_.nx; x += Width) {
      line_(
          problem_.ny, is_forward, [&](std::size_t y) { return cell_in_space(x, y, z); },
          [&](std::size_t y, const Cell<Width>& cell) { cell_in_space(x, y, z) = cell; });
    }
  }

  const Problem problem_;
  const Tables& tables_;
  Cell<Width>* field_;
  /// The modes are stored column by column.
  Cell<Width>* modes_;
  std::size_t plane_cells_;
  LineTransform<Width> line_;
};

class OnHost final : public Diffusion {
 public:
  explicit OnHost(Class size)
      : Diffusion(size), field_(problem.points() + problem.nz * plane_padding), modes_(problem.points()) {}

 private:
  void transform_forward() override {
    in_parallel([&](auto lanes) {
      Box<lanes> box(problem, tables, field_.data(), modes_.data());
#pragma omp for schedule(static)
      for (std::size_t z = 0; z < problem.nz; ++z) {
        box.draw_plane_forward(z);
      }
#pragma omp for schedule(static) nowait
      for (std::size_t column = 0; column < box.columns(); ++column) {
        box.column_forward(column);
      }
    });
  }

  void transform_back(std::size_t time) override {
    in_parallel([&](auto lanes) {
      Box<lanes> box(problem, tables, field_.data(), modes_.data());
#pragma omp for schedule(static)
      for (std::size_t column = 0; column < box.columns(); ++column) {
        box.decay_column_back(column, time);
      }
#pragma omp for schedule(static)
      for (std::size_t z = 0; z < problem.nz; ++z) {
        box.plane_back(z);
      }
#pragma omp single nowait
      checksums[time - 1] = box.checksum();
    });
  }

  HostArray<Complex> field_;
  HostArray<Complex> modes_;
};

}  // namespace

std::unique_ptr<Benchmark> on_host(const Setup& setup) { return std::make_unique<OnHost>(setup.size); }

}  // namespace wattbench::npb::ft
