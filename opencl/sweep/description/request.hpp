#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/config/setting.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "opencl/npb/names.hpp"

// The settings of one point of a sweep, and their parsers. The parsers throw InputError.
namespace wattbench::sweep {

using npb::BackEnd;

enum class Precision : std::uint8_t { single, fp64 };
/// How an OpenCL device is restricted to a number of cores.
enum class Fission : std::uint8_t { counts, equally, pin };
enum class CoreUnit : std::uint8_t { all, numa, l3, l2, thread };

constexpr auto names_of(Precision /*tag*/) { return std::array{"single", "double"}; }
constexpr auto names_of(Fission /*tag*/) { return std::array{"counts", "equally", "pin"}; }
/// `thread` has no name, because users write a plain number for it.
constexpr auto names_of(CoreUnit /*tag*/) { return std::array{"all", "numa", "l3", "l2"}; }

template <typename Enum>
Enum parse_word(std::string_view text) {
  const auto names = names_of(Enum{});
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (equal_ignoring_case(trim(text), names[index])) {
      return static_cast<Enum>(index);
    }
  }
  throw InputError("{} is not one of {}", quote(text), join({names.begin(), names.end()}));
}

/// Selects the first `count` hardware threads or domains.
struct CoreChoice {
  CoreUnit unit = CoreUnit::all;
  unsigned count = 1;

  /// Returns the choice as users write it, such as "4", "all", "numa" or "l3:2".
  [[nodiscard]] std::string text() const;
  bool operator==(const CoreChoice&) const = default;
};

/// The local size that leaves the choice to the driver.
constexpr std::uint64_t automatic_local = 0;

struct Request {
  /// The name of a built-in kernel, or a file's path.
  std::string kernel;
  std::uint64_t global = 1;
  std::uint64_t local = automatic_local;
  BackEnd back_end = BackEnd::serial;
  std::size_t device = 0;
  CoreChoice cores;
  Fission fission = Fission::counts;
  Precision precision = Precision::single;
  /// Whether the data stays on the device from one execution to the next.
  bool is_resident = false;
};

/// Splits each of a setting's elements at its commas.
std::vector<Setting> list_in(const Setting& setting);

// These functions accept lists such as 1000,4Ki,1M and ranges such as 64..1Mi:4, and drop repeated values.
std::vector<std::uint64_t> global_sizes_in(const Setting& setting);
std::vector<std::uint64_t> local_sizes_in(const Setting& setting);
std::vector<CoreChoice> core_choices_in(const Setting& setting);

CoreChoice parse_cores(std::string_view text);

}  // namespace wattbench::sweep
