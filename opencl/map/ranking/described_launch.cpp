#include "opencl/map/ranking/described_launch.hpp"

namespace wattbench {

KernelLaunch launch_of(const sweep::Description& kernel, const sweep::Shape& shape) {
  const auto dimensions = static_cast<std::size_t>(shape.dimensions);
  KernelLaunch launch{.source = kernel.source,
                      .build_options = kernel.options,
                      .kernel = kernel.function,
                      .global = std::vector(dimensions, shape.global)};
  if (!kernel.source_file.empty()) {
    launch.file = kernel.source_file;
  }
  if (shape.local != sweep::automatic_local) {
    launch.local = std::vector(dimensions, shape.local);
    launch.build_options = fmt::format("-DLOCAL_SIZE={} {}", shape.local, kernel.options);
  }
  double transfer_bytes = 0;
  for (std::size_t place = 0; place < kernel.arguments.size(); ++place) {
    const sweep::Argument& argument = kernel.arguments[place];
    if (!argument.buffer) {
      launch.arguments.push_back({std::to_string(place), argument.value->at(shape).value()});
    } else if (argument.buffer != sweep::Buffer::local) {
      transfer_bytes += sweep::bytes_of(argument, shape) * (argument.buffer == sweep::Buffer::inout ? 2 : 1);
    }
  }
  launch.transfer_bytes = static_cast<std::uint64_t>(std::fmin(transfer_bytes, 0x1p63));
  return launch;
}

}  // namespace wattbench
