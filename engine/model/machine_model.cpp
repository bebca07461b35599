#include "engine/model/machine_model.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include "analysis/power-model/estimate.hpp"
#include "base/os/identity.hpp"
#include "base/os/output_file.hpp"
#include "base/os/state_folder.hpp"
#include "base/text/json.hpp"
#include "base/text/text.hpp"
#include "formats/models/model_file.hpp"
#include "machine/counters/activity_sampler.hpp"
#include "machine/description.hpp"

namespace wattbench {
namespace {

std::string described_text(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
}

double described_number(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_number() ? object[key].get<double>() : 0;
}

Json described_list(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_array() ? object[key] : Json::array();
}

/// The kernel reports a little less memory than is installed, and how much less depends on its version and
/// settings. So the size is rounded up to one of four steps between two powers of two.
double installed_gib(double usable_bytes) {
  const double gib = std::ldexp(usable_bytes, -30);
  const double step = std::exp2(std::floor(std::log2(gib))) / 4;
  return std::ceil(gib / step) * step;
}

/// The names of disks can swap from one boot to the next, so only their models count.
std::string internal_disk_models(const Json& machine) {
  std::vector<std::string> models;
  for (const Json& disk : described_list(machine, "disks")) {
    if (const std::string model = described_text(disk, "model");
        !model.empty() && !disk.value("external", false)) {
      models.push_back(model);
    }
  }
  std::ranges::sort(models);
  return join(models);
}

constexpr std::string_view pci_id_opening = ", PCI id ";

/// A card's name comes from a database that is updated now and then, so its PCI id is what counts.
std::string_view lasting_part_of(std::string_view description) {
  const std::size_t id = description.rfind(pci_id_opening);
  return id == std::string_view::npos ? description : description.substr(id);
}

bool is_covered_by(const PowerModel& model, const std::string& part) {
  if (!model.meter.is_tied_to_a_processor()) {
    return true;
  }
  if (part.starts_with("gpu.")) {
    // A card that has been added beside the measured one does not change that one's power.
    return model.meter.is_tied_to_a_card() && model.hardware.contains(part);
  }
  return part == "cpu" && model.meter.sees_cpu();
}

/// Returns an empty string if the model suits the machine.
std::string objection_to(const PowerModel& model, const std::string& machine_description) {
  if (model.hardware.empty()) {
    const std::vector<std::string> absent = missing_inputs(model, readable_counters());
    return absent.empty() ? "" : "needs inputs that this machine's activity counters lack: " + join(absent);
  }
  const std::vector<std::string> differences = hardware_differences(model, hardware_in(machine_description));
  return differences.empty() ? "" : "was fitted on different hardware: " + join(differences, "; ");
}

/// Hosts can share a home folder, so each has a file of its own.
std::filesystem::path latest_model_file() {
  return state_folder() / fmt::format("model-{}.json", this_clock().host);
}

}  // namespace

CounterValues readable_counters() {
  ActivitySampler sampler;
  std::this_thread::sleep_for(least_sampling_time);
  return with_presumed_values(sampler.sample()).values;
}

Hardware hardware_in(const std::string& machine_description) {
  const Json machine = Json::parse(machine_description, nullptr, false);
  Hardware hardware{{"product", described_text(machine, "product")},
                    {"disks", internal_disk_models(machine)}};
  if (const double threads = described_number(machine, "threads"); threads > 0) {
    const std::string name = described_text(machine, "cpu");
    hardware["cpu"] = fmt::format("{}, {}", name.empty() ? described_text(machine, "architecture") : name,
                                  count_of(static_cast<std::size_t>(threads), "thread"));
  }
  if (const double bytes = described_number(machine, "memory_bytes"); bytes > 0) {
    hardware["memory"] = fmt::format("{:g} GiB", installed_gib(bytes));
  }
  int index = 0;
  for (const Json& gpu : described_list(machine, "gpus")) {
    if (is_compute_driver(described_text(gpu, "driver"))) {
      const std::string id = described_text(gpu, "pci_id");
      hardware[fmt::format("gpu.{}", index++)] =
          fmt::format("{}{}{}", described_text(gpu, "name"), id.empty() ? "" : pci_id_opening, id);
    }
  }
  std::erase_if(hardware, [](const auto& part) { return part.second.empty(); });
  return hardware;
}

std::vector<std::string> hardware_differences(const PowerModel& model, const Hardware& present) {
  const auto description_in = [](const Hardware& hardware, const std::string& part) {
    return hardware.contains(part) ? '"' + hardware.at(part) + '"' : "none";
  };
  Hardware parts = model.hardware;
  parts.insert(present.begin(), present.end());
  std::vector<std::string> differences;
  for (const auto& [part, either] : parts) {
    const std::string then = description_in(model.hardware, part);
    const std::string now = description_in(present, part);
    if (is_covered_by(model, part) && lasting_part_of(then) != lasting_part_of(now)) {
      differences.push_back(fmt::format("for {} it had {}, and this machine has {}", part, then, now));
    }
  }
  return differences;
}

PowerModel model_of_this_machine(const std::filesystem::path& file) {
  PowerModel model = read_model_file(file);
  const std::string description = describe_machine({}, false);
  if (const std::string objection = objection_to(model, description); !objection.empty()) {
    throw InputError(
        "the model {} {}. Make a model of this machine with `wattbench run model` and "
        "`wattbench model fit`",
        file.string(), objection);
  }
  // The same kind of card may now be in another slot.
  if (std::ranges::none_of(described_list(Json::parse(description), "gpus"), [&](const Json& gpu) {
        return described_text(gpu, "pci_address") == model.meter.device;
      })) {
    model.meter.device.clear();
  }
  return model;
}

std::optional<PowerModel> latest_model(const Notice& notice) {
  const std::filesystem::path file = latest_model_file();
  if (std::error_code unreadable; !std::filesystem::exists(file, unreadable)) {
    return std::nullopt;
  }
  try {
    return model_of_this_machine(file);
  } catch (const InputError& error) {
    notice(fmt::format("The latest power model is not used: {}.", error.what()));
    return std::nullopt;
  }
}

std::optional<std::filesystem::path> keep_as_latest(const PowerModel& model) {
  if (model.hardware.empty() || !objection_to(model, describe_machine({}, false)).empty()) {
    return std::nullopt;
  }
  std::filesystem::path file = latest_model_file();
  // If the folder cannot be made, opening the file gives the reason.
  std::error_code unwritable;
  std::filesystem::create_directories(file.parent_path(), unwritable);
  OutputFile output(file.string(), OutputFile::IfExists::replace);
  output.write(model_to_text(model));
  output.commit();
  return file;
}

}  // namespace wattbench
