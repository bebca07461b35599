#include "opencl/map/model/feature_protocol.hpp"

#include "base/text/error.hpp"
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

std::string line_of(const FeatureReply& reply) {
  Json json{{"kernels", reply.kernels}, {"refusal", reply.refusal}};
  if (reply.features) {
    json["kernel"] = reply.features->kernel;
    json["names"] = kernel_feature_names();
    json["values"] = reply.features->values;
  }
  return to_text(json) + '\n';
}

FeatureReply parse_reply_line(std::string_view line) {
  const Json json = Json::parse(line);
  FeatureReply reply{.kernels = json.at("kernels"), .refusal = json.at("refusal")};
  if (json.contains("values")) {
    if (json.at("names").get<std::vector<std::string>>() != kernel_feature_names()) {
      throw Failure("wattbench-features is of another version than wattbench; install the same one of both");
    }
    reply.features = KernelFeatures{json.at("kernel"), json.at("values")};
  }
  return reply;
}

}  // namespace wattbench
