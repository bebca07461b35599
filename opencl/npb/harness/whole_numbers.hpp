#pragma once

#include <cstddef>
#include <cstdint>

namespace wattbench::npb {

constexpr std::size_t divide_up(std::size_t count, std::size_t part) { return (count + part - 1) / part; }
constexpr std::size_t round_up(std::size_t count, std::size_t part) { return divide_up(count, part) * part; }
constexpr std::size_t two_to_the(unsigned power) { return std::size_t{1} << power; }

/// For a kernel's `uint` argument, or a macro's value.
constexpr std::uint32_t as_uint(std::size_t count) { return static_cast<std::uint32_t>(count); }

}  // namespace wattbench::npb
