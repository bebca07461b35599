#include "firmware-bridge/virtual/model.hpp"

#include <algorithm>
#include <limits>

#include "base/os/process_stat.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

bool reaches(const Utilisation& activity, const Utilisation& threshold) {
  return std::ranges::all_of(
      std::array{&Utilisation::cpu_share, &Utilisation::memory_bytes_per_s, &Utilisation::disk_bytes_per_s,
                 &Utilisation::net_bits_per_s, &Utilisation::gpu_share},
      [&](auto component) { return activity.*component >= threshold.*component; });
}

auto watts_into(double& target) {
  return [&target](const Setting& setting) {
    constexpr double most_w = 1e6;
    const std::string& text = setting.text();
    target = to_number(text) ? *to_number(text) : setting.as(parse_watts);
    if (std::abs(target) > most_w) {
      setting.refuse("that is more than a megawatt");
    }
  };
}

auto share_into(double& target) {
  return [&target](const Setting& setting) { target = setting.as(parse_share); };
}

auto rate_into(double& target, RateUnit unit) {
  return [&target, unit](const Setting& setting) {
    const auto rate = convert(setting.as(parse_rate), unit);
    if (!rate) {
      setting.refuse(fmt::format("this rate is in {}", symbol_of(unit)));
    }
    target = *rate;
  };
}

PlantedInteraction read_interaction(const Setting& table) {
  PlantedInteraction interaction;
  Utilisation& above = interaction.above;
  const SettingReaders thresholds{{"cpu", share_into(above.cpu_share)},
                                  {"memory", rate_into(above.memory_bytes_per_s, RateUnit::bytes_per_second)},
                                  {"disk", rate_into(above.disk_bytes_per_s, RateUnit::bytes_per_second)},
                                  {"net", rate_into(above.net_bits_per_s, RateUnit::bits_per_second)},
                                  {"gpu", share_into(above.gpu_share)}};
  read_entries(table, {{"watts", watts_into(interaction.watts)},
                       {"above", [&](const Setting& levels) { read_entries(levels, thresholds); }}});
  return interaction;
}

std::optional<int> read_watch(const Setting& watch) {
  if (watch.text() == "machine") {
    return std::nullopt;
  }
  const auto pid = static_cast<int>(watch.as(parse_integer, 1, std::numeric_limits<int>::max()));
  if (!stat_of(pid)) {
    watch.refuse(fmt::format("there is no process {}; give a running one's id, or \"machine\"", pid));
  }
  return pid;
}

SettingReaders readers_of(ChannelModel& channel) {
  return {{"watch", [&](const Setting& watch) { channel.watched_pid = read_watch(watch); }},
          {"idle_w", watts_into(channel.idle_w)},
          {"noise_w", watts_into(channel.noise_w)},
          {"cpu_w", watts_into(channel.cpu_w)},
          {"memory_w_per_gb_s", watts_into(channel.memory_w_per_gb_s)},
          {"disk_w_per_100_mb_s", watts_into(channel.disk_w_per_100_mb_s)},
          {"net_w_per_gbit_s", watts_into(channel.net_w_per_gbit_s)},
          {"gpu_w", watts_into(channel.gpu_w)},
          {"interaction", [&](const Setting& list) {
             for (const Setting& table : list.elements()) {
               channel.interactions.push_back(read_interaction(table));
             }
           }}};
}

}  // namespace

double ChannelModel::true_watts(const Utilisation& activity) const {
  double sum_w = idle_w + cpu_w * activity.cpu_share + memory_w_per_gb_s * activity.memory_bytes_per_s / 1e9 +
                 disk_w_per_100_mb_s * activity.disk_bytes_per_s / 1e8 +
                 net_w_per_gbit_s * activity.net_bits_per_s / 1e9 + gpu_w * activity.gpu_share;
  for (const PlantedInteraction& interaction : interactions) {
    sum_w += reaches(activity, interaction.above) ? interaction.watts : 0;
  }
  return sum_w;
}

double ChannelModel::with_noise(double watts, std::mt19937& random) const {
  return watts + noise_w * std::normal_distribution<double>()(random);
}

void apply_model_settings(const Setting& settings, MeterModel& model) {
  constexpr Nanoseconds shortest_period = 50ms;
  Setting for_every_channel;
  Setting for_one_channel;
  const auto read_period = [&](const Setting& period) {
    model.period = period.as(parse_duration);
    if (model.period < shortest_period) {
      period.refuse("the shortest period is 50ms");
    }
  };
  SettingReaders readers{{"period", read_period},
                         {"lag", [&](const Setting& lag) { model.lag = lag.as(parse_duration); }},
                         {"seed",
                          [&](const Setting& seed) {
                            model.seed = static_cast<std::uint32_t>(seed.as(parse_integer, 0, UINT32_MAX));
                          }},
                         {"channel", [&](const Setting& channels) { for_one_channel = channels; }}};
  ChannelModel any_channel;
  for (const auto& [key, reader] : readers_of(any_channel)) {
    readers[key] = [&](const Setting& setting) { for_every_channel.children.push_back(setting); };
  }
  read_entries(settings, readers);

  SettingReaders channel_readers;
  for (std::size_t index = 0; index < model.channels.size(); ++index) {
    std::optional<ChannelModel>& channel = model.channels.at(index);
    const std::string key = fmt::format("P{}", index + 1);
    if (!for_one_channel.entries().empty()) {
      const bool is_named = std::ranges::count(for_one_channel.entries(), key, &Setting::key) > 0;
      channel = is_named ? std::optional(ChannelModel{}) : std::nullopt;
    }
    if (channel) {
      read_entries(for_every_channel, readers_of(*channel));
    }
    channel_readers[key] = [&channel](const Setting& table) { read_entries(table, readers_of(*channel)); };
  }
  read_entries(for_one_channel, channel_readers);
}

}  // namespace wattbench
