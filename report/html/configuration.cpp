#include "report/html/configuration.hpp"

#include <fmt/core.h>

#include "base/text/json.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench::report {
namespace {

// Another version may have stored these, so any field may be absent or of another type.

Json field(const Json& object, const char* key) { return object.contains(key) ? object.at(key) : Json(); }

std::string text_of(const Json& object, const char* key) {
  const Json value = field(object, key);
  if (value.is_string()) {
    return value.get<std::string>();
  }
  return value.is_number() ? value.dump() : "";
}

std::string amount_of(const Json& object, const char* key, std::string_view unit) {
  const Json value = field(object, key);
  return value.is_number() ? format_with_prefix(value.get<double>(), unit) : "";
}

std::string joined(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts);
}

std::string disk_of(const Json& disk) {
  const std::string model = text_of(disk, "model");
  return joined({model.empty() ? text_of(disk, "name") : model, amount_of(disk, "bytes", "B")});
}

std::string link_of(const Json& link) {
  const std::string speed = amount_of(link, "bits_per_s", "bit/s");
  return joined({text_of(link, "name"), field(link, "wireless") == true ? "wireless" : "",
                 speed.empty() ? "speed unknown" : speed});
}

/// OpenCL gives a GPU's product name, but it is only asked in campaigns that load a GPU.
std::vector<std::string> gpus_of(const Json& machine) {
  const char* list = machine.contains("opencl_devices") ? "opencl_devices" : "gpus";
  std::vector<std::string> gpus;
  for (const Json& gpu : field(machine, list)) {
    const std::string driver = text_of(gpu, "driver");
    gpus.push_back(joined({text_of(gpu, "name"), driver.empty() ? "" : "driver " + driver}));
  }
  if (gpus.empty() && machine.contains(list)) {
    gpus.emplace_back("none on the PCI bus");
  }
  return gpus;
}

}  // namespace

Configuration configuration_of(const Campaign& campaign) {
  const Json machine = Json::parse(campaign.machine, nullptr, false);
  const Json plan = Json::parse(campaign.plan, nullptr, false);
  Configuration configuration{
      .product = text_of(machine, "product"),
      .cpu = text_of(machine, "cpu"),
      .cores = text_of(machine, "cores"),
      .governor = text_of(machine, "governor"),
      .gpus = gpus_of(machine),
      .system = text_of(machine, "system"),
      .kernel = joined({text_of(machine, "kernel"), text_of(machine, "architecture")}),
      .wattbench_version = text_of(machine, "wattbench"),
      .plan_name = text_of(plan, "plan"),
      .seed = text_of(plan, "seed")};
  if (const Json bytes = field(machine, "memory_bytes"); bytes.is_number()) {
    configuration.memory = fmt::format("{:.1f} GiB", bytes.get<double>() / (1U << 30U));
  }
  for (const Json& disk : field(machine, "disks")) {
    configuration.disks.push_back(disk_of(disk));
  }
  for (const Json& link : field(machine, "links")) {
    configuration.links.push_back(link_of(link));
  }
  for (const Json& version : field(machine, "tools")) {
    if (version.is_string()) {
      // What follows in brackets is the tool's compiler or libraries.
      const auto line = version.get<std::string>();
      configuration.tools.emplace_back(trim(line.substr(0, line.find(" ("))));
    }
  }
  const Json commands = field(plan, "commands");
  for (const auto& command : commands.items()) {
    configuration.commands.push_back(command.key() + ": " + text_of(commands, command.key().c_str()));
  }
  return configuration;
}

}  // namespace wattbench::report
