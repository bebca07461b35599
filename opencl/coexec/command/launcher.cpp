#include "opencl/coexec/command/launcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <mutex>

#include "base/net/connection_server.hpp"
#include "base/net/sockets.hpp"
#include "base/text/text.hpp"
#include "opencl/coexec/messages.hpp"
#include "opencl/map/ranking/feature_extraction.hpp"
#include "report/terminal/console.hpp"

namespace wattbench::coexec {
namespace {

namespace fs = std::filesystem;

/// The distribution's loader supports layers. A vendor's toolkit may shadow it with one that does not.
constexpr const char* system_loader = "/usr/lib/" WATTBENCH_LIBRARY_ARCHITECTURE "/libOpenCL.so.1";

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string path_list(std::vector<std::string> paths) {
  std::erase(paths, "");
  return join(paths, ":");
}

fs::path find_layer() {
  const fs::path layer =
      fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/wattbench/libwattbench-coexec.so";
  if (!fs::exists(layer)) {
    throw InputError("the co-execution layer {} is missing; build or install wattbench again",
                     layer.string());
  }
  return layer;
}

/// Writes an .icd file for each driver, because the distribution's loader ignores OCL_ICD_FILENAMES.
void list_drivers(const fs::path& folder) {
  fs::create_directory(folder);
  std::vector<std::string> drivers = split(variable("OCL_ICD_FILENAMES"), ':');
  const std::string vendors = variable("OCL_ICD_VENDORS");
  std::vector<fs::path> files = entries_of(vendors.empty() ? "/etc/OpenCL/vendors" : vendors);
  std::ranges::sort(files);
  for (const fs::path& file : files) {
    drivers.emplace_back(file.extension() == ".icd" ? trim(read_text(file).value_or("")) : "");
  }
  for (std::size_t index = 0; index < drivers.size(); ++index) {
    // One library may be listed twice, with a longer or shorter version suffix.
    const auto stands_for_it = [&](const std::string& other) {
      return other == drivers[index] ? &other < &drivers[index]
                                     : !other.empty() && drivers[index].starts_with(other + ".");
    };
    if (!drivers[index].empty() && std::ranges::none_of(drivers, stands_for_it)) {
      std::ofstream(folder / fmt::format("{:03}.icd", index)) << drivers[index] << '\n';
    }
  }
}

Variables with_system_loader(const TemporaryFolder& folder) {
  fs::create_directory(folder / "loader");
  for (const char* name : {"libOpenCL.so.1", "libOpenCL.so"}) {
    fs::create_symlink(system_loader, folder / "loader" / name);
  }
  Variables variables{{"LD_LIBRARY_PATH", path_list({folder / "loader", variable("LD_LIBRARY_PATH")})}};
  if (!variable("OCL_ICD_FILENAMES").empty()) {
    list_drivers(folder / "vendors");
    variables.insert({{"OCL_ICD_VENDORS", folder / "vendors"}, {"OCL_ICD_FILENAMES", ""}});
  }
  return variables;
}

std::string ranking_for(const std::string& request, const LoadedModel& model,
                        const std::vector<bool>& is_busy) {
  std::vector<std::size_t> sequence = model.predictor.fixed_order();
  try {
    sequence = model.rank(extract_features(parse_launch_line(request))).sequence;
  } catch (const std::exception& error) {
    say(fmt::format("warning: a kernel gets the processors' average order, since it could not be ranked: {}",
                    error.what()));
  }
  std::string indices;
  for (const std::size_t index : sequence) {
    indices += is_busy[index] ? "" : fmt::format("{} ", index);
  }
  return indices.empty() ? std::to_string(sequence.front()) : indices;
}

}  // namespace

Launcher::Launcher() : layer_(find_layer()) {
  if ((fs::exists(system_loader) && works_with(with_system_loader(folder_))) || works_with({})) {
    return;
  }
  if (devices_.empty()) {
    throw InputError(
        "there is no OpenCL device; for the CPU, install one with: sudo apt install pocl-opencl-icd");
  }
  throw InputError(
      "no OpenCL loader here takes layers; install ocl-icd 2.3 or later with: sudo apt install "
      "ocl-icd-libopencl1");
}

bool Launcher::works_with(Variables loader) {
  loader_ = std::move(loader);
  Settings trial;
  devices_ = opencl_devices(prepare(trial));
  return take_statistics(trial) && !devices_.empty();
}

void Launcher::check(const std::vector<ProcessorName>& names) const {
  std::vector<std::size_t> cores_taken(devices_.size());
  for (const ProcessorName& name : names) {
    if (name.device >= devices_.size()) {
      throw InputError("there is no OpenCL device {}; `wattbench-load devices` lists the {} here",
                       name.device, devices_.size());
    }
    const OpenClDevice& device = devices_[name.device];
    const std::size_t cores = name.cores.value_or(device.compute_units);
    cores_taken[name.device] += cores;
    if (cores_taken[name.device] > device.compute_units) {
      throw InputError("--devices asks for {} of device {}, which has {}",
                       count_of(cores_taken[name.device], "compute unit"), name.device, device.compute_units);
    }
    if (cores < device.compute_units && !device.can_be_divided) {
      throw InputError("device {} ({}) cannot be divided; name it whole, as {}", name.device,
                       printable(device.name), name.device);
    }
  }
}

Variables Launcher::prepare(Settings& settings) {
  settings.statistics_folder = folder_ / std::to_string(++uses_);
  fs::create_directory(settings.statistics_folder);
  settings.ranking_socket = folder_ / "rankings";
  Variables variables = loader_;
  // The last layer sees a call first.
  variables["OPENCL_LAYERS"] = path_list({variable("OPENCL_LAYERS"), layer_});
  variables[settings_variable] = to_json(settings);
  return variables;
}

std::optional<Statistics> take_statistics(const Settings& settings) {
  std::optional<Statistics> sum;
  for (const fs::path& file : entries_of(settings.statistics_folder)) {
    if (!file.has_extension()) {
      (sum ? *sum : sum.emplace()).add(statistics_from(read_text(file).value_or("")));
    }
    fs::remove(file);
  }
  return sum;
}

std::string remedy_for_missed_layer() {
  return fmt::format(
      "If it uses OpenCL, it has a loader of its own that ignores layers; try again with LD_PRELOAD={}",
      system_loader);
}

std::jthread serve_rankings(const std::filesystem::path& socket, const LoadedModel& model,
                            const std::vector<bool>& is_busy) {
  const auto serve = [&model, is_busy, mutex = std::make_shared<std::mutex>()](
                         int link, const std::stop_token& /*stop*/) {
    const std::string request = receive_message(link);
    const std::scoped_lock lock(*mutex);
    send_message(link, ranking_for(request, model, is_busy));
  };
  constexpr std::size_t most_waiting_launches = 900;
  return serve_connections(listen_on(socket), {serve, most_waiting_launches});
}

}  // namespace wattbench::coexec
