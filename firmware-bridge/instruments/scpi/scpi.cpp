#include <algorithm>
#include <optional>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/instruments/scpi_reply.hpp"
#include "firmware-bridge/instruments/instrument.hpp"
#include "firmware-bridge/instruments/scpi/analyser.hpp"

namespace wattbench {
namespace {

constexpr std::uint16_t scpi_port = 5025;
constexpr std::uint16_t port_mapper_port = 111;

/// Parses a range such as "2", "2A" or "200mA". `unit` is in lower case.
double analyser_range(const Setting& option, char unit, std::string_view example) {
  std::string text = to_lower(option.text());
  if (text.ends_with(unit)) {
    text.pop_back();
  }
  const bool is_milli = text.ends_with('m');
  const std::optional<double> range = to_number(trim(text.substr(0, text.size() - (is_milli ? 1 : 0))));
  if (!(range > 0)) {
    option.refuse(fmt::format("write one of the analyser's ranges, as in {}", example));
  }
  return is_milli ? *range / 1000 : *range;
}

/// A source's URL is stored and shared, so it must not be able to carry a command such as *RST.
std::string checked_scpi_query(const Setting& option) {
  const std::string& query = option.text();
  const auto is_printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
  if (!query.substr(0, query.find(' ')).ends_with('?') || query.find(';') != std::string::npos ||
      !std::ranges::all_of(query, is_printable)) {
    option.refuse("write one query whose reply is the watts, as in query=MEAS:POW?");
  }
  return query;
}

class ScpiInstrument final : public Instrument {
 public:
  explicit ScpiInstrument(const InstrumentSettings& settings)
      : timeout_(settings.timeout),
        is_vxi11_(settings.url.scheme != "scpi"),
        device_(is_vxi11_ ? std::nullopt : device_of(settings.url)),
        options_{.may_configure = settings.url.access == MeterAccess::configure} {
    SettingReaders readers{
        {"query", [this](const Setting& text) { query_ = checked_scpi_query(text); }},
        {"rate", [this](const Setting& time) { options_.rate = time.as(parse_duration); }},
        {"voltage_range",
         [this](const Setting& range) { options_.voltage_range_v = analyser_range(range, 'v', "300V"); }},
        {"current_range",
         [this](const Setting& range) { options_.current_range_a = analyser_range(range, 'a', "2A"); }}};
    if (device_) {
      readers["baud"] = [this](const Setting& rate) {
        baud_ = static_cast<unsigned>(rate.as(parse_integer, 1200, 921'600));
      };
    } else {
      endpoint_ = address_of(settings.url, is_vxi11_ ? port_mapper_port : scpi_port).endpoint;
    }
    read_entries(settings.url.options, readers);
  }

  MeterDescription open() override {
    session_.emplace(open_link(), timeout_);
    return analyser_.emplace(*session_, find_dialect()).set_up(options_);
  }

  std::vector<Measurement> poll() override { return {analyser_->measure()}; }

  /// If this fails, the next run that reaches the analyser puts its settings back.
  void restore() override {
    if (analyser_) {
      analyser_->restore();
    }
  }

 private:
  [[nodiscard]] std::unique_ptr<ScpiLink> open_link() const {
    if (device_) {
      return open_device_link(*device_, baud_);
    }
    return is_vxi11_ ? open_vxi11_link(endpoint_, timeout_) : open_tcp_link(endpoint_, timeout_);
  }

  [[nodiscard]] ScpiDialect find_dialect() const {
    if (!query_.empty()) {
      return {.query = query_, .values = {AnalyserValue::watts}};
    }
    const ScpiIdentity identity = parse_scpi_identity(session_->identity());
    if (const std::optional<ScpiDialect> dialect = dialect_of(identity.model)) {
      return *dialect;
    }
    throw MeterError(fmt::format("wattbench does not know the commands of the {}",
                                 quote(identity.maker + " " + identity.model)),
                     "add the query that returns its watts, as in query=MEAS:POW?");
  }

  Nanoseconds timeout_;
  bool is_vxi11_;
  std::optional<std::string> device_;
  unsigned baud_ = 9600;
  Endpoint endpoint_;
  std::string query_;
  AnalyserOptions options_;
  std::optional<ScpiSession> session_;
  std::optional<Analyser> analyser_;
};

}  // namespace

std::unique_ptr<Instrument> scpi_instrument(const InstrumentSettings& settings) {
  return std::make_unique<ScpiInstrument>(settings);
}

}  // namespace wattbench
