#include "opencl/map/kernel_launch.hpp"

#include "base/text/json.hpp"

namespace wattbench {

std::string line_of(const KernelLaunch& launch) {
  Json arguments = Json::array();
  for (const KnownArgument& argument : launch.arguments) {
    arguments.push_back(
        {{"parameter", argument.parameter},
         {"value", std::visit([](const auto& value) { return Json(value); }, argument.value)}});
  }
  return to_text({{"source", launch.source},
                  {"file", launch.file.string()},
                  {"build_options", launch.build_options},
                  {"kernel", launch.kernel},
                  {"global", launch.global},
                  {"local", launch.local},
                  {"transfer_bytes", launch.transfer_bytes},
                  {"arguments", arguments}}) +
         '\n';
}

KernelLaunch parse_launch_line(std::string_view line) {
  const Json json = Json::parse(line);
  KernelLaunch launch{.source = json.at("source"),
                      .file = json.at("file").get<std::string>(),
                      .build_options = json.at("build_options"),
                      .kernel = json.at("kernel"),
                      .global = json.at("global"),
                      .local = json.at("local"),
                      .transfer_bytes = json.at("transfer_bytes")};
  for (const Json& argument : json.at("arguments")) {
    const std::string parameter = argument.at("parameter");
    if (const Json& value = argument.at("value"); value.is_array()) {
      launch.arguments.push_back({parameter, value.get<KnownArgument::Bytes>()});
    } else if (value.is_number_integer()) {
      launch.arguments.push_back({parameter, value.get<std::int64_t>()});
    } else if (value.is_number_float()) {
      launch.arguments.push_back({parameter, value.get<double>()});
    }
  }
  return launch;
}

}  // namespace wattbench
