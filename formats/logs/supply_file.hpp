#pragma once

#include <filesystem>
#include <vector>

namespace wattbench {

struct SupplyPoint {
  double output_w = 0;
  double input_w = 0;
};

/// Reads a power supply's curve: two columns of watts, separated as in any table or by spaces. The larger is
/// the supply's input. Throws InputError.
std::vector<SupplyPoint> read_supply_file(const std::filesystem::path& path);

}  // namespace wattbench
