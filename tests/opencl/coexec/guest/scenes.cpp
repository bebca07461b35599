#include <algorithm>
#include <future>
#include <iostream>
#include <thread>

#include "tests/opencl/coexec/guest/bench.hpp"

namespace wattbench::guest {
namespace {

constexpr std::size_t words = 4096;
constexpr std::size_t group = 64;

cl::Event launch(const cl::CommandQueue& queue, const cl::Kernel& kernel,
                 const std::vector<cl::Event>& waits = {}) {
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, words, group, &waits, &event);
  queue.flush();
  return event;
}

void print_timing(const cl::Event& event, std::chrono::nanoseconds wall_time) {
  const std::array times_ns{event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(),
                            event.getProfilingInfo<CL_PROFILING_COMMAND_SUBMIT>(),
                            event.getProfilingInfo<CL_PROFILING_COMMAND_START>(),
                            event.getProfilingInfo<CL_PROFILING_COMMAND_END>()};
  const std::chrono::nanoseconds running(times_ns[3] - times_ns[2]);
  // No processor does those 40 million dependent multiplications sooner.
  std::cout << "in order " << std::ranges::is_sorted(times_ns) << ", covers the work "
            << (running > std::chrono::microseconds(100) && running <= wall_time) << '\n';
}

template <typename Action>
void print_error(Action action) {
  try {
    action();
    std::cout << "no error\n";
  } catch (const cl::Error& error) {
    std::cout << error.what() << ' ' << error.err() << '\n';
  }
}

cl::Program from_binary(const Bench& bench, const std::string& source) {
  cl::Program program(bench.context, {bench.device},
                      cl::Program(bench.context, source, true).getInfo<CL_PROGRAM_BINARIES>());
  program.build();
  return program;
}

}  // namespace

