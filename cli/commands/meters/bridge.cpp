#include "base/os/wait.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/common_options.hpp"
#include "client/interrupt.hpp"
#include "engine/model/model_source.hpp"
#include "engine/recorder/recorder.hpp"
#include "firmware-bridge/clamps.hpp"
#include "firmware-bridge/decoders/serial/oem_keys.hpp"
#include "firmware-bridge/mqtt/republisher.hpp"
#include "firmware-bridge/polled/instrument_source.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {
namespace {

struct BridgeOptions : CommonOptions {
  std::optional<std::string> config;
};

struct Bridge {
  std::string source = "serial:auto";
  BridgeSettings settings;
};

std::string checked_bridge_source(const std::string& url) {
  const SourceUrl parts = parse_source_url(url);
  if (parts.scheme != "serial" && parts.scheme != "model" && !is_polled_meter(url)) {
    throw InputError(
        "a bridge republishes a serial meter, a polled meter or a power model, as in serial:/dev/ttyUSB0, "
        "redfish://HOST or model:FILE.json");
  }
  if (has_clamp_options(parts)) {
    throw InputError(
        "a bridge passes readings on as they are; put a channel's name, gain and turns in the source of the "
        "machine that reads it");
  }
  make_source(url);
  return url;
}

Bridge bridge_from(const BridgeOptions& options) {
  Bridge bridge;
  std::filesystem::path base;
  const SettingReaders readers{
      {"source",
       [&](const Setting& url) { bridge.source = with_absolute_file(url.as(checked_bridge_source), base); }},
      {"to", [&](const Setting& url) { bridge.settings.to = url.text(); }},
      {"qos",
       [&](const Setting& level) {
         bridge.settings.quality = static_cast<QualityOfService>(level.as(parse_integer, 0, 2));
       }},
      {"frames_only", [&](const Setting& flag) { bridge.settings.has_key_topics = !flag.flag(); }}};
  if (const auto& file = options.config) {
    base = std::filesystem::path(*file).parent_path();
    read_entries(read_toml(*file), readers);
  }
  base = ".";
  for (const std::string& url : options.sources) {
    readers.at("source")({Setting::Shape::scalar, "source", "--source", url});
  }
  read_entries(options.settings, readers);
  if (bridge.settings.to.empty()) {
    throw InputError("name the broker and topic{}, as in --to mqtt://localhost/emon/NODE",
                     options.config ? " with `to` in " + *options.config + ", or here" : "");
  }
  return bridge;
}

int run_bridge(const BridgeOptions& options) {
  const Interrupt interrupt;
  const Nanoseconds duration = options.duration;
  const Bridge bridge = bridge_from(options);
  NamedSource named{bridge.source, make_source(bridge.source)};
  // A meter that is missing at boot, or unplugged later, is waited for. Waiting would not fix a wrong model.
  if (model_file_in(named.url)) {
    named.source->open();
  }
  const bool is_polled = is_polled_meter(named.url);
  Republisher republisher(bridge.settings, say);
  {
    Recorder recorder(std::nullopt, say);
    const auto subscription = recorder.subscribe([&](const SourceStatus& source) {
      Frame frame = *source.latest;
      frame.samples.insert(frame.samples.end(), source.latest_left_out.begin(), source.latest_left_out.end());
      if (frame.model_error && !frame.value(model_scope_key)) {
        frame.samples.push_back(
            {std::string(model_scope_key), static_cast<double>(source.channels.front().info.scope)});
      }
      if (is_polled) {
        republisher.describe(source.channels);
      }
      republisher.add(frame);
    });
    recorder.add(std::move(named));
    try_sleep_for(duration, interrupt.token());
    recorder.finish();
  }
  if (const std::int64_t left = republisher.finish(); left > 0) {
    throw Failure("{} never reached the broker", count_of(static_cast<std::size_t>(left), "frame"));
  }
  return EXIT_SUCCESS;
}

}  // namespace

Command bridge_command() {
  return {
      "bridge",
      "Republish a meter to an MQTT broker, for several machines and emoncms",
      "wattbench bridge --source serial:auto --to mqtt://localhost/emon/lab",
      {{"source", "URL", "A serial or polled meter, or a power model (serial:auto)", &BridgeOptions::sources},
       {"to", "URL", "The broker and the node's topic: mqtt://HOST/emon/NODE", Field::setting("to")},
       {"qos", "0|1|2", "MQTT's quality of service (1)", Field::setting("qos")},
       {"frames-only", "", "Leave out emonHub's topics, one for each key", Field::setting("frames_only")},
       {"config", "FILE", "A TOML file with source, to, qos and frames_only; options override it",
        &BridgeOptions::config},
       duration_option()},
      runs(run_bridge)};
}

}  // namespace wattbench
