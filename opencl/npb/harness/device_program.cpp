#include "opencl/npb/harness/device_program.hpp"

#include <bit>

#include "opencl/runtime/kernel_source.hpp"

namespace wattbench::npb {
namespace {

constexpr std::size_t smallest_group = 32;
constexpr std::size_t most_local_bytes = 48U << 10U;
/// NVIDIA's compiler takes a few bytes for itself.
constexpr std::size_t reserved_local_bytes = 64;

}  // namespace

DeviceProgram build_kernels(Session& session, std::initializer_list<const char*> files, std::size_t group,
                            Definitions definitions) {
  definitions["GROUP"] = group;
  std::string whole = kernel_source("npb/harness/common.cl");
  for (const char* file : files) {
    whole += "#line 1\n" + kernel_source(std::string("npb/") + file);
  }
  // Clang warns of the calling convention for every wide vector.
  return session.build(whole, definitions, "-w");
}

std::size_t group_size(const Setup& setup, const Session& session, const std::string& name,
                       std::size_t tuned) {
  const std::size_t most = std::bit_floor(session.limits().largest_group);
  return setup.variant == Variant::cpu ? 1 : setup.tuning.power_of_two(name, tuned, smallest_group, most);
}

std::size_t usable_local_bytes(const Session& session) {
  return std::min(session.limits().local_memory_bytes, most_local_bytes) - reserved_local_bytes;
}

}  // namespace wattbench::npb