void use_events(const Bench& bench) {
  const cl::CommandQueue other(bench.context, bench.device);
  const cl::Buffer in = bench.buffer(words, 1);
  const cl::Buffer out = bench.buffer(words, 2, CL_MEM_HOST_NO_ACCESS);
  cl::Kernel kernel = bench.kernel("gather", in, out, 1);
  launch(bench.queue, kernel).wait();

  // The write is enqueued after the launch that must see it, and the kernel is changed meanwhile.
  cl::UserEvent gate(bench.context);
  cl::Event held = launch(bench.queue, kernel, {gate});
  kernel.setArg(2, 7U);
  other.enqueueWriteBuffer(in, CL_TRUE, 0, words * sizeof(cl_uint), random_words(words, 3).data());
  std::cout << "held " << (held.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_RUNNING) << ", a kernel's "
            << (held.getInfo<CL_EVENT_COMMAND_TYPE>() == CL_COMMAND_NDRANGE_KERNEL) << ", on its queue "
            << (held.getInfo<CL_EVENT_COMMAND_QUEUE>()() == bench.queue()) << '\n';
  std::promise<void> called;
  held.setCallback(
      CL_COMPLETE,
      [](cl_event, cl_int, void* promise) { static_cast<std::promise<void>*>(promise)->set_value(); },
      &called);
  // Its input is let go before its turn comes.
  const cl::Event next = launch(other, bench.kernel("gather", bench.buffer(words, 4), out, 5), {held});
  gate.setStatus(CL_COMPLETE);
  called.get_future().wait();

  launch(bench.queue, kernel, {next}).wait();
  const auto start = std::chrono::steady_clock::now();
  const cl::Event timed = launch(bench.queue, bench.kernel("grind", in, out, 10'000));
  timed.wait();
  print_timing(timed, std::chrono::steady_clock::now() - start);
  std::cout << bench.digest(out) << '\n';
}

void use_threads(const Bench& bench) {
  const cl::Buffer in = bench.buffer(words, 1);
  const auto work = [&](unsigned thread) {
    const cl::CommandQueue queue =
        thread % 2 == 0 ? bench.queue : cl::CommandQueue(bench.context, bench.device);
    const cl::Buffer one = bench.buffer(words, thread);
    const cl::Buffer other = bench.buffer(words, thread + 1);
    for (cl_uint turn = 0; turn < 30; ++turn) {
      launch(queue, bench.kernel("gather", in, one, turn));
      launch(queue, bench.kernel("gather", one, other, turn));
      queue.enqueueCopyBuffer(other, one, 0, 0, 1024);
    }
    queue.finish();
    return bench.digest(other);
  };
  std::vector<std::future<std::size_t>> digests(4);
  for (unsigned thread = 0; auto& digest : digests) {
    digest = std::async(std::launch::async, work, thread++);
  }
  for (auto& digest : digests) {
    std::cout << digest.get() << '\n';
  }
}

void use_large_inputs(const Bench& bench) {
  constexpr std::size_t many = 3U << 20U;
  Words host = random_words(many, 1);
  const cl::Buffer on_host(bench.context, CL_MEM_USE_HOST_PTR, many * sizeof(cl_uint), host.data());
  const cl::Buffer out = bench.buffer(many, 2);
  for (const cl::Buffer& in : {bench.buffer(many, 3, CL_MEM_READ_ONLY), on_host}) {
    for (cl_uint turn = 0; turn < 2; ++turn) {
      bench.queue.enqueueNDRangeKernel(bench.kernel("gather", in, out, turn), cl::NullRange, many, group);
      bench.queue.enqueueFillBuffer(in, turn, 0, many);
    }
  }
  std::cout << bench.digest(out) << '\n';
}

void make_mistakes(const Bench& bench) {
  const cl::Buffer in = bench.buffer(words, 1);
  const cl::Buffer out = bench.buffer(words, 2);
  const cl::Kernel kernel = bench.kernel("gather", in, out, 1);
  print_error([&] { bench.queue.enqueueNDRangeKernel(kernel, cl::NullRange, words, 100); });
  print_error([&] { bench.queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1U << 21U, 1U << 20U); });
  print_error([&] { launch(bench.queue, cl::Kernel(bench.program, "gather")); });
  print_error([&] { launch(cl::CommandQueue(cl::Context(bench.device), bench.device), kernel); });
  print_error([&] { cl::Kernel(bench.program, "gather").setArg(3, 1U); });
  print_error([&] { cl::Program(bench.context, "kernel void broken() { get_group_id(0) }", true); });
  std::cout << kernel.getInfo<CL_KERNEL_NUM_ARGS>() << ' ' << bench.digest(out) << '\n';
}

void run_unsplittable_kernels(const Bench& bench) {
  const cl::Buffer in = bench.buffer(words, 1);
  const cl::Buffer out = bench.buffer(words, 2);
  const cl::Program others(bench.context, R"(
    kernel void greet(global uint* out) { if (get_global_id(0) == 4000) printf("hello from %u\n", out[0]); }
    kernel void look(global uint* out, read_only image2d_t picture) {
      out[get_global_id(0)] += get_image_width(picture);
    })",
                           true);
  cl::Kernel look(others, "look");
  const cl::Image2D picture(bench.context, CL_MEM_READ_ONLY, {CL_RGBA, CL_UNSIGNED_INT8}, 5, 5);
  look.setArg(1, picture);
  const cl::Kernel stored(
      from_binary(bench, "kernel void stored(global uint* out) { ++out[get_global_id(0)]; }"), "stored");
  for (cl::Kernel kernel : {cl::Kernel(others, "greet"), look, stored}) {
    kernel.setArg(0, out);
    launch(bench.queue, kernel).wait();
  }
  launch(bench.queue, bench.kernel("count", in, out, 3));
  launch(bench.queue, bench.kernel("grind", out, out, 3)).wait();
  launch(cl::CommandQueue(bench.context, bench.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
         bench.kernel("scatter", in, out, 3))
      .wait();
  // A helper's copy must take in what a kernel did that stayed at home.
  launch(bench.queue, bench.kernel("gather", out, in, 3));
  launch(bench.queue, bench.kernel("count", in, out, 3));
  launch(bench.queue, bench.kernel("gather", out, in, 3));
  std::cout << bench.digest(in) << ' ' << bench.digest(out) << '\n';
}

}  // namespace wattbench::guest
