#include "analysis/superposition/causes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "analysis/stats/statistics.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/condition.hpp"

namespace wattbench {
namespace {

/// A cause of less than this share of an interaction is not worth naming.
constexpr double least_share = 0.15;
/// A pattern explains a combination if the others predict it to within this share, or within its noise.
constexpr double pattern_tolerance = 0.3;
constexpr std::size_t least_other_pairs = 2;

/// An interaction, split into the causes that can be measured directly and a remainder.
struct Account {
  SuperpositionRow* row = nullptr;
  /// The names of the combination's loads.
  std::vector<std::string> loads;
  std::vector<Cause> causes;
  double remainder_w = 0;
  double standard_error_w = 0;
  /// The sum of the products of each pair of rises. The effect of a supply's curvature is proportional to it.
  double product_w2 = 0;
  /// How many more times the cost of waking is paid when the loads run apart than when they run together.
  double wakings = 0;
  bool has_waking_baseline = false;
  std::optional<std::string> throttling;
  /// The cause of the remainder, if one was found.
  std::optional<Cause> remainder_cause;
};

/// Returns the baseline that holds everything that all these loads wake.
const ProfileRow* waking_row(const Results& results, const LoadSpecs& loads) {
  const ProfileRow* shared = results.find(waking_baseline(loads.front(), loads.back()));
  return loads.size() == 2 && shared != nullptr ? shared : results.find(std::string(awake_condition));
}

/// Among three loads or more, some may share a GPU and the rest only `awake`.
void add_gpu_wakings(Account& account, const Results& results, const LoadSpecs& loads) {
  const ProfileRow* awake = results.find(std::string(awake_condition));
  std::set<std::string> woken;
  for (const LoadSpec& load : loads) {
    const ProfileRow* held = results.find(load.waking_baseline);
    if (loads.size() == 2 || awake == nullptr || held == nullptr || held == awake ||
        woken.insert(held->condition).second) {
      continue;
    }
    if (account.causes.empty()) {
      account.causes.push_back({CauseKind::waking});
    }
    Cause& cause = account.causes.front();
    cause.watts -= held->watts - awake->watts;
    cause.evidence += fmt::format("{}{} shares a GPU with another of them, and {} lies {:.1f} W above {}",
                                  cause.evidence.empty() ? "" : "; ", load.name, held->condition,
                                  held->watts - awake->watts, awake->condition);
  }
}

std::string meter_caveat(const Scale& scale) {
  return scale.curvature != 0 ? ""
                              : "; the meter's own non-linearity cannot be ruled out without `calibrate "
                                "--reference` at several points";
}

Account account_for(SuperpositionRow& row, const Results& results, std::span<const Phase> phases) {
  const LoadSpecs& loads = results.find(row.condition)->loads;
  const ProfileRow& base = *results.find(row.baseline);
  const ProfileRow* waking = waking_row(results, loads);
  Account account{.row = &row,
                  .loads = load_names(loads),
                  .remainder_w = row.interaction_w,
                  .standard_error_w = row.standard_error_w + row.rounding_w / 2,
                  .wakings = static_cast<double>(loads.size() - 1),
                  .has_waking_baseline = waking != nullptr,
                  .throttling = signs_of_throttling(phases, {row.condition, loads})};
  ByBlock wake_w =
      waking != nullptr && waking != &base ? combine(waking->block_w, -1, base.block_w) : ByBlock{};
  for (auto& [block, watts] : wake_w) {
    watts -= waking->own_work_w;
  }
  if (wake_w.size() > 1 && estimate_of(values_of(wake_w)).differs_from_zero()) {
    account.causes.push_back(
        {CauseKind::waking, -account.wakings * mean_of(wake_w),
         fmt::format("{} lies {:.1f} W above {}, which the loads pay once together and each by itself apart",
                     waking->condition, mean_of(wake_w), base.condition)});
  }

  add_gpu_wakings(account, results, loads);

  Cause lost{CauseKind::lost_work};
  std::vector<std::string> losses;
  double earlier_rises_w = 0;
  for (const LoadSpec& load : loads) {
    double rise_w = results.find(load.name)->watts -
                    (waking != nullptr ? waking->watts - waking->own_work_w : base.watts);
    if (const auto loss = std::ranges::find(row.lost_work, load.name, &LostWork::load);
        loss != row.lost_work.end()) {
      lost.watts -= loss->share * rise_w;
      losses.push_back(fmt::format("{} did {:.0f} % less work than alone, where it costs {:.1f} W", load.name,
                                   100 * loss->share, rise_w));
      rise_w *= 1 - loss->share;
    }
    account.product_w2 += rise_w * std::exchange(earlier_rises_w, earlier_rises_w + rise_w);
  }
  if (!losses.empty()) {
    lost.evidence = join(losses, "; ");
    account.causes.push_back(lost);
  }
  for (const Cause& cause : account.causes) {
    account.remainder_w -= cause.watts;
  }
  return account;
}

struct Pattern {
  double coefficient = 0;
  double standard_error = 0;
  std::size_t combinations = 0;
  double chi_squared = 0;
};

/// Adds 2 % to the noise, because even the right pattern holds only roughly.
double variance_of(const Account& account) {
  return std::pow(account.standard_error_w, 2) + std::pow(0.02 * account.remainder_w, 2) + 1e-9;
}

/// Fits the remainder of each interaction as one coefficient times its `size`, by weighted least squares.
Pattern fit_pattern(const std::vector<const Account*>& accounts, double Account::* size) {
  double moment = 0;
  double weight = 0;
  double error = 0;
  for (const Account* account : accounts) {
    moment += account->*size * account->remainder_w / variance_of(*account);
    weight += std::pow(account->*size, 2) / variance_of(*account);
    // Combinations share their baseline and their single loads, so their errors may all lean one way.
    error += std::abs(account->*size) / std::sqrt(variance_of(*account));
  }
  return {moment / weight, error / weight, accounts.size()};
}

/// Returns the coefficient by which `size` predicts the remainder of all these interactions, if there is one.
std::optional<Pattern> pattern_in(const std::vector<const Account*>& accounts, double Account::* size) {
  Pattern pattern = fit_pattern(accounts, size);
  std::vector<const Account*> fitting;
  for (const Account* account : accounts) {
    const double predicted_w = pattern.coefficient * (account->*size);
    const double miss_w = std::abs(account->remainder_w - predicted_w);
    pattern.chi_squared += miss_w * miss_w / variance_of(*account);
    if (miss_w <= pattern_tolerance * std::abs(predicted_w) + 3 * account->standard_error_w) {
      fitting.push_back(account);
    }
  }
  const auto is_clear = [](const Pattern& fit) { return std::abs(fit.coefficient) > 3 * fit.standard_error; };
  // A few combinations may miss the pattern, but it must not rest on them.
  const bool holds = 5 * (accounts.size() - fitting.size()) <= accounts.size() && is_clear(pattern) &&
                     is_clear(fit_pattern(fitting, size));
  return holds ? std::optional(pattern) : std::nullopt;
}

/// The other combinations must show the pattern by themselves, or one large interaction would pass for it.
/// A combination that contains this one repeats its interaction, and so is no evidence.
std::optional<Pattern> pattern_for(const Account& account, const std::vector<Account>& all,
                                   double Account::* size) {
  std::vector<const Account*> peers;
  for (const Account& other : all) {
    const auto is_in_other = [&](const std::string& load) {
      return std::ranges::count(other.loads, load) > 0;
    };
    if (other.row->baseline == account.row->baseline && !std::ranges::all_of(account.loads, is_in_other) &&
        !other.throttling) {
      peers.push_back(&other);
    }
  }
  // A larger combination also repeats its pairs' interactions, so the pattern must hold without the largest.
  if (account.loads.size() > 2 && !peers.empty()) {
    peers.erase(
        std::ranges::max_element(peers, {}, [](const Account* peer) { return std::abs(peer->remainder_w); }));
  }
  const auto predicted = peers.size() >= least_other_pairs ? pattern_in(peers, size) : std::nullopt;
  if (!predicted) {
    return std::nullopt;
  }
  peers.push_back(&account);
  // Pairs of one size cannot tell a constant from a product.
  const auto [smallest, largest] =
      std::ranges::minmax(peers, {}, [](const Account* peer) { return std::abs(peer->product_w2); });
  if (std::abs(largest->product_w2) < 2 * std::abs(smallest->product_w2)) {
    return std::nullopt;
  }
  const double noise_w =
      3 * std::hypot(account.standard_error_w, predicted->standard_error * (account.*size));
  const bool explains_all = std::abs(account.remainder_w - predicted->coefficient * (account.*size)) <=
                            pattern_tolerance * std::abs(account.remainder_w) + noise_w;
  const auto with_this = explains_all ? pattern_in(peers, size) : std::nullopt;
  return with_this ? with_this : predicted;
}

Cause cause_from_curve(const Account& account, const SupplyCurve& curve, double behind_supply_w,
                       const Scale& scale) {
  const double slope =
      std::sqrt(curve.c1 * curve.c1 + 4 * curve.c2_per_w * (account.row->measured_w - curve.c0_w));
  return {CauseKind::supply_curvature, account.row->interaction_w - slope * behind_supply_w,
          fmt::format("the supply's curve gives this much; behind it the interaction is {:.1f} W{}",
                      behind_supply_w, meter_caveat(scale))};
}

std::optional<Cause> cause_from_pattern(const Account& account, const std::vector<Account>& all,
                                        const Scale& scale) {
  const auto product = pattern_for(account, all, &Account::product_w2);
  auto constant = account.has_waking_baseline ? std::nullopt : pattern_for(account, all, &Account::wakings);
  if (constant && constant->coefficient >= 0) {
    constant.reset();
  }
  // Noisy interactions can fit both.
  const auto prevails = [](const Pattern& pattern, const std::optional<Pattern>& rival) {
    constexpr double clear_chi_squared = 4;
    return !rival || pattern.chi_squared + clear_chi_squared < rival->chi_squared;
  };
  if (product && prevails(*product, constant)) {
    return Cause{
        CauseKind::supply_curvature, product->coefficient * account.product_w2,
        fmt::format(
            "in {} combinations of unlike size the interaction is {:.3g}/W times the product of the rises{}",
            product->combinations, product->coefficient, meter_caveat(scale))};
  }
  if (constant && prevails(*constant, product)) {
    return Cause{
        CauseKind::waking, constant->coefficient * account.wakings,
        fmt::format(
            "{} combinations of unlike size all fall short by about the same; measure `awake` to be sure",
            constant->combinations)};
  }
  return std::nullopt;
}

/// Looks for the cause of the remainder, in evidence that gives no size or in a pattern among combinations.
std::optional<Cause> cause_of_remainder(const Account& account, const std::vector<Account>& all,
                                        const Results& results,
                                        const std::optional<std::string>& apparent_power) {
  // Throttling and a power cap can only lower the watts.
  if (account.row->interaction_w < 0 && account.throttling) {
    return Cause{CauseKind::throttling, account.remainder_w, *account.throttling};
  }
  if (const auto cap = signs_of_a_cap(*account.row, results); cap && account.remainder_w < 0) {
    return Cause{CauseKind::lost_work, account.remainder_w, *cap};
  }
  if (apparent_power) {
    return Cause{CauseKind::apparent_power, account.remainder_w,
                 *apparent_power + ", and volt-amperes do not add up"};
  }
  if (const auto& behind = account.row->behind_supply; behind && results.supply) {
    return cause_from_curve(account, *results.supply, behind->interaction_w, results.meter.scale);
  }
  return cause_from_pattern(account, all, results.meter.scale);
}

/// Sums the interactions of the pairs within a larger combination, less the parts that its own causes cover.
std::optional<Cause> cause_from_pairs(const Account& account, const std::vector<Account>& all) {
  const std::vector<std::string>& loads = account.loads;
  const auto is_among_loads = [&](const std::string& load) { return std::ranges::count(loads, load) > 0; };
  Cause cause{CauseKind::pairs};
  std::vector<std::string> parts;
  for (const Account& pair : all) {
    const std::vector<std::string>& paired = pair.loads;
    if (loads.size() == 2 || paired.size() != 2 || pair.row->baseline != account.row->baseline ||
        !std::ranges::all_of(paired, is_among_loads)) {
      continue;
    }
    const bool shares_cause = account.remainder_cause && pair.remainder_cause &&
                              account.remainder_cause->kind == pair.remainder_cause->kind;
    const double part_w = pair.remainder_w - (shares_cause ? pair.remainder_cause->watts : 0);
    if (std::abs(part_w) > 3 * pair.standard_error_w) {
      cause.watts += part_w;
      parts.push_back(fmt::format("{} by itself accounts for {:.1f} W", pair.row->condition, part_w));
    }
  }
  cause.evidence = join(parts, "; ");
  return parts.empty() ? std::nullopt : std::optional(cause);
}

/// Returns the causes that have direct evidence and are large enough to name. Lost work is named whatever its
/// size, because the verdict reports it.
std::vector<Cause> direct_causes(const Account& account) {
  std::vector<Cause> causes = account.causes;
  CauseKind holds_lost_work = CauseKind::lost_work;
  if (std::optional<Cause> remainder_cause = account.remainder_cause) {
    // A lower clock or a cap is why that work was lost.
    if (const auto lost = std::ranges::find(causes, CauseKind::lost_work, &Cause::kind);
        lost != causes.end() &&
        (remainder_cause->kind == CauseKind::throttling || remainder_cause->kind == CauseKind::lost_work)) {
      remainder_cause = {remainder_cause->kind, remainder_cause->watts + lost->watts,
                         remainder_cause->evidence + "; " + lost->evidence};
      holds_lost_work = remainder_cause->kind;
      causes.erase(lost);
    }
    causes.push_back(*remainder_cause);
  }
  std::erase_if(causes, [&](const Cause& cause) {
    const bool is_reported = cause.kind == holds_lost_work && !account.row->lost_work.empty();
    return !is_reported && std::abs(cause.watts) < least_share * std::abs(account.row->interaction_w);
  });
  return causes;
}

std::vector<Cause> ranked_causes(const Account& account, const std::vector<Account>& all) {
  const SuperpositionRow& row = *account.row;
  std::vector<Cause> causes = direct_causes(account);
  double unexplained_w = row.interaction_w;
  for (const Cause& cause : causes) {
    unexplained_w -= cause.watts;
  }
  const auto is_much_left = [&] {
    const double left_w = std::abs(unexplained_w);
    const bool is_mostly_left = left_w > (1 - least_share) * std::abs(row.interaction_w);
    return is_mostly_left ||
           left_w > std::max(pattern_tolerance * std::abs(row.interaction_w), 3 * account.standard_error_w);
  };
  if (const auto pairs = is_much_left() ? cause_from_pairs(account, all) : std::nullopt;
      pairs && std::abs(unexplained_w - pairs->watts) < (1 - least_share) * std::abs(unexplained_w)) {
    causes.push_back(*pairs);
    unexplained_w -= pairs->watts;
  }
  if (is_much_left()) {
    causes.push_back({CauseKind::unexplained, unexplained_w,
                      fmt::format("{}; non-linearity of the meter or the supply cannot be ruled out",
                                  causes.empty() ? "nothing that was recorded accounts for it"
                                                 : "this much remains after the other causes")});
  }
  // Causes whose sign is opposite to the interaction's come last.
  std::ranges::stable_sort(causes, std::greater{},
                           [&](const Cause& cause) { return cause.watts * row.interaction_w; });
  return causes;
}

}  // namespace

void explain_interactions(Results& results, std::span<const Phase> phases,
                          const std::optional<std::string>& apparent_power) {
  if (std::ranges::count(results.superposition, Verdict::not_additive, &SuperpositionRow::verdict) == 0) {
    return;
  }
  const auto apparent = apparent_power ? apparent_power : signs_of_apparent_power(phases, results);
  std::vector<Account> accounts;
  for (SuperpositionRow& row : results.superposition) {
    if (row.block_w.size() > 1) {
      accounts.push_back(account_for(row, results, phases));
    }
  }
  for (Account& account : accounts) {
    account.remainder_cause = cause_of_remainder(account, accounts, results, apparent);
  }
  for (const Account& account : accounts) {
    if (account.row->verdict == Verdict::not_additive) {
      account.row->causes = ranked_causes(account, accounts);
    }
  }
}

}  // namespace wattbench
