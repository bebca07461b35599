// The built-in kernels in C++. Each item does the same work as in the OpenCL source.
#include <omp.h>

#include "opencl/npb/harness/vectors.hpp"
#include "opencl/sweep/description/built_in.hpp"
#include "opencl/sweep/runners/runner.hpp"

namespace wattbench::sweep {
namespace {

/// One thread's items.
struct Share {
  std::size_t global;
  std::size_t first;
  std::size_t end;
};

template <typename Real>
void integrate(const std::vector<Values>& values, Share share) {
  Real* const slices = view_as<Real>(values[0].result).data();
  const Real width = 1 / static_cast<Real>(share.global);
  const Real strip = width / strips_per_item;
  for (std::size_t item = share.first; item < share.end; ++item) {
    const Real start = static_cast<Real>(item) * width;
    Real sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int index = 0; index < static_cast<int>(strips_per_item); ++index) {
      const Real x = start + (static_cast<Real>(index) + Real{0.5}) * strip;
      sum += 4 / (1 + x * x);
    }
    slices[item] = sum * strip;
  }
}

/// Computes each square in strips as wide as the processor's vectors, so that the sums stay in registers.
template <typename Real, std::size_t Width>
void multiply(const std::vector<Values>& values, Share share) {
  const std::size_t side = block_side * share.global;
  const std::size_t pitch = side + row_padding;
  for (std::size_t item = share.first; item < share.end; ++item) {
    const std::size_t row = item % share.global * block_side;
    const std::size_t left = item / share.global * block_side;
    const Real* const a = view_as<Real>(values[1].initial).data() + row * pitch;
    for (std::size_t column = left; column < left + block_side; column += Width) {
      const Real* const b = view_as<Real>(values[2].initial).data() + column;
      Real* const c = view_as<Real>(values[0].result).data() + row * pitch + column;
      using Sums = decltype(npb::load<Width>(b));
      std::array<Sums, block_side> sums{};
      for (std::size_t k = 0; k < side; ++k) {
        const Sums across = npb::load<Width>(b + k * pitch);
#pragma GCC unroll 8
        for (std::size_t down = 0; down < block_side; ++down) {
          sums[down] += a[down * pitch + k] * across;
        }
      }
#pragma GCC unroll 8
      for (std::size_t down = 0; down < block_side; ++down) {
        npb::store(c + down * pitch, sums[down]);
      }
    }
  }
}

template <typename Real>
void stream(const std::vector<Values>& values, Share share) {
  Real* const a = view_as<Real>(values[0].result).data();
  const Real* const b = view_as<Real>(values[1].initial).data();
  const Real* const c = view_as<Real>(values[2].initial).data();
#pragma omp simd
  for (std::size_t item = share.first; item < share.end; ++item) {
    a[item] = b[item] + stream_factor * c[item];
  }
}

template <typename Real>
void compute(BuiltIn which, const std::vector<Values>& values, Share share) {
  npb::on_widest_vectors([&](auto lanes) {
    if (which == BuiltIn::integrate) {
      integrate<Real>(values, share);
    } else if (which == BuiltIn::matmul) {
      multiply<Real, std::min(block_side, decltype(lanes)::value * sizeof(double) / sizeof(Real))>(values,
                                                                                                   share);
    } else {
      stream<Real>(values, share);
    }
  });
}

class HostRunner final : public Runner {
 public:
  HostRunner(const Description& kernel, const Shape& shape, std::size_t threads)
      : which_(kernel.built_in.value()),
        compute_(kernel.arguments.front().type == Type::f64 ? compute<double> : compute<float>),
        values_(make_values(kernel, shape)),
        global_(static_cast<std::size_t>(shape.global)),
        items_(static_cast<std::uint64_t>(shape.items())),
        threads_(threads) {}

  Nanoseconds execute() override {
    if (threads_ == 1) {
      compute_share(0);
    } else {
#pragma omp parallel
      compute_share(static_cast<std::uint64_t>(omp_get_thread_num()));
    }
    return {};
  }

  const std::vector<Values>& outcome() override { return values_; }
  [[nodiscard]] Placement placement() const override { return {threads_}; }

 private:
  void compute_share(std::uint64_t thread) {
    const auto start_of = [this](std::uint64_t share) {
      return static_cast<std::size_t>(items_ * share / threads_);
    };
    compute_(which_, values_, {global_, start_of(thread), start_of(thread + 1)});
  }

  BuiltIn which_;
  void (*compute_)(BuiltIn, const std::vector<Values>&, Share);
  std::vector<Values> values_;
  std::size_t global_;
  std::uint64_t items_;
  std::size_t threads_;
};

}  // namespace

std::unique_ptr<Runner> make_host_runner(const Description& kernel, const Shape& shape,
                                         const Request& request, const Topology& topology) {
  if (!kernel.built_in) {
    throw InputError("{} is OpenCL source, which runs on opencl only", request.kernel);
  }
  if (request.back_end == BackEnd::serial) {
    return std::make_unique<HostRunner>(kernel, shape, 1);
  }
  // Pin the threads before making the values, so that each thread's part lies in its own NUMA node.
  const std::vector<unsigned> threads = topology.threads_for(request.cores);
  topology.pin_team(threads);
  return std::make_unique<HostRunner>(kernel, shape, threads.size());
}

}  // namespace wattbench::sweep
