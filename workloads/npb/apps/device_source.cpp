#include "workloads/npb/apps/device_source.hpp"

namespace wattbench::npb::apps {
namespace {

// Each text needs those before it.
// clang-format off
constexpr const char* base =
#include "workloads/npb/apps/opencl/dialect.cl.inc"
#include "workloads/npb/apps/common/grid.cl.inc"
#include "workloads/npb/apps/common/five.cl.inc"
#include "workloads/npb/apps/common/gas.cl.inc"
#include "workloads/npb/apps/common/residual.cl.inc"
#include "workloads/npb/apps/opencl/squares.cl.inc"
    ;
constexpr const char* residual_on_gpu =
#include "workloads/npb/apps/opencl/residual_gpu.cl.inc"
    ;
constexpr const char* residual_on_cpu =
#include "workloads/npb/apps/opencl/residual_cpu.cl.inc"
    ;
constexpr const char* bt =
#include "workloads/npb/apps/common/blocks.cl.inc"
#include "workloads/npb/apps/common/bt.cl.inc"
    ;
constexpr const char* sp =
#include "workloads/npb/apps/common/sp.cl.inc"
    ;
constexpr const char* lu =
#include "workloads/npb/apps/common/lu.cl.inc"
    ;
constexpr const char* lines =
#include "workloads/npb/apps/common/lines.cl.inc"
    ;
constexpr const char* lines_on_gpu =
#include "workloads/npb/apps/opencl/lines_gpu.cl.inc"
    ;
constexpr const char* lines_on_cpu =
#include "workloads/npb/apps/common/planes.cl.inc"
#include "workloads/npb/apps/opencl/lines_cpu.cl.inc"
    ;
constexpr const char* lu_on_gpu =
#include "workloads/npb/apps/opencl/lu_gpu.cl.inc"
    ;
constexpr const char* lu_on_cpu =
#include "workloads/npb/apps/common/lu_slabs.cl.inc"
#include "workloads/npb/apps/opencl/lu_cpu.cl.inc"
    ;
// clang-format on

}  // namespace

std::string device_source(Method method, Variant variant) {
  const bool on_gpu = variant == Variant::gpu;
  const std::string shared = std::string(base) + (on_gpu ? residual_on_gpu : residual_on_cpu);
  if (method == Method::lu) {
    return shared + lu + (on_gpu ? lu_on_gpu : lu_on_cpu);
  }
  return shared + (method == Method::bt ? bt : sp) + lines + (on_gpu ? lines_on_gpu : lines_on_cpu);
}

}  // namespace wattbench::npb::apps
