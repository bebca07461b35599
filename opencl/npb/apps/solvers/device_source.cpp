#include "opencl/npb/apps/solvers/device_source.hpp"

namespace wattbench::npb::apps {
namespace {

// Each text needs those before it.
// clang-format off
constexpr const char* base =
#include "opencl/npb/apps/opencl/dialect.cl.inc"
#include "opencl/npb/apps/common/grid.cl.inc"
#include "opencl/npb/apps/common/five.cl.inc"
#include "opencl/npb/apps/common/gas.cl.inc"
#include "opencl/npb/apps/common/residual.cl.inc"
#include "opencl/npb/apps/opencl/squares.cl.inc"
    ;
constexpr const char* residual_on_gpu =
#include "opencl/npb/apps/opencl/residual_gpu.cl.inc"
    ;
constexpr const char* residual_on_cpu =
#include "opencl/npb/apps/opencl/residual_cpu.cl.inc"
    ;
constexpr const char* bt =
#include "opencl/npb/apps/common/blocks.cl.inc"
#include "opencl/npb/apps/common/bt.cl.inc"
    ;
constexpr const char* sp =
#include "opencl/npb/apps/common/sp.cl.inc"
    ;
constexpr const char* lu =
#include "opencl/npb/apps/common/lu.cl.inc"
    ;
constexpr const char* lines =
#include "opencl/npb/apps/common/lines.cl.inc"
    ;
constexpr const char* lines_on_gpu =
#include "opencl/npb/apps/opencl/lines_gpu.cl.inc"
    ;
constexpr const char* lines_on_cpu =
#include "opencl/npb/apps/common/planes.cl.inc"
#include "opencl/npb/apps/opencl/lines_cpu.cl.inc"
    ;
constexpr const char* lu_on_gpu =
#include "opencl/npb/apps/opencl/lu_gpu.cl.inc"
    ;
constexpr const char* lu_on_cpu =
#include "opencl/npb/apps/common/lu_slabs.cl.inc"
#include "opencl/npb/apps/opencl/lu_cpu.cl.inc"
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
