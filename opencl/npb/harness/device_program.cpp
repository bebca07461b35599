#include "opencl/npb/harness/device_program.hpp"

#include <bit>

namespace wattbench::npb {
namespace {

constexpr const char* common_source =
#include "opencl/npb/harness/common.cl.inc"
    ;

constexpr int smallest_group = 32;
constexpr std::size_t most_local_bytes = 48U << 10U;
/// NVIDIA's compiler takes a few bytes for itself.
constexpr std::size_t reserved_local_bytes = 64;

}  // namespace

DeviceProgram build_kernels(Session& session, std::initializer_list<const char*> sources, std::size_t group,
                            Definitions definitions) {
  definitions["GROUP"] = static_cast<std::int64_t>(group);
  std::string whole = common_source;
  for (const char* source : sources) {
    whole.append("#line 1\n").append(source);
  }
  // Clang warns of the calling convention for every wide vector.
  return session.build(whole, definitions, "-w");
}

std::size_t group_size(const Setup& setup, const Session& session, const std::string& name, int tuned) {
  const auto most = static_cast<int>(std::bit_floor(session.limits().largest_group));
  return setup.variant == Variant::cpu
             ? 1
             : static_cast<std::size_t>(setup.tuning.power_of_two(name, tuned, smallest_group, most));
}

std::size_t usable_local_bytes(const Session& session) {
  return std::min(session.limits().local_memory_bytes, most_local_bytes) - reserved_local_bytes;
}

}  // namespace wattbench::npb
