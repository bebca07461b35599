#include "workloads/loads/load_set.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "base/os/child_process.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// Past this share of the cores or of a device, loads queue behind one another.
constexpr double saturation_share = 0.9;

std::optional<double> share_of(const LoadSize& size) {
  if (!size.rate) {
    return 1;
  }
  return size.maximum ? std::optional(*size.rate / *size.maximum) : std::nullopt;
}

/// Adds the load's name and requested rate to its report.
class AskedLoad final : public Load {
 public:
  AskedLoad(std::unique_ptr<Load> load, std::string name, const DriverFacts& facts, LoadSize size)
      : load_(std::move(load)), name_(std::move(name)), facts_(facts), size_(std::move(size)) {}

  void request_start() override { load_->request_start(); }
  void start() override { load_->start(); }
  void pause(bool is_paused) override { load_->pause(is_paused); }
  void request_stop() override { load_->request_stop(); }
  LoadReport finish() override {
    LoadReport report = load_->finish();
    report.load = name_;
    if (!facts_.is_command) {
      report.rate_unit = symbol_of(facts_.unit);
      report.asked_rate = size_.rate;
    }
    report.asked_share = share_of(size_);
    return report;
  }

 private:
  std::unique_ptr<Load> load_;
  std::string name_;
  const DriverFacts& facts_;
  LoadSize size_;
};

}  // namespace

LoadSet::LoadSet(const LoadSpecs& loads, const Site& site, const std::map<std::string, std::string>& origins,
                 const std::function<DriverFactory>& make) {
  std::map<std::tuple<std::string, std::string, std::string>, std::shared_ptr<LoadDriver>> drivers;
  for (const LoadSpec& load : loads) {
    try {
      const std::shared_ptr<LoadDriver> driver = make(load, site);
      const DriverFacts& facts = driver->facts();
      const auto shared =
          drivers.try_emplace({facts.program.string(), facts.device, facts.work}, driver).first;
      loads_.emplace(load.name, ResolvedLoad{shared->second, level_to_run(load, facts.unit)});
    } catch (const InputError& error) {
      throw InputError("{}: {}: {}", origins.contains(load.name) ? origins.at(load.name) : "load",
                       quote(load.name), error.what());
    }
  }
}

void LoadSet::size(const std::map<std::string, LoadSize>& known, const std::stop_token& stop,
                   Nanoseconds phase) {
  for (auto& [name, load] : loads_) {
    load.driver->expect_phases_of(phase);
    try {
      sizes_[name] = known.contains(name) ? known.at(name) : load.driver->size(load.level, stop);
    } catch (const Failure& error) {
      throw Failure("load {}: {}", quote(name), error.what());
    }
  }
}

bool LoadSet::fit_together(const LoadSpecs& loads) const {
  double cpu_share = 0;
  std::map<std::string, std::vector<double>> device_shares;
  for (const LoadSpec& load : loads) {
    const LoadSize& size = sizes_.at(load.name);
    cpu_share += size.cpu_share;
    device_shares[loads_.at(load.name).driver->facts().device].push_back(share_of(size).value_or(0));
  }
  return cpu_share <= saturation_share && std::ranges::all_of(device_shares, [](const auto& device) {
           const std::vector<double>& shares = device.second;
           return shares.size() == 1 ||
                  std::accumulate(shares.begin(), shares.end(), 0.0) <= saturation_share;
         });
}

double LoadSet::setup_bytes() const {
  double bytes = 0;
  std::set<const LoadDriver*> counted;
  for (const auto& [name, load] : loads_) {
    if (counted.insert(load.driver.get()).second) {
      bytes += load.driver->facts().scratch_bytes + (writes(name) ? load.driver->trial_work() : 0);
    }
  }
  return bytes;
}

bool LoadSet::writes(const std::string& load) const { return loads_.at(load).driver->facts().writes; }

double LoadSet::write_rate(const std::string& load) const {
  if (!writes(load)) {
    return 0;
  }
  const auto size = sizes_.find(load);
  if (size == sizes_.end()) {
    return loads_.at(load).level.rate.value_or(Rate{}).value;
  }
  return size->second.rate ? *size->second.rate : *size->second.maximum;
}

std::string LoadSet::describe(const std::string& load) const {
  return loads_.at(load).driver->describe(sizes_.at(load));
}

Warnings LoadSet::caveats() const {
  Warnings caveats;
  for (const auto& [name, load] : loads_) {
    const LoadSize size = sizes_.contains(name) ? sizes_.at(name) : LoadSize{};
    if (const std::string caveat = load.driver->caveat_at(size); !caveat.empty()) {
      // The only caveat that a driver finds by running one of wattbench's loads is the limit of a peer.
      const DriverFacts& facts = load.driver->facts();
      const auto code = facts.is_command || caveat == facts.caveat ? WarningCode::load_caveat
                                                                   : WarningCode::limited_by_peer;
      caveats.push_back(text_warning(code, fmt::format("{} {}.", name, caveat), {name}));
    }
  }
  return caveats;
}

std::map<std::string, std::string> LoadSet::tool_versions() const {
  std::map<std::string, std::string> versions;
  for (const auto& [name, load] : loads_) {
    const std::filesystem::path& program = load.driver->facts().program;
    if (load.driver->facts().is_command) {
      continue;
    }
    if (std::string& version = versions[program.filename()]; version.empty()) {
      version = split(output_of(program, {"--version"}), '\n').front();
    }
  }
  return versions;
}

void LoadSet::set_waiting(std::stop_token stop, std::function<void(bool)> on_wait) {
  drive_.stop = std::move(stop);
  drive_.on_wait = std::move(on_wait);
}

std::unique_ptr<Load> LoadSet::prepare(const std::string& load, std::uint32_t seed, Nanoseconds duration) {
  LoadDriver& driver = *loads_.at(load).driver;
  const LoadSize& size = sizes_.at(load);
  return std::make_unique<AskedLoad>(driver.prepare({size, seed, duration, drive_.stop, drive_.on_wait}),
                                     load, driver.facts(), size);
}

}  // namespace wattbench
