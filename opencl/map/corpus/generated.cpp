#include "opencl/map/corpus/corpus.hpp"

namespace wattbench::corpus {
namespace {

using sweep::Buffer;
using sweep::Type;

constexpr const char* float_arithmetic =
#include "opencl/map/corpus/kernels/float_arithmetic.cl.inc"
    ;
constexpr const char* integer_arithmetic =
#include "opencl/map/corpus/kernels/integer_arithmetic.cl.inc"
    ;
constexpr const char* functions =
#include "opencl/map/corpus/kernels/functions.cl.inc"
    ;
constexpr const char* coalesced =
#include "opencl/map/corpus/kernels/coalesced.cl.inc"
    ;
constexpr const char* strided =
#include "opencl/map/corpus/kernels/strided.cl.inc"
    ;
constexpr const char* window =
#include "opencl/map/corpus/kernels/window.cl.inc"
    ;
constexpr const char* gather =
#include "opencl/map/corpus/kernels/gather.cl.inc"
    ;
constexpr const char* local_memory =
#include "opencl/map/corpus/kernels/local_memory.cl.inc"
    ;
constexpr const char* barriers =
#include "opencl/map/corpus/kernels/barriers.cl.inc"
    ;
constexpr const char* branches =
#include "opencl/map/corpus/kernels/branches.cl.inc"
    ;
constexpr const char* global_atomics =
#include "opencl/map/corpus/kernels/global_atomics.cl.inc"
    ;
constexpr const char* local_atomics =
#include "opencl/map/corpus/kernels/local_atomics.cl.inc"
    ;

/// The kernels use these sizes in turn. Every GPU accepts 256, and five keeps out of step with the families.
constexpr std::array<std::uint64_t, 5> group_sizes{256, 64, 128, 32, 256};
constexpr std::uint64_t fewest_items = 1024;
constexpr std::uint64_t vector_width = 4;

/// How many elements a kernel's input has.
enum class Input : std::uint8_t { for_each_item, for_each_step, overlapping };

/// A family's source has a loop of STEPS iterations over elements of type TYPE.
struct Family {
  const char* name;
  const char* source;
  Type type;
  std::vector<std::uint64_t> scalar_steps;
  std::vector<std::uint64_t> vector_steps;
  /// The rough time of one step on one core. It is used only to bound the sizes.
  double step_ns;
  Input input = Input::for_each_item;
  Buffer output = Buffer::out;
};

std::vector<Family> families() {
  return {{"float-arithmetic", float_arithmetic, Type::f32, {1, 8, 64, 512}, {1, 8, 64, 512}, 1},
          {"integer-arithmetic", integer_arithmetic, Type::u32, {1, 8, 64, 512}, {1, 8, 64, 512}, 1},
          {"functions", functions, Type::f32, {1, 8, 64}, {}, 16},
          {"coalesced", coalesced, Type::f32, {2, 8, 32}, {2, 8, 32}, 2, Input::for_each_step},
          {"strided", strided, Type::f32, {2, 8, 32}, {}, 1, Input::for_each_step},
          {"window", window, Type::f32, {8, 64, 512}, {}, 1, Input::overlapping},
          {"gather", gather, Type::u32, {1, 8, 64}, {}, 16},
          {"local-memory", local_memory, Type::f32, {1, 8, 64}, {1, 8, 64}, 2},
          {"barriers", barriers, Type::f32, {1, 8, 64}, {}, 2},
          {"branches", branches, Type::u32, {1, 8, 64}, {}, 8},
          {"global-atomics", global_atomics, Type::u32, {1, 8}, {}, 16, Input::for_each_item, Buffer::inout},
          {"local-atomics", local_atomics, Type::u32, {1, 8}, {}, 8}};
}

Ladder ladder_of(const Family& family, std::uint64_t width, std::uint64_t steps, std::uint64_t group_items) {
  const std::string type = names_of(family.type).at(static_cast<std::size_t>(family.type)) +
                           (width == 1 ? "" : std::to_string(width));
  return doubling_from(fewest_items, family.step_ns * static_cast<double>(steps), [&](std::uint64_t items) {
    const std::uint64_t inputs = family.input == Input::for_each_step
                                     ? items * steps
                                     : items + (family.input == Input::overlapping ? steps : 0);
    const sweep::Shape shape{items, group_items};
    return Launch{family.name,
                  fmt::format("{}-{}", type, steps),
                  {.function = "generated",
                   .source = family.source,
                   .options = fmt::format("-DTYPE={} -DSTEPS={}", type, steps),
                   .arguments = {buffer_of(family.type, Buffer::in, inputs * width),
                                 buffer_of(family.type, family.output, items * width)}},
                  shape,
                  shape.range()};
  });
}

}  // namespace

std::vector<Ladder> generated_ladders() {
  std::vector<Ladder> ladders;
  for (const Family& family : families()) {
    for (const std::uint64_t width : {std::uint64_t{1}, vector_width}) {
      for (const std::uint64_t steps : width == 1 ? family.scalar_steps : family.vector_steps) {
        ladders.push_back(
            ladder_of(family, width, steps, group_sizes.at(ladders.size() % group_sizes.size())));
      }
    }
  }
  return ladders;
}

}  // namespace wattbench::corpus
