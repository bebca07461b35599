#include <bit>

#include "opencl/npb/harness/device_program.hpp"
#include "opencl/npb/is/problem.hpp"

namespace wattbench::npb::is {
namespace {

/// A GPU item holds its keys in registers, as vectors of four.
constexpr std::size_t least_keys_per_item = 4;
constexpr std::size_t most_keys_per_item = 64;

/// Chooses sizes so that a sorted tile, or a bucket's counts, fills most of the local memory.
Buckets buckets_for_gpu(const Problem& problem, const Tuning& tuning, std::size_t local_bytes,
                        std::size_t group) {
  const std::size_t bytes = std::bit_floor(local_bytes);
  const std::size_t most_keys = std::min(bytes / sizeof(LowBits), group * most_keys_per_item);
  return {problem, tuning.power_of_two("tile", most_keys, 1 << 11, most_keys),
          static_cast<unsigned>(std::countr_zero(bytes / sizeof(std::uint32_t)))};
}

class OnDevice final : public Ranking {
 public:
  OnDevice(const Setup& setup, Session& session)
      : Ranking(setup.size),
        session_(session),
        group_(group_size(setup, session, "group", 512)),
        buckets_(setup.variant == Variant::cpu
                     ? buckets_for_cpu(problem, setup.tuning)
                     : buckets_for_gpu(problem, setup.tuning, usable_local_bytes(session), group_)),
        keys_(session.upload(keys)),
        ranks_(session.allocate(problem.values() * sizeof(std::uint32_t))),
        probed_(session.upload(probed)) {
    group_ = std::min(group_, buckets_.tile_keys / least_keys_per_item);
    std::array<std::uint32_t, probe_count> positions{};
    std::ranges::transform(problem.probes, positions.begin(), &Probe::position);
    positions_ = session.upload(positions);
    const DeviceBuffer low_bits = session.allocate(problem.keys() * sizeof(LowBits));
    const DeviceBuffer starts =
        session.allocate(buckets_.tiles * (buckets_.count + 1) * sizeof(std::uint32_t));

    const bool is_cpu = setup.variant == Variant::cpu;
    const DeviceProgram program =
        build_kernels(session, {"is/probes.cl", is_cpu ? "is/cpu.cl" : "is/gpu.cl"}, group_,
                      {{"ITERATIONS", iterations},
                       {"TILES", buckets_.tiles},
                       {"TILE_KEYS", buckets_.tile_keys},
                       {"BUCKETS", buckets_.count},
                       {"LOW_BITS", buckets_.low_bits},
                       {"READERS", is_cpu ? 1 : setup.tuning.power_of_two("readers", 2, 1, 32)}});
    overwrite_ = program.kernel("overwrite_keys");
    sort_ = program.kernel("sort_tiles").with(keys_, low_bits, starts);
    rank_ = program.kernel("rank_buckets").with(low_bits, starts, ranks_);
    probe_ = program.kernel("probe_ranks");
  }

  void reset() override {
    session_.write(keys_, first_keys);
    session_.zero(probed_);
    probed = {};
  }

  void step(int index) override {
    const auto iteration = static_cast<std::uint32_t>(index + 1);
    session_.launch(overwrite_.with(keys_, iteration), {}, {});
    session_.launch(sort_, {buckets_.tiles * group_}, {group_});
    session_.launch(rank_, {buckets_.count * group_}, {group_});
    session_.launch(probe_.with(keys_, ranks_, positions_, probed_, iteration), {probe_count}, {});
    if (iteration == iterations) {
      session_.read(probed_, probed);
    }
  }

  std::vector<Check> verify() override {
    HostArray<std::uint32_t> ranks(problem.values());
    session_.read(keys_, keys);
    session_.read(ranks_, ranks);
    return verify_with(ranks);
  }

 private:
  Session& session_;
  std::size_t group_;
  Buckets buckets_;
  DeviceBuffer keys_, ranks_, probed_, positions_;
  DeviceKernel overwrite_, sort_, rank_, probe_;
};

}  // namespace

std::unique_ptr<Benchmark> on_device(const Setup& setup, Session& session) {
  return std::make_unique<OnDevice>(setup, session);
}

}  // namespace wattbench::npb::is
