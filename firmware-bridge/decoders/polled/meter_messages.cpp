#include "firmware-bridge/decoders/polled/meter_messages.hpp"

#include <limits>

#include "base/text/json.hpp"

namespace wattbench {
namespace {

Json nanoseconds_json(std::optional<Nanoseconds> duration) {
  return duration ? Json(duration->count()) : Json(nullptr);
}

std::optional<Nanoseconds> nanoseconds_from(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(Nanoseconds(json.get<std::int64_t>()));
}

std::optional<double> optional_number_from(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<double>());
}

Json parse_unless_error(std::string_view message) {
  Json json = Json::parse(message);
  if (!json.contains("problem")) {
    return json;
  }
  const Diagnosis error{json.at("problem"), json.at("remedy")};
  if (json.at("is_login").get<bool>()) {
    throw LoginRefused(error.problem, error.remedy);
  }
  if (!error.remedy.empty()) {
    throw MeterError(error.problem, error.remedy);
  }
  if (json.at("is_input").get<bool>()) {
    throw InputError("{}", error.problem);
  }
  throw Failure("{}", error.problem);
}

}  // namespace

std::string description_message(const MeterDescription& description) {
  Json channels = Json::array();
  for (const PolledChannel& channel : description.channels) {
    channels.push_back(
        Json::array({channel.key, channel.unit, channel.is_main, channel.covers, channel.part_of,
                     nanoseconds_json(channel.window), or_null(channel.accuracy), channel.accuracy_offset,
                     or_null(channel.step)}));
  }
  return to_text({{"channels", channels},
                  {"poll_ns", description.poll_period.count()},
                  {"refresh_ns", nanoseconds_json(description.refresh)},
                  {"assumed_ns", description.assumed_refresh.count()},
                  {"sensor", description.sensor},
                  {"chosen_options", description.chosen_options}});
}

MeterDescription read_description(std::string_view message) {
  const Json json = parse_unless_error(message);
  MeterDescription description{.poll_period = *nanoseconds_from(json.at("poll_ns")),
                               .refresh = nanoseconds_from(json.at("refresh_ns")),
                               .assumed_refresh = *nanoseconds_from(json.at("assumed_ns")),
                               .sensor = json.at("sensor"),
                               .chosen_options = json.at("chosen_options")};
  for (const Json& fields : json.at("channels")) {
    description.channels.push_back({fields.at(0), fields.at(1), fields.at(2), fields.at(3), fields.at(4),
                                    nanoseconds_from(fields.at(5)), optional_number_from(fields.at(6)),
                                    fields.at(7), optional_number_from(fields.at(8))});
  }
  return description;
}

std::string measurements_message(const std::vector<Measurement>& measurements) {
  Json list = Json::array();
  for (const Measurement& measurement : measurements) {
    Json values = Json::object();
    for (const Sample& sample : measurement.samples) {
      values[sample.key] = sample.value;
    }
    const Json measured =
        measurement.measured ? Json(measurement.measured->time_since_epoch().count()) : Json();
    list.push_back(Json::array({values, measured, measurement.gap, measurement.advice}));
  }
  return to_text(list);
}

std::vector<Measurement> read_measurements(std::string_view message) {
  std::vector<Measurement> measurements;
  for (const Json& fields : parse_unless_error(message)) {
    Measurement& measurement =
        measurements.emplace_back(Measurement{.gap = fields.at(2), .advice = fields.at(3)});
    for (const auto& [key, value] : fields.at(0).items()) {
      measurement.samples.push_back(
          {key, optional_number_from(value).value_or(std::numeric_limits<double>::quiet_NaN())});
    }
    if (const auto since_boot = nanoseconds_from(fields.at(1))) {
      measurement.measured = Instant(*since_boot);
    }
  }
  return measurements;
}

std::string error_message(const std::exception& error) {
  const Diagnosis diagnosis = MeterError::diagnosis_of(error);
  return to_text({{"problem", diagnosis.problem},
                  {"remedy", diagnosis.remedy},
                  {"is_input", dynamic_cast<const InputError*>(&error) != nullptr},
                  {"is_login", dynamic_cast<const LoginRefused*>(&error) != nullptr}});
}

}  // namespace wattbench
