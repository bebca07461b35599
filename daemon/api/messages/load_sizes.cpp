#include "daemon/api/messages/load_sizes.hpp"

#include <optional>

#include "domain/results/json.hpp"

namespace wattbench {

Json load_sizes_json(const std::map<std::string, LoadSize>& sizes) {
  Json json = Json::object();
  for (const auto& [load, size] : sizes) {
    json[load] = {{"rate", or_null(size.rate)},
                  {"maximum", or_null(size.maximum)},
                  {"workers", size.workers},
                  {"cpu_share", size.cpu_share},
                  {"findings", size.findings}};
  }
  return json;
}

std::map<std::string, LoadSize> load_sizes_from(const Json& json) {
  const auto number_in = [](const Json& value) {
    return value.is_null() ? std::nullopt : std::optional(value.get<double>());
  };
  std::map<std::string, LoadSize> sizes;
  for (const auto& [load, size] : json.items()) {
    sizes[load] = {.rate = number_in(size.at("rate")),
                   .maximum = number_in(size.at("maximum")),
                   .workers = size.at("workers"),
                   .cpu_share = size.at("cpu_share"),
                   .findings = size.at("findings")};
  }
  return sizes;
}

}  // namespace wattbench
