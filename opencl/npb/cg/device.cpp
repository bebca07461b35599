#include "opencl/npb/cg/tiled_matrix.hpp"
#include "opencl/npb/harness/device_program.hpp"
#include "opencl/npb/harness/whole_numbers.hpp"

namespace wattbench::npb::cg {
namespace {

constexpr const char* vectors_source =
#include "opencl/npb/cg/vectors.cl.inc"
    ;
constexpr const char* gpu_source =
#include "opencl/npb/cg/gpu.cl.inc"
    ;
constexpr const char* cpu_source =
#include "opencl/npb/cg/cpu.cl.inc"
    ;

constexpr std::size_t gpu_lanes = 32;
constexpr std::size_t most_shares = 8;

/// How the product is spread over groups: each takes one share of one band's tiles.
struct Spread {
  Tiling tiling;
  std::size_t shares = 1;
};

/// As many groups as the device holds at once, so that all end together.
Spread spread_for_gpu(const Problem& problem, const Session& session, const Tuning& tuning) {
  const std::size_t local_values = usable_local_bytes(session) / sizeof(double);
  const std::size_t groups = session.limits().compute_units *
                             static_cast<std::size_t>(std::max(1, tuning.get("groups_per_unit", 3)));
  const std::size_t most_rows =
      std::clamp(static_cast<std::size_t>(tuning.get("rows", 2048)), gpu_lanes, local_values / 2) /
      gpu_lanes * gpu_lanes;
  const std::size_t least_bands = divide_up(problem.order, most_rows);
  const std::size_t shares = std::clamp<std::size_t>(groups / least_bands, 1, most_shares);
  const std::size_t band_rows =
      round_up(divide_up(problem.order, std::max(least_bands, groups / shares)), gpu_lanes);
  const std::size_t tiles = round_up(divide_up(problem.order, local_values - band_rows), shares);
  return {{.lanes = gpu_lanes,
           .band_rows = band_rows,
           .bands = divide_up(problem.order, band_rows),
           .tile_columns = divide_up(problem.order, tiles),
           .tiles_per_band = tiles},
          shares};
}

class OnDevice final : public InverseIteration {
 public:
  OnDevice(const Setup& setup, Session& session)
      : InverseIteration(setup.size), session_(session), group_(group_size(setup, session, "group", 512)) {
    const bool is_cpu = setup.variant == Variant::cpu;
    const std::size_t units = session.limits().compute_units;
    const auto [tiling, shares] = is_cpu ? Spread{tiling_for_cpu(problem, units, setup.tuning)}
                                         : spread_for_gpu(problem, session, setup.tuning);
    const std::size_t part_rows = is_cpu ? divide_up(problem.order, units) : group_;
    parts_ = divide_up(problem.order, part_rows);
    product_groups_ = tiling.bands * shares;
    allocate(tiling, shares);
    bind(build_kernels(session, {vectors_source, is_cpu ? cpu_source : gpu_source}, group_,
                       {{"ORDER", problem.order},
                        {"LANES", tiling.lanes},
                        {"BANDS", tiling.bands},
                        {"BAND_ROWS", tiling.band_rows},
                        {"TILES_PER_BAND", tiling.tiles_per_band},
                        {"TILE_COLUMNS", tiling.tile_columns},
                        {"SHARES", shares},
                        {"PARTS", parts_},
                        {"PART_ROWS", part_rows},
                        {"BATCH", is_cpu ? 1 : std::clamp(setup.tuning.get("batch", 8), 1, 16)}}));
  }

  void reset() override {
    on_vectors(fill_);
    outcome = {};
  }

  void step(int index) override {
    on_vectors(start_);
    for (std::size_t turn = 0; turn < gradient_steps; ++turn) {
      session_.launch(multiply_p_, {product_groups_ * group_}, {group_});
      on_vectors(descend_[turn % 2]);
      on_vectors(turn_[turn % 2]);
    }
    session_.launch(multiply_z_, {product_groups_ * group_}, {group_});
    on_vectors(measure_);
    on_vectors(normalise_);
    if (index == steps() - 1) {
      std::span result(&outcome, 1);
      session_.read(outcome_, result);
    }
  }

 private:
  DeviceBuffer doubles(std::size_t count) { return session_.allocate(count * sizeof(double)); }

  void allocate(const Tiling& tiling, std::size_t shares) {
    const TiledMatrix matrix(problem, tiling);
    slice_starts_ = session_.upload(matrix.slice_starts);
    rows_ = session_.upload(matrix.rows);
    values_ = session_.upload(matrix.values);
    columns_ = session_.upload(matrix.columns);
    for (DeviceBuffer* vector : {&x_, &z_, &r_, &p_}) {
      *vector = doubles(tiling.padded_order());
    }
    q_ = doubles(shares * tiling.bands * tiling.band_rows);
    p_dot_q_ = doubles(product_groups_);
    rho_ = {doubles(parts_), doubles(parts_)};
    measures_ = doubles(3 * parts_);
    outcome_ = session_.allocate(sizeof outcome);
  }

  void bind(const DeviceProgram& program) {
    fill_ = program.kernel("fill_with_ones").with(x_);
    start_ = program.kernel("start_solve").with(x_, z_, r_, p_, rho_[0]);
    multiply_p_ = program.kernel("multiply").with(slice_starts_, rows_, values_, columns_, p_, q_, p_dot_q_);
    multiply_z_ = program.kernel("multiply").with(slice_starts_, rows_, values_, columns_, z_, q_, p_dot_q_);
    for (const std::size_t now : {0U, 1U}) {
      descend_[now] = program.kernel("descend").with(q_, p_dot_q_, p_, z_, r_, rho_[now], rho_[1 - now]);
      turn_[now] = program.kernel("turn_direction").with(r_, p_, rho_[now], rho_[1 - now]);
    }
    measure_ = program.kernel("measure_solution").with(q_, x_, z_, measures_);
    normalise_ = program.kernel("normalise").with(measures_, z_, x_, outcome_);
  }

  void on_vectors(const DeviceKernel& kernel) { session_.launch(kernel, {parts_ * group_}, {group_}); }

  Session& session_;
  std::size_t group_;
  std::size_t parts_ = 0;
  std::size_t product_groups_ = 0;
  DeviceBuffer slice_starts_, rows_, values_, columns_;
  DeviceBuffer x_, z_, r_, p_, q_;
  DeviceBuffer p_dot_q_, measures_, outcome_;
  /// The old and the new r . r change places at each turn, so the kernels that use them come in twos.
  std::array<DeviceBuffer, 2> rho_;
  std::array<DeviceKernel, 2> descend_, turn_;
  DeviceKernel fill_, start_, multiply_p_, multiply_z_, measure_, normalise_;
};

}  // namespace

std::unique_ptr<Benchmark> on_device(const Setup& setup, Session& session) {
  return std::make_unique<OnDevice>(setup, session);
}

}  // namespace wattbench::npb::cg
