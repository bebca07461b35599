#include "opencl/runtime/processor_name.hpp"

#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {

std::string ProcessorName::text() const {
  return cores ? fmt::format("{}:{}", device, *cores) : std::to_string(device);
}

ProcessorName parse_processor(std::string_view text) {
  const std::vector<std::string> parts = split(text, ':');
  if (parts.size() > 2 || !to_number(parts.front())) {
    throw InputError("{} names no device; write its number, or 1:4 for four cores of device 1", quote(text));
  }
  ProcessorName name{static_cast<std::size_t>(parse_integer(parts.front(), 0, 255))};
  if (parts.size() == 2) {
    name.cores = static_cast<std::size_t>(parse_integer(parts.back(), 1, 4096));
  }
  return name;
}

std::vector<ProcessorName> parse_processors(std::string_view list) {
  std::vector<ProcessorName> names;
  for (const std::string& word : split(list, ',')) {
    names.push_back(parse_processor(word));
  }
  return names;
}

}  // namespace wattbench
