#include "firmware-bridge/decoders/mqtt/node_tables.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/source_url.hpp"

namespace wattbench {
namespace {

struct StockTable {
  std::string_view name;
  int first_node;
  int last_node;
  /// NAME[:DATACODE][/DIVISOR], where P1-4 stands for four fields.
  std::string_view fields;
};

constexpr std::array stock_tables{
    StockTable{"emonpi", 5, 5, "power1-2 power1pluspower2 vrms/100 t1-6/10 pulsecount:L"},
    StockTable{"emonpi_cm", 5, 5,
               "Msg:L power1-2 power1pluspower2 vrms/100 t1-6/100 pulse1count:L pulse2count:L E1-2:l"},
    StockTable{"emontxshield", 6, 6, "power1-4 vrms/100"},
    StockTable{"emontx3_ds", 7, 10, "power1-4 vrms/100 temp1-6/10 pulse:L"},
    StockTable{"emontx3_3ph", 11, 14, "powerL1-3 power4 Vrms/100 temp1-6/100 pulse:L"},
    StockTable{"emontx3_cm", 15, 16, "MSG:L Vrms/100 P1-4 E1-4:l T1-3/100 pulse:L"},
    StockTable{"emontx4", 17, 18, "MSG:L Vrms/100 P1-6 E1-6:l T1-3/100 pulse:L"},
    StockTable{"emontx6", 17, 18, "MSG:L Vrms1-3/100 P1-6 E1-6:l"},
    StockTable{"emontx6_one_phase", 17, 18, "MSG:L Vrms1/100 P1-6 E1-6:l"},
    StockTable{"db6", 27, 27, "MSG:L V1/100 P1-6 E1-6:l pulse:L"},
    StockTable{"db6_three_phase", 27, 27, "MSG:L V1-3/100 P1-6 E1-6:l pulse:L"},
    StockTable{"db12_first", 28, 28, "MSG:L Vrms1-3/100 P1-6 E1-6:l pulse:L Analog:H"},
    StockTable{"db12_second", 29, 29, "MSG:L Vrms2-3/100 P7-12 E7-12:l digPulse:L anaPulse:L"},
};

constexpr std::string_view plain_table = "int16";
constexpr std::uint8_t whitening_mask = 0x55;

NodeLayout layout_of(const StockTable& table) {
  NodeLayout layout;
  for (const std::string& text : split(table.fields, ' ')) {
    const auto scaled = split(text, '/');
    const auto coded = split(scaled.front(), ':');
    const auto range = split(coded.front(), '-');
    const NodeField field{range.front(), coded.size() > 1 ? coded.back().front() : 'h',
                          scaled.size() > 1 ? 1 / parse_number(scaled.back()) : 1};
    layout.push_back(field);
    if (range.size() > 1) {
      const auto digits = field.name.find_first_of("0123456789");
      for (int number = std::stoi(field.name.substr(digits)) + 1; number <= std::stoi(range.back());
           ++number) {
        layout.push_back(
            {field.name.substr(0, digits) + std::to_string(number), field.datacode, field.scale});
      }
    }
  }
  return layout;
}

NodeLayout layout_named(const Setting& option) {
  std::vector<std::string> names{std::string(plain_table)};
  for (const StockTable& table : stock_tables) {
    if (equal_ignoring_case(table.name, option.text())) {
      return layout_of(table);
    }
    names.emplace_back(table.name);
  }
  if (!equal_ignoring_case(option.text(), plain_table)) {
    option.refuse("the tables are " + join(names));
  }
  return {};
}

/// The size of a field in bytes, or zero for an unknown code. The code 0 is for a value that needs no
/// decoding.
std::size_t size_of(char datacode) {
  constexpr std::array<std::string_view, 4> by_size{"bB0", "hH", "iIlLf", "qQd"};
  for (std::size_t power = 0; power < by_size.size(); ++power) {
    if (by_size.at(power).find(datacode) != std::string_view::npos) {
      return std::size_t{1} << power;
    }
  }
  return 0;
}

std::size_t bytes_in(const NodeLayout& layout) {
  std::size_t bytes = 0;
  for (const NodeField& field : layout) {
    bytes += size_of(field.datacode);
  }
  return bytes;
}

double little_endian(std::span<const std::uint8_t> bytes, char datacode) {
  std::uint64_t bits = 0;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    bits |= std::uint64_t{bytes[index]} << (8 * index);
  }
  if (datacode == 'f') {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }
  if (datacode == 'd') {
    return std::bit_cast<double>(bits);
  }
  const std::size_t spare_bits = 64 - 8 * bytes.size();
  const bool is_signed = datacode >= 'a';
  return is_signed ? static_cast<double>(static_cast<std::int64_t>(bits << spare_bits) >> spare_bits)
                   : static_cast<double>(bits);
}

/// A 32-bit count of reports keeps its top byte at zero for years, so that byte shows the mask.
bool looks_whitened(const NodeLayout& layout, std::span<const std::uint8_t> bytes) {
  return equal_ignoring_case(layout.front().name, "MSG") && bytes[3] == whitening_mask;
}

std::vector<Sample> samples_of(const NodeLayout& layout, const std::vector<std::string>& names,
                               const std::vector<double>& scales,
                               std::span<const std::optional<double>> values, bool are_scaled) {
  std::vector<Sample> samples;
  for (std::size_t index = 0; index < values.size(); ++index) {
    NodeField field = index < layout.size() ? layout[index] : NodeField{};
    field.name = index < names.size() ? names[index] : field.name;
    field.name = field.name.empty() ? std::to_string(index + 1) : field.name;
    field.scale = index < scales.size() ? scales[index] : field.scale;
    // Dividing by 100 is exact where multiplying by 0.01 is not.
    const double value = values[index].value_or(NAN) / (are_scaled ? 1 : 1 / field.scale);
    if (std::isfinite(value) && std::ranges::count(samples, field.name, &Sample::key) == 0) {
      samples.push_back({field.name, value});
    }
  }
  return samples;
}

}  // namespace

