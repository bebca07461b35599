#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/config/setting.hpp"
#include "domain/meter/reading.hpp"

namespace wattbench {

struct NodeField {
  std::string name;
  /// As in Python's struct, except that l and L have 32 bits.
  char datacode = 'h';
  double scale = 1;
};

/// A whole frame that is not as long as its node's table. The message gives the remedy.
class Misfit : public Failure {
 public:
  using Failure::Failure;
};

using NodeLayout = std::vector<NodeField>;

/// Says what a radio node's bytes mean: emonHub's stock tables, and whatever the user puts in their place.
class NodeTables {
 public:
  /// Takes NODE.table, NODE.datacodes, NODE.names, NODE.scales and NODE.whitening out of a source's options.
  void take_options(Setting& options);

  /// Throws Misfit.
  [[nodiscard]] std::vector<Sample> unpack(int node, std::vector<std::uint8_t> bytes) const;
  /// Names and scales the numbers that a node printed.
  [[nodiscard]] std::vector<Sample> name_printed(int node,
                                                 std::span<const std::optional<double>> values) const;
  /// Names the values that a hub has scaled and added to. Throws Misfit if two tables fit.
  [[nodiscard]] std::vector<Sample> name_published(int node,
                                                   std::span<const std::optional<double>> values) const;

  /// Whether a table says that this node sends so many bytes, or so many values.
  [[nodiscard]] bool expects_bytes(int node, std::size_t count) const;
  [[nodiscard]] bool expects_values(int node, std::size_t count) const;

 private:
  struct Given {
    /// If this is absent, the stock tables apply. An empty layout means that every field is
    /// `repeated_datacode`.
    std::optional<NodeLayout> layout;
    char repeated_datacode = 'h';
    std::vector<std::string> names;
    std::vector<double> scales;
    std::optional<bool> is_whitened;
  };

  static void read_option(const std::string& attribute, const Setting& option, Given& given);
  [[nodiscard]] Given given_for(int node) const;
  /// The layouts that a node may use. The list is empty if any length will do.
  [[nodiscard]] std::vector<NodeLayout> layouts_of(int node) const;

  std::map<int, Given> given_;
};

}  // namespace wattbench
