#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace wattbench {

/// The value of one of a kernel's parameters, from which trip counts and strides may follow.
struct KnownArgument {
  /// The bytes as clSetKernelArg takes them. They are ignored for a pointer, or a parameter of another size.
  using Bytes = std::vector<std::uint8_t>;

  /// The parameter's name, or its index from 0 in digits.
  std::string parameter;
  std::variant<std::int64_t, double, Bytes> value;
};

/// A kernel and the sizes and arguments with which it is enqueued.
struct KernelLaunch {
  std::string source;
  /// The source's name in the compiler's messages. `#include` looks beside it. It need not exist.
  std::filesystem::path file = "kernel.cl";
  /// The options as clBuildProgram takes them. Vendor-specific options are ignored.
  std::string build_options;
  /// The kernel's name may be empty if the source has only one kernel.
  std::string kernel;
  /// This has one to three dimensions, or none if the size is unknown.
  std::vector<std::uint64_t> global;
  /// This is empty if the driver chooses the local size.
  std::vector<std::uint64_t> local;
  /// The bytes that are copied to the device and back for this launch.
  std::uint64_t transfer_bytes = 0;
  std::vector<KnownArgument> arguments;
};

/// The co-execution layer and wattbench-features exchange a launch with wattbench as one line of JSON.
std::string line_of(const KernelLaunch& launch);
KernelLaunch parse_launch_line(std::string_view line);

}  // namespace wattbench
