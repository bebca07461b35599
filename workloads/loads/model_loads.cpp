#include "workloads/loads/model_loads.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text/error.hpp"
#include "base/text/text.hpp"
#include "workloads/loads/catalogue.hpp"

namespace wattbench {
namespace {

/// Straight lines through idle and these levels miss the curves of published servers by about 1.5 %.
constexpr std::string_view whole_curve = "10% 40% 70% max";
constexpr std::string_view two_levels = "40% max";
/// Two loads at this level do not saturate a component.
constexpr std::string_view mixed_level = "40%";

struct ModelWork {
  std::string_view component;
  std::string_view kind;
  std::string_view levels;
  /// The kinds of the same component that this one is mixed with.
  std::string_view partners;
};

// A term is kept only if it predicts workloads that were held out, so each counter must be driven by at least
// two kinds or mixes. The first line of a component is the one that is mixed with other components.
// gpu.cache is left out, because no counter sees its traffic and the fit would charge it to other counters.
constexpr auto model_work = std::to_array<ModelWork>({
    {"cpu", "matrixprod", whole_curve, "fma"},
    {"cpu", "fma", whole_curve},
    {"cpu", "int64", two_levels},
    {"memory", "", whole_curve},
    {"memory", "memcpy", "40%"},
    {"disk", "read", whole_curve},
    {"disk", "random", two_levels},
    // Writing wears a drive, so it stays at low levels.
    {"disk", "write", "10% 40%", "read"},
    {"net", "send", whole_curve},
    {"net", "receive", two_levels},
    {"net", "loopback", "10% 40%"},
    {"gpu", "compute", whole_curve, "memory tensor"},
    {"gpu", "memory", whole_curve, "tensor integer"},
    {"gpu", "tensor", whole_curve, "update"},
    {"gpu", "double", two_levels, "update integer"},
    {"gpu", "integer", two_levels},
    {"gpu", "update", two_levels, "compute"},
    {"gpu", "narrow", two_levels},
});

/// Makes a load on the component's device, under its shortest name.
LoadSpec model_load(const LoadSpec& component, std::string_view kind, std::string_view level) {
  const bool has_device =
      !component.device.empty() && component.device != parse_load(component.component).device;
  const LoadSpec spelt_out =
      parse_load(fmt::format("{}{}{}{}{}", component.component, kind.empty() ? "" : ".", kind,
                             has_device ? ":" : "", has_device ? component.device : ""));
  return parse_load(fmt::format("{}@{}", spelt_out.family, level));
}

/// Loopback traffic takes the place of a network card's, and is never run beside it.
bool is_work_of(const ModelWork& work, const LoadSpec& component) {
  return work.component == component.component && (work.kind == "loopback") == (component.kind == "loopback");
}

}  // namespace

ModelLoads model_loads(const LoadSpecs& components) {
  ModelLoads model;
  std::vector<std::string> leaders;
  for (const LoadSpec& component : components) {
    const auto* const first =
        std::ranges::find_if(model_work, [&](const ModelWork& work) { return is_work_of(work, component); });
    if (first == model_work.end()) {
      throw InputError("the plan model takes components, and {} is none", quote(component.name));
    }
    const std::string leader = model_load(component, first->kind, mixed_level).name;
    if (std::ranges::count(leaders, leader) > 0) {
      continue;
    }
    for (const std::string& other : leaders) {
      model.combinations.push_back(fmt::format("{}+{}", other, leader));
    }
    leaders.push_back(leader);
    for (const ModelWork& work : model_work) {
      if (!is_work_of(work, component)) {
        continue;
      }
      for (const std::string& level : split(work.levels, ' ')) {
        model.loads.push_back(model_load(component, work.kind, level));
      }
      for (const std::string& partner :
           work.partners.empty() ? std::vector<std::string>{} : split(work.partners, ' ')) {
        model.combinations.push_back(fmt::format("{}+{}", model_load(component, work.kind, mixed_level).name,
                                                 model_load(component, partner, mixed_level).name));
      }
    }
  }
  return model;
}

}  // namespace wattbench
