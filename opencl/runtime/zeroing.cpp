#include <algorithm>

#include "opencl/runtime/api.hpp"

namespace wattbench {

std::vector<Enqueuer> zeroing_steps(const cl::CommandQueue& queue, const cl::Buffer& buffer,
                                    std::size_t bytes, std::size_t step_bytes) {
  std::vector<Enqueuer> steps;
  for (std::size_t first = 0; first < bytes; first += step_bytes) {
    steps.emplace_back([&queue, &buffer, first, step_bytes,
                        part_bytes = std::min(step_bytes, bytes - first)](cl::Event* event) {
      if (first >= 2 * step_bytes) {
        queue.enqueueCopyBuffer(buffer, buffer, 0, first, part_bytes, nullptr, event);
      } else if (part_bytes % sizeof(cl_uint) == 0) {
        queue.enqueueFillBuffer(buffer, cl_uint{0}, first, part_bytes, nullptr, event);
      } else {
        queue.enqueueFillBuffer(buffer, cl_uchar{0}, first, part_bytes, nullptr, event);
      }
    });
  }
  return steps;
}

}  // namespace wattbench
