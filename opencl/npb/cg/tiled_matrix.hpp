#pragma once

#include <cstdint>

#include "opencl/npb/cg/problem.hpp"
#include "opencl/npb/harness/host_array.hpp"

namespace wattbench::npb::cg {

/// The matrix is cut into bands of rows, and each band into tiles. A tile's piece of the vector fits fast
/// memory, and its columns fit 16 bits.
struct Tiling {
  /// Rows that are multiplied side by side.
  std::size_t lanes;
  std::size_t band_rows;
  std::size_t bands;
  std::size_t tile_columns;
  std::size_t tiles_per_band;

  [[nodiscard]] std::size_t slices_per_tile() const { return band_rows / lanes; }
  /// A vector's length, with the zeros that fill out the last band and tile.
  [[nodiscard]] std::size_t padded_order() const {
    return std::max(bands * band_rows, tiles_per_band * tile_columns);
  }
};

constexpr std::size_t cpu_lanes = 8;

/// Gives each core the same number of bands.
Tiling tiling_for_cpu(const Problem& problem, std::size_t cores, const Tuning& tuning);

/// Within a tile, rows are sorted by their length and taken `lanes` at a time. Such a slice holds its rows'
/// first entries, then their second, and so on, with zeros where a row has run out. Sorting keeps those few.
struct TiledMatrix {
  TiledMatrix(const Problem& problem, const Tiling& tiling);

  /// One for each slice of each tile of each band, and an end.
  HostArray<std::uint32_t> slice_starts;
  /// For each lane of each slice, its row within the band.
  HostArray<std::uint16_t> rows;
  HostArray<double> values;
  /// Within the tile.
  HostArray<std::uint16_t> columns;
};

}  // namespace wattbench::npb::cg
