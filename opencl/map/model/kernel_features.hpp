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
  /// As clSetKernelArg takes them. Ignored where the parameter is a pointer, or has another size.
  using Bytes = std::vector<std::uint8_t>;

  /// Its name, or its place in digits, counted from 0.
  std::string parameter;
  std::variant<std::int64_t, double, Bytes> value;
};

/// What is known of a kernel as it is enqueued.
struct KernelLaunch {
  std::string source;
  /// What the compiler's messages call the source. `#include` looks beside it. It need not exist.
  std::filesystem::path file = "kernel.cl";
  /// As clBuildProgram takes them. Those of one vendor are ignored.
  std::string build_options;
  /// May be empty if the source has only one.
  std::string kernel;
  /// One to three dimensions, or none if unknown.
  std::vector<std::uint64_t> global;
  /// Empty if the driver chooses.
  std::vector<std::uint64_t> local;
  /// To the device and back, for this launch.
  std::uint64_t transfer_bytes = 0;
  std::vector<KnownArgument> arguments;
};

/// docs/map-features.md defines each.
const std::vector<std::string>& kernel_feature_names();

struct KernelFeatures {
  std::string kernel;
  /// In the order of the names; finite, and never negative. Ratios are scaled to suit ln(1 + x).
  std::vector<double> values;

  /// Throws std::out_of_range if there is no such feature.
  [[nodiscard]] double at(std::string_view name) const;
};

}  // namespace wattbench
