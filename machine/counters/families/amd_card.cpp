#include <unistd.h>

#include <map>
#include <ranges>
#include <utility>

#include "machine/counters/families/graphics_card.hpp"

namespace wattbench {
namespace {

class AmdCardCounters final : public GraphicsCardCounters {
 public:
  explicit AmdCardCounters(const CountedCard& card) : GraphicsCardCounters(card) {
    for (const auto& [quantity, name] :
         {std::pair{"busy_pct", "gpu_busy_percent"}, {"memory_busy_pct", "mem_busy_percent"}}) {
      if (access((card.folder / name).c_str(), R_OK) == 0) {
        files_.emplace(quantity, card.folder / name);
      }
    }
    if (!files_.contains("busy_pct")) {
      note_missing({"utilisation of gpu." + card.number, "the driver amdgpu gives none for this card",
                    "A power model cannot follow this card's work."});
    }
  }

 private:
  CounterValues ask_driver(Seconds /*elapsed*/) override {
    CounterValues quantities;
    for (auto& [quantity, file] : files_) {
      if (const auto percent = file.number()) {
        quantities[quantity] = *percent;
      }
    }
    return quantities;
  }

  [[nodiscard]] std::vector<std::string> work_quantities() const override {
    const auto quantities = std::views::keys(files_);
    return {quantities.begin(), quantities.end()};
  }

  std::map<std::string, KernelFile> files_;
};

}  // namespace

std::unique_ptr<CounterFamily> amd_card_counters(const CountedCard& card) {
  return std::make_unique<AmdCardCounters>(card);
}

}  // namespace wattbench
