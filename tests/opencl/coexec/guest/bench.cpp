#include "tests/opencl/coexec/guest/bench.hpp"

#include <algorithm>

namespace wattbench::guest {
namespace {

constexpr const char* source =
#include "tests/opencl/coexec/guest/kernels.cl.inc"
    ;

cl::Device last_device() {
  std::vector<cl::Device> devices;
  cl::Platform::get().getDevices(CL_DEVICE_TYPE_ALL, &devices);
  return devices.back();
}

}  // namespace

Bench::Bench()
    : device(last_device()),
      context(device),
      queue(context, device, CL_QUEUE_PROFILING_ENABLE),
      program(context, source, true) {}

cl::Buffer Bench::buffer(std::size_t words, unsigned seed, cl_mem_flags flags) const {
  return {context, flags | CL_MEM_COPY_HOST_PTR, words * sizeof(cl_uint), random_words(words, seed).data()};
}

cl::Kernel Bench::kernel(const char* name, const cl::Buffer& in, const cl::Buffer& out, cl_uint salt) const {
  cl::Kernel made(program, name);
  made.setArg(0, in);
  made.setArg(1, out);
  made.setArg(2, salt);
  return made;
}

std::size_t Bench::digest(const cl::Buffer& buffer) const {
  std::string bytes(buffer.getInfo<CL_MEM_SIZE>(), '\0');
  // The host may be barred from the buffer itself.
  const cl::Buffer copy(context, CL_MEM_READ_WRITE, bytes.size());
  queue.enqueueCopyBuffer(buffer, copy, 0, 0, bytes.size());
  queue.enqueueReadBuffer(copy, CL_TRUE, 0, bytes.size(), bytes.data());
  return std::hash<std::string>{}(bytes);
}

Words random_words(std::size_t count, unsigned seed) {
  Words words(count);
  std::ranges::generate(words, std::minstd_rand(seed + 1));
  return words;
}

}  // namespace wattbench::guest
