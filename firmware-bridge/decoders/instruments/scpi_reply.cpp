#include "firmware-bridge/decoders/instruments/scpi_reply.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// SCPI writes 9.9E37 and 9.91E37 in place of a value, and Hioki 777.77E+9 to 999.99E+9.
constexpr double least_scpi_placeholder = 1e9;

bool starts_with_letter(std::string_view text) {
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0;
}

std::string usual_spelling(std::string_view value) {
  const std::string text = to_lower(trim(value));
  if (text == "on" || text == "off") {
    return text == "on" ? "1" : "0";
  }
  // An item of the output may be followed by the number of its input, which is 1 if it is left out.
  if (starts_with_letter(text) && text.ends_with(",1")) {
    return text.substr(0, text.size() - 2);
  }
  return text == "ascii" ? "asc" : text;
}

}  // namespace

ScpiIdentity parse_scpi_identity(std::string_view reply) {
  const std::vector<std::string> fields = split(reply, ',');
  if (fields.size() < 2 || !starts_with_letter(fields[0]) || fields[1].empty()) {
    throw Failure("the analyser sent {}, which is not its maker and model", quote(reply));
  }
  return {fields[0], fields[1]};
}

std::string_view without_scpi_header(std::string_view reply) {
  reply = trim(reply);
  const std::size_t space = reply.find(' ');
  const bool has_header =
      space != std::string_view::npos && (reply.starts_with(':') || starts_with_letter(reply));
  return has_header ? trim(reply.substr(space)) : reply;
}

std::vector<std::optional<double>> parse_scpi_numbers(std::string_view reply) {
  std::string list(reply);
  std::ranges::replace(list, ';', ',');
  std::vector<std::optional<double>> values;
  for (const std::string& field : split(list, ',')) {
    const std::string text = to_lower(without_scpi_header(field));
    const std::optional<double> value = to_number(text);
    if (!value && text != "nan" && text != "inf" && text != "+inf" && text != "-inf") {
      throw Failure("the analyser sent {}, which is not a list of numbers", quote(reply));
    }
    values.push_back(value && std::abs(*value) < least_scpi_placeholder ? value : std::nullopt);
  }
  return values;
}

bool is_same_scpi_value(std::string_view left, std::string_view right) {
  const std::string first = usual_spelling(left);
  const std::string second = usual_spelling(right);
  return first == second || (to_number(first) && to_number(first) == to_number(second));
}

}  // namespace wattbench
