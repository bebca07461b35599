#pragma once

#include <array>
#include <cstdint>

// The names of the benchmarks and of their settings. Programs that link no kernels may include this file.
namespace wattbench::npb {

inline constexpr std::array benchmark_names{"ep", "is", "cg", "mg", "ft", "bt", "sp", "lu"};

enum class Class : std::uint8_t { s, w, a, b, c };
enum class BackEnd : std::uint8_t { opencl, openmp, serial };
/// The kind of processor that a set of OpenCL kernels is designed for.
enum class Variant : std::uint8_t { automatic, gpu, cpu };

constexpr auto names_of(Class /*tag*/) { return std::array{"S", "W", "A", "B", "C"}; }
constexpr auto names_of(BackEnd /*tag*/) { return std::array{"opencl", "openmp", "serial"}; }
constexpr auto names_of(Variant /*tag*/) { return std::array{"auto", "gpu", "cpu"}; }

}  // namespace wattbench::npb
