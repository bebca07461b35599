#include "base/text/json.hpp"
#include "opencl/coexec/ranking_request.hpp"
#include "opencl/coexec/settings.hpp"
#include "opencl/coexec/statistics.hpp"

namespace wattbench::coexec {

std::string to_json(const Settings& settings) {
  Json devices = Json::array();
  for (const ProcessorName& name : settings.devices) {
    devices.push_back({{"device", name.device}, {"cores", name.cores.value_or(0)}});
  }
  return to_text({{"devices", devices},
                  {"steers", settings.steers},
                  {"policy", settings.policy},
                  {"statistics_folder", settings.statistics_folder.string()},
                  {"ranking_socket", settings.ranking_socket.string()}});
}

Settings settings_from(const std::string& json) {
  const Json fields = Json::parse(json);
  Settings settings{.steers = fields.at("steers"),
                    .policy = fields.at("policy"),
                    .statistics_folder = fields.at("statistics_folder").get<std::string>(),
                    .ranking_socket = fields.at("ranking_socket").get<std::string>()};
  for (const Json& name : fields.at("devices")) {
    const std::size_t cores = name.at("cores");
    settings.devices.push_back({name.at("device"), cores == 0 ? std::nullopt : std::optional(cores)});
  }
  return settings;
}

std::string to_json(const Statistics& statistics) {
  Json kernels = Json::object();
  for (const auto& [name, kernel] : statistics.kernels) {
    kernels[name] = {{"launches", kernel.launches},
                     {"shared_launches", kernel.shared_launches},
                     {"groups", kernel.groups},
                     {"bytes_sent", kernel.bytes_sent},
                     {"groups_redone", kernel.groups_redone},
                     {"groups_by_second", kernel.groups_by_second},
                     {"obstacle", kernel.obstacle},
                     {"disincentive", kernel.disincentive}};
  }
  return to_text({{"kernels", kernels}, {"notes", statistics.notes}});
}

Statistics statistics_from(const std::string& json) {
  const Json fields = Json::parse(json);
  Statistics statistics{.notes = fields.at("notes")};
  for (const auto& [name, kernel] : fields.at("kernels").items()) {
    statistics.kernels[name] = {kernel.at("launches"),      kernel.at("shared_launches"),
                                kernel.at("groups"),        kernel.at("bytes_sent"),
                                kernel.at("groups_redone"), kernel.at("groups_by_second"),
                                kernel.at("obstacle"),      kernel.at("disincentive")};
  }
  return statistics;
}

std::string to_message(const KernelLaunch& launch) {
  Json arguments = Json::object();
  for (const KnownArgument& argument : launch.arguments) {
    arguments[argument.parameter] = std::get<KnownArgument::Bytes>(argument.value);
  }
  return to_text({{"source", launch.source},
                  {"build_options", launch.build_options},
                  {"kernel", launch.kernel},
                  {"global", launch.global},
                  {"local", launch.local},
                  {"transfer_bytes", launch.transfer_bytes},
                  {"arguments", arguments}});
}

KernelLaunch launch_from(const std::string& message) {
  const Json fields = Json::parse(message);
  KernelLaunch launch{.source = fields.at("source"),
                      .build_options = fields.at("build_options"),
                      .kernel = fields.at("kernel"),
                      .global = fields.at("global"),
                      .local = fields.at("local"),
                      .transfer_bytes = fields.at("transfer_bytes")};
  for (const auto& [parameter, bytes] : fields.at("arguments").items()) {
    launch.arguments.push_back({parameter, bytes.get<KnownArgument::Bytes>()});
  }
  return launch;
}

}  // namespace wattbench::coexec