void NodeTables::take_options(Setting& options) {
  for (const SubjectOption& option :
       take_subject_options(options, {"table", "datacodes", "names", "scales", "whitening"})) {
    Setting node = option.setting;
    node.scalar = option.subject;
    read_option(option.attribute, option.setting, given_[static_cast<int>(node.as(parse_integer, 0, 1023))]);
  }
}

void NodeTables::read_option(const std::string& attribute, const Setting& option, Given& given) {
  const std::vector<std::string> items = split(option.text(), ',');
  if (attribute == "table") {
    given.layout = layout_named(option);
  } else if (attribute == "whitening") {
    given.is_whitened = is_switched_on(option);
  } else if (attribute == "names") {
    given.names = items;
  } else if (attribute == "scales") {
    for (const std::string& item : items) {
      if (to_number(item).value_or(0) == 0) {
        option.refuse("write numbers other than 0, as in 1,1,0.01");
      }
      given.scales.push_back(*to_number(item));
    }
  } else {
    given.layout.emplace();
    for (const std::string& item : items) {
      if (item.size() != 1 || size_of(item.front()) == 0) {
        option.refuse(
            "write one of b B h H i I l L q Q f d 0 for each field, as in L,h,h, or one for them all");
      }
      given.repeated_datacode = item.front();
      given.layout->push_back({.datacode = item.front()});
    }
    given.layout->resize(items.size() > 1 ? items.size() : 0);
  }
}

NodeTables::Given NodeTables::given_for(int node) const {
  return given_.contains(node) ? given_.at(node) : Given{};
}

std::vector<NodeLayout> NodeTables::layouts_of(int node) const {
  if (const auto layout = given_for(node).layout) {
    return layout->empty() ? std::vector<NodeLayout>{} : std::vector<NodeLayout>(1, *layout);
  }
  std::vector<NodeLayout> layouts;
  for (const StockTable& table : stock_tables) {
    if (node >= table.first_node && node <= table.last_node) {
      layouts.push_back(layout_of(table));
    }
  }
  return layouts;
}

bool NodeTables::expects_bytes(int node, std::size_t count) const {
  return std::ranges::count(layouts_of(node), count, bytes_in) > 0;
}

bool NodeTables::expects_values(int node, std::size_t count) const {
  return std::ranges::count(layouts_of(node), count, &NodeLayout::size) > 0;
}

std::vector<Sample> NodeTables::unpack(int node, std::vector<std::uint8_t> bytes) const {
  const Given given = given_for(node);
  std::vector<NodeLayout> layouts = layouts_of(node);
  if (layouts.empty()) {
    layouts.emplace_back(std::max<std::size_t>(1, bytes.size() / size_of(given.repeated_datacode)),
                         NodeField{.datacode = given.repeated_datacode});
  }
  const auto layout = std::ranges::find(layouts, bytes.size(), bytes_in);
  if (layout == layouts.end()) {
    std::vector<std::string> lengths(layouts.size());
    std::ranges::transform(layouts, lengths.begin(),
                           [](const NodeLayout& other) { return std::to_string(bytes_in(other)); });
    throw Misfit(
        "node {0} sent {1} bytes where its table has {2}; describe it with {0}.table=NAME or "
        "{0}.datacodes=h,h,L in the source's options",
        node, bytes.size(), join(lengths, " or "));
  }
  if (given.is_whitened.value_or(looks_whitened(*layout, bytes))) {
    std::ranges::for_each(bytes, [](std::uint8_t& byte) { byte ^= whitening_mask; });
  }
  std::vector<std::optional<double>> values;
  std::span<const std::uint8_t> rest = bytes;
  for (const NodeField& field : *layout) {
    values.emplace_back(little_endian(rest.first(size_of(field.datacode)), field.datacode));
    rest = rest.subspan(size_of(field.datacode));
  }
  return samples_of(*layout, given.names, given.scales, values, false);
}

std::vector<Sample> NodeTables::name_printed(int node, std::span<const std::optional<double>> values) const {
  const Given given = given_for(node);
  const std::vector<NodeLayout> layouts = layouts_of(node);
  const auto layout = std::ranges::find(layouts, values.size(), &NodeLayout::size);
  return samples_of(layout == layouts.end() ? NodeLayout{} : *layout, given.names, given.scales, values,
                    false);
}

std::vector<Sample> NodeTables::name_published(int node,
                                               std::span<const std::optional<double>> values) const {
  std::vector<NodeLayout> fitting;
  const auto try_layout = [&](NodeLayout layout) {
    if (layout.size() + 1 == values.size() && values.back() < 0) {
      layout.push_back({"rssi"});
    }
    if (layout.size() == values.size()) {
      fitting.push_back(std::move(layout));
    }
  };
  for (NodeLayout& layout : layouts_of(node)) {
    try_layout(layout);
    // All but old hubs add these to a report that is numbered.
    if (equal_ignoring_case(layout.front().name, "MSG")) {
      layout.insert(layout.end(), {{"missed"}, {"missedprc"}});
      try_layout(layout);
    }
  }
  if (fitting.size() > 1) {
    throw Misfit(
        "node {0} has {1} values, which fit two tables; say which with {0}.table=NAME in the source's "
        "options",
        node, values.size());
  }
  const Given given = given_for(node);
  return samples_of(fitting.empty() ? NodeLayout{} : fitting.front(), given.names, given.scales, values,
                    true);
}

}  // namespace wattbench
