#include <algorithm>
#include <cmath>

#include "analysis/meter/clamp_checks.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "cli/doctor/findings.hpp"
#include "engine/calibration/meter_check.hpp"
#include "engine/recorder/frame_queue.hpp"
#include "firmware-bridge/serial/meter_search.hpp"
#include "firmware-bridge/serial/serial_source.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/watt_format.hpp"
#include "report/warnings.hpp"

namespace wattbench {
namespace {

constexpr const char* meter_area = "meter";
constexpr const char* sensor_area = "sensor";
/// Two stock periods, for a board that does not use the commonest baud rate.
constexpr Nanoseconds meter_timeout = 22s;
constexpr Nanoseconds sensor_timeout = 4s;

Finding warning_from(const char* area, const std::string& url, const Diagnosis& diagnosis) {
  return {area, Health::warning, url + ": " + diagnosis.problem,
          diagnosis.remedy.empty() ? "check that it is connected and powered" : diagnosis.remedy};
}

struct Heard {
  SourceChannels source;
  Frame frame;
  std::string description;
};

void check_clamp(const Heard& heard, const ChannelTraits& channel, double watts, Findings& findings) {
  const auto warn = [&](const Diagnosis& diagnosis) {
    if (std::ranges::count(findings, diagnosis.problem, &Finding::what) == 0) {
      findings.push_back({meter_area, Health::warning, diagnosis.problem, diagnosis.remedy});
    }
  };
  if (channel.caveat) {
    warn(*channel.caveat);
  }
  if (watts < 0) {
    warn(diagnose_negative_watts({heard.source.source, {channel.key}}));
  }
  if (const auto warning = check_clamp_range(channel, watts)) {
    const WarningWords words = words_of(*warning);
    warn({words.observation, words.advice});
  }
}

std::optional<WorkingMeter> describe(const Heard& heard, Findings& findings) {
  // An input with no clamp on it wanders by a watt or two.
  constexpr double least_clamp_w = 3;
  const std::vector<ChannelChoice> candidates = default_channels(heard.source);
  const bool is_built_in = !candidates.empty() && candidates.front().info.is_built_in();
  const char* area = is_built_in ? sensor_area : meter_area;
  std::vector<std::string> readings;
  std::vector<std::string> live;
  Findings warnings;
  for (const ChannelChoice& channel : candidates) {
    const double watts = value_of(channel, heard.frame).value_or(0);
    readings.push_back(fmt::format("{} {:.4g} W", channel.name(), watts));
    if (std::abs(watts) >= least_clamp_w || (candidates.size() == 1 && watts != 0)) {
      live.push_back(channel.name());
      check_clamp(heard, traits_of({heard.source}, channel), watts, warnings);
    }
  }
  const std::string what = fmt::format(
      "{}{}: {}{}{}", heard.source.source, heard.description.empty() ? "" : " (" + heard.description + ")",
      readings.empty() ? "no watts" : join(readings),
      is_built_in ? "; covers " + traits_of({heard.source}, candidates.front()).coverage() : "",
      heard.frame.provenance().tag() +
          remarks_on_estimate(heard.frame.model_error, counters_beyond_seen(heard.frame.samples)));
  if (live.empty()) {
    findings.push_back({area, Health::warning, what,
                        advice_on_dead_channel(candidates.empty() ? "P1" : candidates.front().name())});
    return std::nullopt;
  }
  findings.push_back(
      {area, Health::ok, what,
       live.size() > 1
           ? fmt::format("{} are all live; `wattbench calibrate` finds the one that follows this machine",
                         join(live))
           : ""});
  findings.insert(findings.end(), warnings.begin(), warnings.end());
  return WorkingMeter{heard.source.source, candidates.size() > 1 && live.size() == 1 ? live.front() : "",
                      candidates.front().info};
}

std::vector<Heard> search_ports(const std::string& pattern, Findings& findings, const std::stop_token& stop) {
  std::vector<PortEntry> ports = candidate_ports(pattern);
  if (ports.empty()) {
    findings.push_back(
        {meter_area, Health::absent, "no serial port with a meter",
         "plug one in; for one behind a broker, try `wattbench doctor --source mqtt://HOST/emon/NODE`"});
    return {};
  }
  std::erase_if(ports, [&](const PortEntry& port) {
    const std::vector<std::string> holders = holders_of(port.path);
    if (!holders.empty()) {
      findings.push_back({meter_area, Health::warning,
                          fmt::format("{} is in use by {}", port.path, join(holders)),
                          "stop that program first or, if it is emonHub, read the meter through MQTT"});
    }
    return !holders.empty();
  });
  if (!ports.empty()) {
    say(fmt::format("Listening to {} for up to {}.", count_of(ports.size(), "serial port"),
                    format_duration(meter_timeout)));
  }
  std::vector<Heard> heard;
  for (const PortReport& report : listen_to_ports(ports, {.timeout = meter_timeout}, stop)) {
    const std::string url = report.port.url();
    if (report.frame) {
      heard.push_back(
          {{report.frame->node.empty() ? url : node_url(url, report.frame->node), report.channels},
           *report.frame,
           fmt::format("{}, {} baud", report.board.empty() ? "a meter" : report.board, report.baud)});
    } else {
      const Diagnosis silence{
          "it sent no report",
          "if it is a meter, check that it is powered, and try `wattbench watch --source " + url + "`"};
      findings.push_back(warning_from(meter_area, url, report.fault.value_or(silence)));
    }
  }
  return heard;
}

std::vector<Heard> listen_to_source(const SensorOffer& offer, const char* area, Findings& findings,
                                    const std::stop_token& stop) {
  NamedSource named{offer.url, make_listening_source(offer.url)};
  try {
    named.source->open();
  } catch (const Failure& failure) {
    findings.push_back(warning_from(area, offer.url, MeterError::diagnosis_of(failure)));
    return {};
  }
  Recorder recorder(std::nullopt, [](const std::string& /*notice*/) {});
  FrameQueue frames(recorder);
  recorder.add(std::move(named));
  const Instant deadline = BootClock::now() + (area == sensor_area ? sensor_timeout : meter_timeout);
  const auto is_done = [](const SourceStatus& source) {
    return source.latest_change || (source.refresh && source.latest) || source.frames >= 2 ||
           source.last_outage;
  };
  while (std::ranges::none_of(recorder.status(), is_done) && BootClock::now() < deadline &&
         !stop.stop_requested()) {
    frames.next(200ms, stop);
  }
  std::vector<Heard> heard;
  for (const SourceStatus& source : recorder.status()) {
    if (source.latest) {
      heard.push_back(
          {{source.url, source.channels}, source.latest_change.value_or(*source.latest), offer.description});
    } else {
      findings.push_back(warning_from(area, offer.url, source.last_error.value_or(diagnose_silence(source))));
    }
  }
  return heard;
}

}  // namespace

std::vector<WorkingMeter> examine_meters(const std::vector<std::string>& urls, Findings& findings,
                                         const std::stop_token& stop) {
  std::vector<WorkingMeter> working;
  const auto take = [&](const std::vector<Heard>& all) {
    for (const Heard& heard : all) {
      if (auto meter = describe(heard, findings)) {
        working.push_back(std::move(*meter));
      }
    }
  };
  if (urls.empty()) {
    take(search_ports("", findings, stop));
  }
  for (const std::string& url : urls) {
    const auto port = plain_port_of(url);
    take(port ? search_ports(*port, findings, stop)
              : listen_to_source({url, ""}, meter_area, findings, stop));
  }
  const std::vector<SensorOffer> sensors = sensor_offers();
  for (const SensorOffer& sensor : sensors) {
    if (std::ranges::count(urls, sensor.url) == 0) {
      take(listen_to_source(sensor, sensor_area, findings, stop));
    }
  }
  if (sensors.empty()) {
    findings.push_back({sensor_area, Health::absent, "no built-in power sensor",
                        "a virtual machine has none; use a wall meter"});
  }
  return working;
}

}  // namespace wattbench
