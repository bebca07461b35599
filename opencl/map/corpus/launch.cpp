#include "opencl/map/corpus/launch.hpp"

#include <numeric>

#include "base/text/time.hpp"

namespace wattbench::corpus {
namespace {

/// This is larger than most caches, yet quick enough to fill for each of a thousand launches.
constexpr double most_transfer_bytes = 64 << 20;
/// The slowest processor sets the duration of training, and fixed costs are negligible at this length.
constexpr Seconds most_work = 125ms;

}  // namespace

std::string Launch::size() const {
  return fmt::format("{}/{}", sweep::sizes_text(range.global, "x"),
                     range.local.empty() ? "auto" : sweep::sizes_text(range.local, "x"));
}

std::string Launch::name() const { return printable(fmt::format("{} {} {}", program, kernel, size())); }

double Launch::transfer_bytes() const {
  double bytes = 0;
  for (const sweep::Argument& argument : description.arguments) {
    bytes += bytes_of(argument, shape) * ((argument.is_sent() ? 1 : 0) + (argument.is_fetched() ? 1 : 0));
  }
  return bytes;
}

Ladder doubling_from(std::uint64_t first, double item_ns,
                     const std::function<Launch(std::uint64_t)>& launch_at) {
  Ladder ladder;
  for (std::uint64_t size = first;; size *= 2) {
    Launch launch = launch_at(size);
    const auto items = static_cast<double>(std::reduce(launch.range.global.begin(), launch.range.global.end(),
                                                       std::uint64_t{1}, std::multiplies()));
    if (launch.transfer_bytes() > most_transfer_bytes || items * item_ns * 1ns > most_work) {
      return ladder;
    }
    ladder.push_back(std::move(launch));
  }
}

sweep::Argument buffer_of(sweep::Type type, sweep::Buffer direction, std::uint64_t count) {
  return {type, direction, sweep::Formula(std::to_string(count))};
}

}  // namespace wattbench::corpus
