#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/text/time.hpp"

namespace wattbench {

/// Notices a table whose rows belong to several sensors, which must not be averaged as one.
class MixedRows {
 public:
  /// What a column holds that could tell sensors apart. The strongest evidence comes first.
  enum class Label : std::uint8_t {
    /// Words under a title that can only mean a sensor, such as "entity_id".
    sensor,
    /// Words under a title that may mean a meter, such as "device".
    meter,
    /// Small whole numbers under either kind of title.
    index,
    word,
    /// Whole numbers without a unit.
    number
  };

  /// Takes a cell of the next row that may name its sensor.
  void add_label(const std::string& column, std::string_view word, Label label);
  /// Ends a row. Its time is unknown if the table has none.
  void add_row(std::optional<Instant> time);
  /// Notes that the time has started again, as it does in a table that is sorted by sensor.
  void note_restart() { has_restarted_ = true; }

  /// The column that names the sensors, if the rows so far belong to several.
  [[nodiscard]] std::optional<std::string> sensor_column() const;

 private:
  struct Words {
    Label label = Label::word;
    std::string first;
    std::string last;
    std::size_t changes = 0;
    std::size_t row_of_last_change = 0;
    std::size_t returns_to_first = 0;
  };

  [[nodiscard]] bool tell_sensors_apart(const Words& words) const;

  std::map<std::string, Words> columns_;
  std::optional<Instant> last_time_;
  std::size_t rows_ = 0;
  std::size_t tied_rows_ = 0;
  bool has_restarted_ = false;
};

/// The evidence that words under this title give: `sensor`, `meter` or `word`.
MixedRows::Label label_of_title(std::string_view title);

}  // namespace wattbench
