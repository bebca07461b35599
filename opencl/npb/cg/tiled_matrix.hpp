#pragma once

#include <cstdint>

#include "opencl/npb/cg/problem.hpp"
#include "opencl/npb/harness/host_array.hpp"

namespace wattbench::npb::cg {

/// The matrix is divided into bands of rows, and each band into tiles. A tile's piece of the vector fits in
/// fast memory, and its column indices fit in 16 bits.
struct Tiling {
  /// The number of rows that are multiplied side by side.
  std::size_t lanes;
  std::size_t band_rows;
  std::size_t bands;
  std::size_t tile_columns;
  std::size_t tiles_per_band;

  [[nodiscard]] std::size_t slices_per_tile() const { return band_rows / lanes; }
  /// Returns a vector's length, including the zeros that pad the last band and tile.
  [[nodiscard]] std::size_t padded_order() const {
    return std::max(bands * band_rows, tiles_per_band * tile_columns);
  }
};

constexpr std::size_t cpu_lanes = 8;

/// Returns a tiling that gives each core the same number of bands.
Tiling tiling_for_cpu(const Problem& problem, std::size_t cores, const Tuning& tuning);

/// Within a tile, the rows are sorted by length and grouped into slices of `lanes` rows. A slice stores its
/// rows' first entries, then their second entries, and so on. Short rows are padded with zeros.
struct TiledMatrix {
  TiledMatrix(const Problem& problem, const Tiling& tiling);

  /// The first entry of each slice, by band and then by tile, followed by the end of the last slice.
  HostArray<std::uint32_t> slice_starts;
  /// For each lane of each slice, its row within the band.
  HostArray<std::uint16_t> rows;
  HostArray<double> values;
  /// Column indices count from the start of the tile.
  HostArray<std::uint16_t> columns;
};

}  // namespace wattbench::npb::cg
