#include "opencl/map/corpus/corpus.hpp"
#include "opencl/npb/apps/grid.hpp"
#include "opencl/npb/ep/problem.hpp"
#include "opencl/npb/ft/problem.hpp"

namespace wattbench::corpus {
namespace {

using sweep::Argument;
using sweep::Buffer;
using sweep::Type;

// clang-format off
constexpr const char* common_source =
#include "opencl/npb/harness/common.cl.inc"
    ;
constexpr const char* ep_source =
#include "opencl/npb/ep/pairs.cl.inc"
    ;
constexpr const char* is_source =
#include "opencl/npb/is/probes.cl.inc"
#include "opencl/npb/is/gpu.cl.inc"
    ;
constexpr const char* cg_source =
#include "opencl/npb/cg/vectors.cl.inc"
    ;
constexpr const char* mg_source =
#include "opencl/npb/mg/cubes.cl.inc"
#include "opencl/npb/mg/gpu.cl.inc"
    ;
constexpr const char* ft_source =
#include "opencl/npb/ft/tables.cl.inc"
#include "opencl/npb/ft/gpu_axis.cl.inc"
    ;
constexpr const char* flow_source =
#include "opencl/npb/apps/opencl/dialect.cl.inc"
#include "opencl/npb/apps/common/grid.cl.inc"
#include "opencl/npb/apps/common/five.cl.inc"
#include "opencl/npb/apps/common/gas.cl.inc"
#include "opencl/npb/apps/common/residual.cl.inc"
#include "opencl/npb/apps/opencl/residual_gpu.cl.inc"
    ;
// clang-format on

constexpr std::uint64_t group = 128;

/// A macro that gives a size in a benchmark reads the range here, so that one build serves all sizes.
struct Program {
  std::string name;
  std::string source;

  Program(std::string_view benchmark, const std::string& text,
          const std::map<std::string, std::string>& macros)
      : name(fmt::format("nas-{}", benchmark)), source(fmt::format("#define GROUP {}\n", group)) {
    for (const auto& [macro, value] : macros) {
      source += fmt::format("#define {} {}\n", macro, value);
    }
    source += common_source + text;
  }

