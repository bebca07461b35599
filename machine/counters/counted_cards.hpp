#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace wattbench {

/// A graphics card whose activity counters are named gpu.NUMBER.QUANTITY.
struct CountedCard {
  std::string number;
  /// This is empty if neither /sys nor the driver gives it.
  std::string pci_address;
  /// The kernel driver's name. It is empty if none is bound to the card.
  std::string driver;
  /// The card's folder in /sys/bus/pci/devices. A card that /sys does not list has NVML's index instead.
  std::filesystem::path folder;
  std::optional<unsigned> nvml_index;
  /// The card is read whenever it is awake, even if that keeps it from falling asleep.
  bool is_watched = false;
};

/// Lists NVIDIA's and AMD's cards, numbered from 0 in the order of their PCI addresses. It wakes none. It
/// asks NVML only if /sys may be hiding a card, as in a sandbox.
std::vector<CountedCard> counted_cards();

/// The number of each of those cards, by its PCI address. A machine's description has this as "gpu_counters".
std::map<std::string, std::string> gpu_counter_numbers();

}  // namespace wattbench
