#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The replies of instruments that speak SCPI, the common command language of laboratory instruments.
namespace wattbench {

struct ScpiIdentity {
  std::string maker;
  std::string model;
};

/// Parses the reply to *IDN?. Throws Failure if it is something else.
ScpiIdentity parse_scpi_identity(std::string_view reply);

/// Returns a reply without the header that an instrument may put first, as in ":RATE 250.0E-03".
std::string_view without_scpi_header(std::string_view reply);

/// Parses numbers that are separated by commas or semicolons, each with or without a header. A value is empty
/// if the instrument has none, or is over its range. Throws Failure if the reply holds anything else.
std::vector<std::optional<double>> parse_scpi_numbers(std::string_view reply);

/// Whether two spellings of a setting's value mean the same, as "0.25" and "250.0E-03" do.
bool is_same_scpi_value(std::string_view left, std::string_view right);

}  // namespace wattbench
