#include "opencl/runtime/api.hpp"

#include <gmock/gmock.h>

namespace wattbench {
namespace {

TEST(Zeroing, ClearsEveryByteHoweverManyStepsItTakes) {
  const cl::Context context(device_at(0));
  const cl::CommandQueue queue(context, device_at(0));
  for (const std::size_t bytes : {1U, 64U, 127U, 128U, 129U, 1001U}) {
    std::vector<cl_uchar> contents(bytes, 1);
    const cl::Buffer buffer(context, CL_MEM_COPY_HOST_PTR, bytes, contents.data());
    for (const Enqueuer& step : zeroing_steps(queue, buffer, bytes, 64)) {
      step(nullptr);
    }
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, contents.data());
    EXPECT_THAT(contents, testing::Each(0)) << bytes;
  }
}

}  // namespace
}  // namespace wattbench