  [[nodiscard]] Launch launch(const std::string& function, sweep::Range range,
                              std::vector<Argument> arguments) const {
    // Clang warns of the calling convention for every wide vector.
    return {name,
            function,
            {.function = function, .source = source, .options = "-w", .arguments = std::move(arguments)},
            {},
            std::move(range)};
  }
};

Argument doubles(Buffer direction, std::uint64_t count) { return buffer_of(Type::f64, direction, count); }

Argument number(Type type, std::uint64_t value) {
  return {.type = type, .value = sweep::Formula(std::to_string(value))};
}

sweep::Range in_groups(std::uint64_t items) { return {{items}, {group}}; }

std::uint64_t cube_of(std::uint64_t side) { return side * side * side; }

void add_ep(std::vector<Ladder>& ladders) {
  namespace ep = npb::ep;
  const Program program("ep", ep_source,
                        {{"WIDTH", "1"},
                         {"SEED", std::to_string(ep::seed)},
                         {"RINGS", std::to_string(ep::rings)},
                         {"RING_COUNT_BITS", std::to_string(ep::ring_count_bits)},
                         {"PAIRS_PER_WORD", std::to_string(ep::pairs_per_word)}});
  ladders.push_back(doubling_from(4 * group, 1000, [&](std::uint64_t items) {
    return program.launch("draw_pairs", in_groups(items),
                          {doubles(Buffer::inout, items / group * std::tuple_size_v<ep::Tally>),
                           number(Type::u64, 0), number(Type::u32, 1)});
  }));
}

void add_is(std::vector<Ladder>& ladders) {
  constexpr std::uint64_t tile_keys = 2048;
  constexpr std::uint64_t buckets = 1024;
  // Random keys lie below their count, and the limit on bytes keeps that within buckets << LOW_BITS.
  const Program program("is", is_source,
                        {{"ITERATIONS", "1"},
                         {"TILES", "1"},
                         {"TILE_KEYS", std::to_string(tile_keys)},
                         {"BUCKETS", std::to_string(buckets)},
                         {"LOW_BITS", "13"},
                         {"READERS", "1"}});
  ladders.push_back(doubling_from(4, 300, [&](std::uint64_t tiles) {
    return program.launch("sort_tiles", in_groups(tiles * group),
                          {buffer_of(Type::u32, Buffer::in, tiles * tile_keys),
                           buffer_of(Type::u32, Buffer::out, tiles * tile_keys / 2),
                           buffer_of(Type::u16, Buffer::out, tiles * (buckets + 1))});
  }));
}

void add_cg(std::vector<Ladder>& ladders) {
  const Program program("cg", cg_source,
                        {{"ORDER", "get_global_size(0)"},
                         {"PARTS", "get_num_groups(0)"},
                         {"PART_ROWS", "GROUP"},
                         {"BANDS", "PARTS"},
                         {"BAND_ROWS", "GROUP"},
                         {"SHARES", "1"}});
  // Each group adds up every group's part, so this bounds the rows to those of the largest class.
  constexpr double row_ns = 400;
  ladders.push_back(doubling_from(4 * group, row_ns, [&](std::uint64_t rows) {
    const Argument vector = doubles(Buffer::in, rows);
    const Argument changed = doubles(Buffer::inout, rows);
    const Argument parts = doubles(Buffer::in, rows / group);
    return program.launch(
        "descend", in_groups(rows),
        {vector, parts, vector, changed, changed, parts, doubles(Buffer::out, rows / group)});
  }));
  ladders.push_back(doubling_from(4 * group, row_ns, [&](std::uint64_t rows) {
    const Argument result = doubles(Buffer::out, rows);
    return program.launch(
        "start_solve", in_groups(rows),
        {doubles(Buffer::in, rows), result, result, result, doubles(Buffer::out, rows / group)});
  }));
}

void add_mg(std::vector<Ladder>& ladders) {
  const Program program("mg", mg_source, {});
  const std::vector<std::uint64_t> tile{8, 8, 1};
  ladders.push_back(doubling_from(16, 200, [&](std::uint64_t side) {
    constexpr std::uint64_t slabs = 16;
    const Argument cube = doubles(Buffer::in, cube_of(side));
    const Argument weights{.type = Type::f64, .count = sweep::Formula("4"), .value = sweep::Formula("0.25")};
    return program.launch(
        "add_stencil", {{side / 2, side, slabs}, tile},
        {cube, cube, doubles(Buffer::out, cube_of(side)), weights, number(Type::u32, side)});
  }));
  ladders.push_back(doubling_from(8, 30, [&](std::uint64_t side) {
    return program.launch("restrict_cube", {{side, side, side}, tile},
                          {doubles(Buffer::in, cube_of(2 * side)), doubles(Buffer::out, cube_of(side)),
                           number(Type::u32, side)});
  }));
  ladders.push_back(doubling_from(8, 30, [&](std::uint64_t side) {
    return program.launch("prolong_cube", {{side, side, side}, tile},
                          {doubles(Buffer::in, cube_of(side)), doubles(Buffer::inout, cube_of(2 * side)),
                           number(Type::u32, side), number(Type::u32, 1)});
  }));
}

void add_ft(std::vector<Ladder>& ladders) {
  constexpr std::uint64_t side = 64;
  constexpr std::uint64_t plane_items = side * side / 8;
  // The tables end at the longest line, which is as many planes as the limit on bytes allows.
  for (const std::uint64_t stride : {std::uint64_t{1}, side}) {
    const Program program("ft", ft_source,
                          {{"NX", "LENGTH"},
                           {"NY", "LENGTH"},
                           {"NZ", fmt::format("((uint)get_global_size(0) / {})", plane_items)},
                           {"LENGTH", std::to_string(side)},
                           {"STRIDE", std::to_string(stride)},
                           {"LONGEST_LINE", std::to_string(npb::ft::longest_line)},
                           {"MOST_TIMES", std::to_string(npb::ft::Tables::most_times)}});
    ladders.push_back(doubling_from(1, 200, [&](std::uint64_t planes) {
      const std::uint64_t count = 2 * side * side * planes;
      Launch launch = program.launch(
          "transform_axis", in_groups(planes * plane_items),
          {doubles(Buffer::in, count), doubles(Buffer::out, count),
           doubles(Buffer::in, sizeof(npb::ft::Tables) / sizeof(double)), number(Type::u32, 1)});
      launch.kernel = stride == 1 ? "transform_x" : "transform_y";
      return launch;
    }));
  }
}

/// Adds the one kernel that BT, SP and LU share.
void add_flow(std::vector<Ladder>& ladders) {
  const Program program("flow", flow_source,
                        {{"LANES", "1"},
                         {"GRID_SIDE", "((int)get_global_size(0) + 2)"},
                         {"GRID_LAYOUT", "plain"},
                         {"TIME_STEP", "0.001"}});
  ladders.push_back(doubling_from(8, 400, [&](std::uint64_t inner) {
    const auto count = static_cast<std::uint64_t>(field_size(npb::apps::Grid{static_cast<int>(inner) + 2}));
    // Random densities would come near zero.
    Argument state = doubles(Buffer::in, count);
    state.value = sweep::Formula("1");
    return program.launch("residual", {{inner, inner, inner}, {8, 4, 2}},
                          {state, doubles(Buffer::in, count), doubles(Buffer::out, count)});
  }));
}

}  // namespace

std::vector<Ladder> nas_ladders() {
  std::vector<Ladder> ladders;
  for (const auto add : {add_ep, add_is, add_cg, add_mg, add_ft, add_flow}) {
    add(ladders);
  }
  return ladders;
}

}  // namespace wattbench::corpus
