#include <algorithm>
#include <cmath>

#include "base/text/json.hpp"
#include "base/text/text.hpp"
#include "cli/options/common_options.hpp"
#include "opencl/map/commands/map_options.hpp"
#include "opencl/map/ranking/feature_extraction.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/table.hpp"

namespace wattbench {
namespace {

/// Above this value, a double no longer holds every whole number.
constexpr double largest_exact_count = 0x1p53;

std::vector<KernelFeatures> features_of_all_kernels(const KernelLaunch& launch) {
  std::vector<KernelLaunch> launches;
  for (const std::string& kernel : kernels_in(launch)) {
    launches.emplace_back(launch).kernel = kernel;
  }
  std::vector<KernelFeatures> kernels;
  for (const FeatureReply& reply : extract_features_of_each(launches)) {
    if (!reply.features) {
      throw InputError("{}", reply.refusal);
    }
    kernels.push_back(*reply.features);
  }
  return kernels;
}

bool is_whole_count(double value) { return value == std::floor(value) && value < largest_exact_count; }

void print_features_json(const KernelLaunch& launch, const std::vector<KernelFeatures>& kernels) {
  Json listed = Json::array();
  for (const KernelFeatures& kernel : kernels) {
    Json features;
    for (const std::string& name : kernel_feature_names()) {
      const double value = kernel.at(name);
      features[name] = is_whole_count(value) ? Json(static_cast<std::int64_t>(value)) : Json(value);
    }
    listed.push_back({{"kernel", kernel.kernel}, {"features", features}});
  }
  fmt::print("{}\n", to_text({{"file", launch.file.string()}, {"kernels", listed}}, 2));
}

std::string feature_text(double value) {
  if (value >= largest_exact_count) {
    return fmt::format("{:.3g}", value);
  }
  return fmt::format("{:.{}f}", value, is_whole_count(value) || value >= 1000 ? 0 : 2);
}

void print_features_table(const std::vector<KernelFeatures>& kernels) {
  std::vector<TableColumn> columns{{"feature"}};
  for (const KernelFeatures& kernel : kernels) {
    columns.push_back({kernel.kernel, true});
  }
  TableRows rows;
  for (const std::string& name : kernel_feature_names()) {
    std::vector<std::string>& row = rows.emplace_back(1, name);
    for (const KernelFeatures& kernel : kernels) {
      row.push_back(feature_text(kernel.at(name)));
    }
  }
  print_table(columns, rows);
}

int show_features(const LaunchOptions& options) {
  const KernelLaunch launch = given_launch(options);
  const std::vector<KernelFeatures> kernels = launch.kernel.empty() && launch.arguments.empty()
                                                  ? features_of_all_kernels(launch)
                                                  : std::vector{extract_features(launch)};
  if (options.json) {
    print_features_json(launch, kernels);
  } else {
    print_features_table(kernels);
  }
  if (launch.global.empty()) {
    say("Counts are for one work-item. Give --global for the launch's totals.");
  }
  remark_on_unknown_loops(kernels);
  return EXIT_SUCCESS;
}

}  // namespace

Command map_features_command() {
  return {"features", "Count what an OpenCL kernel does, without running it",
          "wattbench map features gemm.cl --global 1024x1024 --local 16x16 --arg n=1024",
          with_launch_options({json_option()}), runs(show_features)};
}

}  // namespace wattbench
