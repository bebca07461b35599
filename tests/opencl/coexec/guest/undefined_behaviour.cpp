// Scenes that OpenCL leaves undefined, and that work on one device all the same.
#include <iostream>
#include <string>
#include <string_view>

#include "tests/opencl/coexec/guest/bench.hpp"

namespace wattbench::guest {
namespace {

constexpr std::size_t launch_items = 4096;
constexpr std::size_t group_items = 64;

void launch_over(const Bench& bench, const cl::Program& program, const char* name, const cl::Buffer& buffer) {
  cl::Kernel kernel(program, name);
  kernel.setArg(0, buffer);
  bench.queue.enqueueNDRangeKernel(kernel, cl::NullRange, launch_items, group_items);
}

}  // namespace

void write_to_inputs(const Bench& bench) {
  const cl::Program program(bench.context, R"(
    #define ITEM get_global_id(0)
    #define AT(array, index) array[index]
    void set(global uint* place) { *place = 5; }
    typedef union { const global uint* in; global uint* out; } Both;
    kernel void by_arithmetic(global uint* a) { *(a + ITEM) = 1; }
    kernel void by_vstore(global uint* a) { vstore4((uint4)(2), ITEM, a); }
    kernel void by_conversion(const global uint* a) { global uint* b = a; b[ITEM] = 3; }
    kernel void by_call(const global uint* a) { set(a + ITEM); }
    kernel void by_union(const global uint* a) { Both both; both.in = a; both.out[ITEM] = 6; }
    kernel void by_macro(global uint* a) { AT(a, ITEM) = 7; })");
  program.build("-w");
  for (const char* name :
       {"by_arithmetic", "by_vstore", "by_conversion", "by_call", "by_union", "by_macro"}) {
    const cl::Buffer buffer = bench.buffer(4 * launch_items, 1, CL_MEM_READ_ONLY);
    launch_over(bench, program, name, buffer);
    std::cout << name << ' ' << bench.digest(buffer) << '\n';
  }
}

void race_between_groups(const Bench& bench) {
  const cl::Program program(bench.context, R"(
    #define AT(array, index) array[index]
    kernel void add_up(global uint* sum) { if (get_local_id(0) == 0) sum[0] += 1; }
    kernel void mix_bytes(global uint* last) { AT(last, 0) = get_global_id(0) < 2048 ? 0x100 : 0x1; }
    kernel void between_helpers(global uint* sum) { if (get_local_id(0) == 0 && get_global_id(0) >= 2816) sum[0] += 1; })",
                            true);
  for (const char* name : {"add_up", "mix_bytes", "between_helpers"}) {
    cl_uint word = 0;
    const cl::Buffer buffer(bench.context, CL_MEM_COPY_HOST_PTR, sizeof word, &word);
    for (int turn = 0; turn < 2; ++turn) {
      launch_over(bench, program, name, buffer);
      bench.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof word, &word);
      // OpenCL leaves the order of work-groups open, so either value may be written last. A mix of their
      // bytes could never arise on one device.
      const bool is_either_value = std::string_view(name) == "mix_bytes" && (word == 0x100 || word == 0x1);
      std::cout << name << ' ' << (is_either_value ? "whole" : std::to_string(word)) << '\n';
    }
  }
}

}  // namespace wattbench::guest
