#include "formats/models/model_file.hpp"

#include <gmock/gmock.h>

#include "base/text/error.hpp"
#include "base/text/json.hpp"

namespace wattbench::test {
namespace {

PowerModel model_with_every_field() {
  return {.idle_w = 80.25,
          .terms = {{{"gpu.0.awake_share"}, "waking", {{0, 0}, {1, 45}}},
                    {{"gpu.0.sm_pct", "gpu.0.clock_hz"}, "gpu", {{0, 0}, {1e10 / 3, 100}, {2e11, 400}}}},
          .seen = {{"gpu.0.sm_pct", {0, 99.5}}},
          .mean_error = 0.05,
          .worst_error = 0.2,
          .stated_error = 0.18,
          .groups = {"idle", "Größe \"1\""},
          .hardware = {{"gpu.0", "A card"}},
          .host = "rig",
          .meter = {MeterScope::gpu, "0000:01:00.0", "nvml:GPU-1", true},
          .covers = "the card",
          .simulated = true,
          .cap_w = 700,
          .worst_group = "idle"};
}

void expect_model_refused(const std::string& text, const std::string& cause) {
  EXPECT_THAT([&] { model_from_text(text, "m.json"); },
              testing::ThrowsMessage<InputError>(
                  testing::AllOf(testing::StartsWith("m.json"), testing::HasSubstr(cause))));
}

TEST(ModelFile, KeepsEveryField) {
  const std::string text = model_to_text(model_with_every_field());
  const PowerModel read = model_from_text(text, "m.json");
  EXPECT_EQ(model_to_text(read), text);
  EXPECT_EQ(read.terms.at(1).curve.at(1).input, 1e10 / 3);
  EXPECT_EQ(read.meter.scope, MeterScope::gpu);
  EXPECT_EQ(read.cap_w, 700);
  EXPECT_FALSE(model_from_text(model_to_text({}), "m.json").cap_w);
}

TEST(ModelFile, DamageAndNewerVersionsAreRefusedWithTheirCause) {
  const std::string text = model_to_text(model_with_every_field());
  const auto with = [&](const char* pointer, const Json& value) {
    Json json = Json::parse(text);
    json[Json::json_pointer(pointer)] = value;
    return json.dump();
  };
  expect_model_refused(text.substr(0, text.size() / 2), "not valid JSON");
  expect_model_refused("[1]", "not a power model");
  expect_model_refused(with("/version", 2), "upgrade wattbench");
  expect_model_refused(with("/idle_w", nullptr), "\"idle_w\" is missing");
  expect_model_refused(with("/stated_error", -1), "cannot be negative");
  expect_model_refused(with("/terms/1/curve/2/1", 5), "must not fall");
  expect_model_refused(with("/terms/1/curve", Json::array()), "two knots");
  expect_model_refused(with("/terms/0/inputs", Json::array()), "one input or two");
  expect_model_refused(with("/meter/scope", "room"), "scope");
  expect_model_refused(with("/cap_w", 10), "below the idle power");
  expect_model_refused(text + std::string(1U << 20U, ' '), "1 MiB");
  expect_model_refused(std::string(1000, '['), "nested deeper");
}

}  // namespace
}  // namespace wattbench::test
