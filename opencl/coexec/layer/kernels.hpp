#pragma once

#include <map>

#include "opencl/coexec/layer/programs.hpp"
#include "opencl/coexec/source/pointer_use.hpp"

namespace wattbench::coexec {

/// What has been seen of a kernel's launches of one size on one device.
struct History {
  /// By device.
  std::vector<Pace> paces;
  /// By device: how long the kernel has run since that one last took part.
  std::vector<Seconds> absences;
  /// Of all launches, at the last pace seen.
  Seconds total{};
  Seconds last_duration{};
  bool has_been_launched = false;
  unsigned watched_launches = 0;
  /// The last launch that was watched had no use for helpers, so those before this time are not watched.
  Clock::time_point unwatched_until;
};

/// A kernel function of one build, however many objects the program makes of it.
struct Function {
  struct Parameter {
    bool is_pointer = false;
    PointerUse use;
  };

  Function(cl_kernel kernel, std::shared_ptr<const Program> built);

  /// Why no device can help that one, if so. The mutex must be held.
  [[nodiscard]] std::string refusal_of_all(std::size_t main) const;

  std::string name;
  /// Null for a binary.
  std::shared_ptr<const Program> program;
  /// Why it cannot be shared, whatever its arguments. Any parameter may then be a buffer that it writes.
  std::string obstacle;
  std::vector<Parameter> parameters;
  /// Its groups may be cut into smaller ones.
  bool has_independent_items = false;

  std::mutex mutex;
  /// By the main device's place, and the global size.
  std::map<std::pair<std::size_t, Triple>, History> histories;
  /// Two devices were seen to write to the same element, so its launches are no longer split.
  bool has_racing_groups = false;
  /// Why a device cannot run it, by place.
  std::map<std::size_t, std::string> refusals;
  /// The launcher's answers, by what they depend on.
  std::map<std::vector<std::uint64_t>, std::vector<std::size_t>> rankings;
};

/// As clSetKernelArg took it.
struct Argument {
  std::size_t size = 0;
  /// Empty for local memory, or a null buffer.
  std::vector<std::uint8_t> value;
};

/// One of the program's kernel objects.
struct Kernel {
  std::shared_ptr<Function> function;
  std::vector<Argument> arguments;
  bool uses_virtual_memory = false;
};

using Kernels = Registry<cl_kernel, Kernel>;

}  // namespace wattbench::coexec
