#include <algorithm>
#include <iostream>
#include <span>

#include "tests/opencl/coexec/guest/bench.hpp"

namespace wattbench::guest {
namespace {

/// Each half holds the largest range.
constexpr std::size_t half_words = 8192;
constexpr std::size_t word_bytes = sizeof(cl_uint);
constexpr std::size_t half_bytes = half_words * word_bytes;

/// Launches of any geometry on a few buffers and their halves, with the host's commands in between.
class Sequence {
 public:
  Sequence(const Bench& bench, unsigned seed) : bench_(bench), random_(seed) {
    for (unsigned index = 0; index < wholes_.size(); ++index) {
      wholes_[index] = bench.buffer(2 * half_words, seed + index);
    }
  }

  void step() {
    const std::size_t first = below(wholes_.size());
    const std::size_t second = (first + 1 + below(wholes_.size() - 1)) % wholes_.size();
    const bool uses_halves = below(4) == 0;
    const std::size_t half = below(2);
    const cl::Buffer in = uses_halves ? half_of(first, half) : wholes_[first];
    const cl::Buffer out = uses_halves ? half_of(below(2) == 0 ? first : second, 1 - half) : wholes_[second];
    if (below(3) == 0) {
      change_from_host(in, out);
    } else {
      launch(in, out);
    }
  }

  void print() const {
    for (const cl::Buffer& buffer : wholes_) {
      std::cout << bench_.digest(buffer) << ' ';
    }
    std::cout << '\n';
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }
  cl_uint any_word() { return static_cast<cl_uint>(random_()); }

  cl::Buffer half_of(std::size_t whole, std::size_t half) {
    const cl_buffer_region region{half * half_bytes, half_bytes};
    return wholes_[whole].createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }

  void change_from_host(const cl::Buffer& from, const cl::Buffer& to) {
    const cl::CommandQueue& queue = bench_.queue;
    const std::size_t first_byte = below(64) * word_bytes;
    const Words words = random_words(1 + below(1000), any_word());
    const std::size_t bytes = words.size() * word_bytes;
    switch (below(4)) {
      case 0:
        queue.enqueueWriteBuffer(to, CL_TRUE, first_byte, bytes, words.data());
        break;
      case 1:
        queue.enqueueFillBuffer(to, words.front(), first_byte, bytes);
        break;
      case 2:
        queue.enqueueCopyBuffer(from, to, 0, first_byte, bytes);
        break;
      default:
        void* const mapped =
            queue.enqueueMapBuffer(to, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, first_byte, bytes);
        std::ranges::transform(words, std::span(static_cast<cl_uint*>(mapped), words.size()),
                               static_cast<cl_uint*>(mapped), std::plus{});
        queue.enqueueUnmapMemObject(to, mapped);
    }
  }

  void launch(const cl::Buffer& in, const cl::Buffer& out) {
    // The results of the first two depend on the local size.
    constexpr std::array names{"built_ins",     "sum_groups", "gather", "scatter", "scatter_through_cast",
                               "scatter_bytes", "swap_some",  "count"};
    const std::size_t choice = below(names.size());
    cl::Kernel kernel = bench_.kernel(names[choice], in, out, any_word());

    const std::size_t dimensions = 1 + below(3);
    constexpr std::array<std::size_t, 3> most_groups{200, 12, 5};
    constexpr std::array<std::size_t, 3> most_items{40, 7, 4};
    const std::array<cl::NDRange, 3> shapes{cl::NDRange(1), cl::NDRange(1, 1), cl::NDRange(1, 1, 1)};
    cl::NDRange offset = shapes[dimensions - 1];
    cl::NDRange global = offset;
    cl::NDRange local = offset;
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
      offset.get()[axis] = below(2) * below(1000);
      local.get()[axis] = 1 + below(most_items[dimensions - 1]);
      global.get()[axis] = local.get()[axis] * (1 + below(most_groups[dimensions - 1]));
    }
    if (choice == 1) {
      kernel.setArg(3, cl::Local(64 * word_bytes));
    }
    const bool leaves_local_open = choice > 1 && below(4) == 0;
    bench_.queue.enqueueNDRangeKernel(kernel, offset, global, leaves_local_open ? cl::NullRange : local);
  }

  const Bench& bench_;
  std::mt19937 random_;
  std::array<cl::Buffer, 3> wholes_;
};

}  // namespace

void run_random_sequence(const Bench& bench, unsigned seed) {
  Sequence sequence(bench, seed);
  for (int step = 0; step < 16; ++step) {
    sequence.step();
  }
  std::cout << "seed " << seed << ": ";
  sequence.print();
}

}  // namespace wattbench::guest
