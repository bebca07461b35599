#include "opencl/npb/cg/tiled_matrix.hpp"

#include <numeric>
#include <span>

namespace wattbench::npb::cg {
namespace {

using Row = std::span<const Entry>;

/// One band of the matrix. Its slices' starts count from the start of the band.
struct Band {
  std::vector<std::uint32_t> slice_starts;
  std::vector<std::uint16_t> rows;
  std::vector<double> values;
  std::vector<std::uint16_t> columns;

  void add_slice(std::span<const Row> pieces, std::span<const std::uint16_t> own_rows,
                 std::size_t first_column) {
    slice_starts.push_back(as_uint(values.size()));
    rows.insert(rows.end(), own_rows.begin(), own_rows.end());
    for (std::size_t position = 0; position < pieces[own_rows.front()].size(); ++position) {
      for (const std::uint16_t row : own_rows) {
        const Entry entry = position < pieces[row].size() ? pieces[row][position] : Entry{first_column, 0};
        values.push_back(entry.value);
        columns.push_back(static_cast<std::uint16_t>(entry.index - first_column));
      }
    }
  }

  void add_tile(std::span<const std::vector<Entry>> whole_rows, std::size_t tile, const Tiling& tiling) {
    const std::size_t first_column = tile * tiling.tile_columns;
    std::vector<Row> pieces(tiling.band_rows);
    std::ranges::transform(whole_rows, pieces.begin(), [&](Row row) {
      return Row(std::ranges::lower_bound(row, first_column, {}, &Entry::index),
                 std::ranges::lower_bound(row, first_column + tiling.tile_columns, {}, &Entry::index));
    });
    std::vector<std::uint16_t> order(tiling.band_rows);
    std::iota(order.begin(), order.end(), std::uint16_t{0});
    std::ranges::stable_sort(order, std::greater(), [&](std::uint16_t row) { return pieces[row].size(); });
    for (std::size_t first = 0; first < order.size(); first += tiling.lanes) {
      add_slice(pieces, std::span(order).subspan(first, tiling.lanes), first_column);
    }
  }
};

std::vector<Band> make_bands(const Problem& problem, const Tiling& tiling) {
  const MatrixRows matrix(problem);
  std::vector<Band> bands(tiling.bands);
#pragma omp parallel for schedule(dynamic)
  for (std::size_t band = 0; band < bands.size(); ++band) {
    std::vector<std::vector<Entry>> rows;
    for (std::size_t row = band * tiling.band_rows;
         row < std::min((band + 1) * tiling.band_rows, problem.order); ++row) {
      rows.push_back(matrix.row(row));
    }
    for (std::size_t tile = 0; tile < tiling.tiles_per_band; ++tile) {
      bands[band].add_tile(rows, tile, tiling);
    }
  }
  return bands;
}

}  // namespace

Tiling tiling_for_cpu(const Problem& problem, std::size_t cores, const Tuning& tuning) {
  const std::size_t most_rows = tuning.power_of_two("rows", 1 << 11, 1 << 6, 1 << 16);
  const std::size_t most_columns = tuning.power_of_two("columns", 1 << 12, 1 << 10, 1 << 16);
  const std::size_t bands = round_up(divide_up(problem.order, most_rows), cores);
  const std::size_t tiles = divide_up(problem.order, most_columns);
  return {.lanes = cpu_lanes,
          .band_rows = round_up(divide_up(problem.order, bands), cpu_lanes),
          .bands = bands,
          .tile_columns = divide_up(problem.order, tiles),
          .tiles_per_band = tiles};
}

TiledMatrix::TiledMatrix(const Problem& problem, const Tiling& tiling)
    : slice_starts(tiling.bands * tiling.tiles_per_band * tiling.slices_per_tile() + 1),
      rows(tiling.bands * tiling.tiles_per_band * tiling.band_rows) {
  // The bands are built separately and then joined, so every entry is in memory twice.
  const std::size_t entries_per_row = (problem.entries_per_vector + 1) * (problem.entries_per_vector + 1);
  require_host_memory(2 * static_cast<double>(problem.order * entries_per_row) *
                      (sizeof(double) + sizeof(std::uint16_t)));
  const std::vector<Band> bands = make_bands(problem, tiling);
  std::vector<std::size_t> firsts{0};
  for (const Band& band : bands) {
    firsts.push_back(firsts.back() + band.values.size());
  }
  values = HostArray<double>(firsts.back());
  columns = HostArray<std::uint16_t>(firsts.back());
#pragma omp parallel for schedule(static)
  for (std::size_t index = 0; index < bands.size(); ++index) {
    const Band& band = bands[index];
    std::ranges::transform(band.slice_starts, &slice_starts[index * band.slice_starts.size()],
                           [&](std::uint32_t start) { return as_uint(firsts[index] + start); });
    std::ranges::copy(band.rows, &rows[index * band.rows.size()]);
    std::ranges::copy(band.values, values.data() + firsts[index]);
    std::ranges::copy(band.columns, columns.data() + firsts[index]);
  }
  slice_starts[slice_starts.size() - 1] = as_uint(firsts.back());
}

}  // namespace wattbench::npb::cg
