#include "machine/counters/counted_cards.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/os/sysfs.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "machine/sensors/hardware.hpp"
#include "machine/sensors/nvml.hpp"

namespace wattbench {
namespace {

/// The maker counts as well as the driver, so that unbinding one card does not change the others' numbers.
bool is_of_counted_make(const GraphicsCard& card) {
  const std::string vendor = attribute_text(card.folder / "vendor");
  return card.driver == nvidia_driver || card.driver == amd_driver || vendor == "0x10de" ||
         vendor == "0x1002";
}

/// WSL reaches its cards through /dev/dxg.
bool may_sysfs_hide_a_card() {
  return entries_of(sysfs_root() / "bus/pci/devices").empty() || access("/dev/nvidiactl", F_OK) == 0 ||
         access("/dev/dxg", F_OK) == 0;
}

void add_cards_known_to_nvml(std::vector<CountedCard>& cards) {
  for (unsigned index = 0, count = NvmlDevice::count(); index < count; ++index) {
    try {
      const std::string address = NvmlDevice(index).address();
      std::erase_if(cards,
                    [&](const CountedCard& card) { return !card.nvml_index && card.pci_address == address; });
      cards.push_back({.pci_address = address, .driver = std::string(nvidia_driver), .nvml_index = index});
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): this user may not open the card
    }
  }
}

}  // namespace

std::vector<CountedCard> counted_cards() {
  std::vector<CountedCard> cards;
  for (const GraphicsCard& card : graphics_cards()) {
    if (is_of_counted_make(card)) {
      cards.push_back({.pci_address = card.pci_address, .driver = card.driver, .folder = card.folder});
    }
  }
  if (std::ranges::count(cards, nvidia_driver, &CountedCard::driver) == 0 && may_sysfs_hide_a_card()) {
    add_cards_known_to_nvml(cards);
  }
  std::ranges::stable_sort(cards, {}, &CountedCard::pci_address);
  for (std::size_t index = 0; index < cards.size(); ++index) {
    cards[index].number = std::to_string(index);
  }
  return cards;
}

std::map<std::string, std::string> gpu_counter_numbers() {
  std::map<std::string, std::string> numbers;
  for (const CountedCard& card : counted_cards()) {
    numbers.emplace(card.pci_address, card.number);
  }
  return numbers;
}

}  // namespace wattbench
