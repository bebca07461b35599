// The source prometheus://.
#include <algorithm>
#include <cmath>

#include "base/text/text.hpp"
#include "firmware-bridge/decoders/http/prometheus_reply.hpp"
#include "firmware-bridge/instruments/http/json_meter.hpp"

namespace wattbench {
namespace {

constexpr std::uint16_t prometheus_server_port = 9090;
/// This much history shows the pace of the scrapes at once.
constexpr double prometheus_history_s = 300;
constexpr Nanoseconds clock_check_interval = 30s;

bool asks_for_tls(const SourceUrl& url) {
  return std::ranges::any_of(url.options.children, [](const Setting& option) {
    return option.key == "tls" && is_switched_on(option);
  });
}

/// A plain selector gives the stored samples, with their times. Any other expression has only a present
/// value, which is polled.
class PrometheusMeter final : public Instrument {
 public:
  explicit PrometheusMeter(const InstrumentSettings& settings)
      : client_(settings, asks_for_tls(settings.url), prometheus_server_port) {
    SettingReaders readers = client_.readers();
    readers["query"] = [this](const Setting& query) { query_ = url_unescaped(query.text()); };
    readers["unit"] = [this](const Setting& unit) { field_ = field_in_unit(unit); };
    readers["tls"] = [](const Setting& /*flag*/) {};
    read_entries(settings.url.options, readers);
    client_.check_options();
    if (query_.empty() || query_.ends_with(']')) {
      throw InputError(
          "name one series, without a range, as in prometheus://HOST?query=node_hwmon_power_average_watt");
    }
  }

  MeterDescription open() override {
    client_.open();
    client_.log_in_by(WebClient::Login::basic);
    labels_ = only_series().labels;
    try {
      ask(query_ + "[1s]");
    } catch (const BadRequest&) {
      is_selector_ = false;
    }
    field_.channel.covers = "whatever the series measures";
    return is_selector_ ? MeterDescription{.channels = {field_.channel}, .assumed_refresh = 0s}
                        : MeterDescription{.channels = {field_.channel}, .assumed_refresh = 5s};
  }

  std::vector<Measurement> poll() override {
    return is_selector_ ? new_samples() : std::vector{measurement_of(only_series().samples.front())};
  }

 private:
  std::vector<PrometheusSeries> ask(const std::string& query) {
    std::string base = client_.address().path;
    base.erase(base.find_last_not_of('/') + 1);
    return parse_prometheus_reply(client_.get(base + "/api/v1/query?query=" + url_escaped(query)));
  }

  PrometheusSeries only_series() {
    const std::vector<PrometheusSeries> all = ask(query_);
    if (all.size() > 1) {
      throw MeterError(fmt::format("the query matches {} series, such as {:.200} and {:.200}", all.size(),
                                   printable(all[0].labels), printable(all[1].labels)),
                       "choose one by its labels, or sum them");
    }
    if (all.empty() || all.front().samples.empty()) {
      throw MeterError("the query matches no series", "check the name and labels, and that the target is up");
    }
    return all.front();
  }

  [[nodiscard]] Measurement measurement_of(const PrometheusSample& sample) const {
    return {.samples = {{field_.channel.key, sample.value * field_.factor}}};
  }

  /// The server's own time gives each sample's age, so the two clocks need not agree.
  void check_clock() {
    const Instant asked = BootClock::now();
    if (clock_checked_ && asked - *clock_checked_ < clock_check_interval) {
      return;
    }
    const std::vector<PrometheusSeries> time = ask("time()");
    if (time.size() != 1 || time.front().samples.empty()) {
      throw Failure("the server does not tell its time");
    }
    clock_checked_ = asked + (BootClock::now() - asked) / 2;
    server_time_s_ = time.front().samples.front().time_s;
    if (newest_s_ && *newest_s_ > server_time_s_ + 1) {
      throw Failure("the server's clock went back");
    }
  }

  std::vector<Measurement> new_samples() {
    check_clock();
    const double now_s = server_time_s_ + to_seconds(BootClock::now() - *clock_checked_);
    const double after_s = newest_s_.value_or(now_s - prometheus_history_s);
    const double range_s = std::clamp(std::ceil(now_s - after_s) + 1, 1.0, prometheus_history_s);
    std::vector<Measurement> measurements;
    bool has_other_series = false;
    for (const PrometheusSeries& series : ask(fmt::format("{}[{:.0f}s]", query_, range_s))) {
      for (const PrometheusSample& sample : series.samples) {
        has_other_series |=
            series.labels != labels_ && newest_s_ && sample.time_s > std::max(after_s, now_s - 60);
        if (series.labels == labels_ && sample.time_s > after_s) {
          measurements.push_back(measurement_of(sample));
          measurements.back().measured =
              std::min(*clock_checked_ + from_seconds(sample.time_s - server_time_s_), BootClock::now());
          newest_s_ = sample.time_s;
        }
      }
    }
    // The history may hold a series that has ended, so only the present value tells whether there are two.
    if (has_other_series) {
      labels_ = only_series().labels;
    }
    return measurements;
  }

  WebClient client_;
  std::string query_;
  JsonField field_{{.key = polled_power_key, .is_main = true}};
  std::string labels_;
  bool is_selector_ = true;
  /// The server's time was `server_time_s_` at this instant.
  std::optional<Instant> clock_checked_;
  double server_time_s_ = 0;
  /// The server's time of the newest sample that has been passed on.
  std::optional<double> newest_s_;
};

}  // namespace

std::unique_ptr<Instrument> prometheus_instrument(const InstrumentSettings& settings) {
  return std::make_unique<PrometheusMeter>(settings);
}

}  // namespace wattbench
