#include "opencl/npb/ep/problem.hpp"

#include <numeric>

namespace wattbench::npb::ep {
namespace {

struct Problem {
  unsigned log_pairs;
  std::array<double, sums> official_sums;
  double accepted_pairs;
};

// NPB 3.4.1 and earlier check the signed sums. NPB 3.4.2 checks the absolute sums and the number of pairs.
constexpr std::array<Problem, 5> problems{{
    {24,
     {-3.247834652034740e+3, -6.958407078382297e+3, 1.051299420395306e+07, 1.051517131857535e+07},
     13176389},
    {25,
     {-2.863319731645753e+3, -6.320053679109499e+3, 2.102505525182392e+07, 2.103162209578822e+07},
     26354769},
    {28,
     {-4.295875165629892e+3, -1.580732573678431e+4, 1.682235632304711e+08, 1.682195123368299e+08},
     210832767},
    {30,
     {4.033815542441498e+4, -2.660669192809235e+4, 6.728927543423024e+08, 6.728951822504275e+08},
     843345606},
    {32,
     {4.764367927995374e+4, -8.084072988043731e+4, 2.691444083862931e+09, 2.691519118724585e+09},
     3373275903},
}};
constexpr double tolerance = 1e-8;

std::uint64_t pairs_of(Class size) { return std::uint64_t{1} << row_for(size, problems).log_pairs; }

}  // namespace

double operations(Class size) { return 2 * static_cast<double>(pairs_of(size)); }

GaussianPairs::GaussianPairs(Class size) : size_(size) {}

std::uint64_t GaussianPairs::pairs_per_step() const { return pairs_of(size_) / step_count; }

void GaussianPairs::add_to_total(std::span<const Tally> tallies) {
  for (const Tally& tally : tallies) {
    std::ranges::transform(total_, tally, total_.begin(), std::plus());
  }
}

std::vector<Check> GaussianPairs::verify() {
  constexpr std::array names{"sum of X", "sum of Y", "sum of |X|", "sum of |Y|"};
  const Problem& problem = row_for(size_, problems);
  std::vector<Check> checks{
      {"pairs", std::accumulate(total_.begin() + sums, total_.end(), 0.0), problem.accepted_pairs}};
  for (std::size_t sum = 0; sum < sums; ++sum) {
    checks.push_back({names[sum], total_[sum], problem.official_sums[sum], tolerance});
  }
  return checks;
}

}  // namespace wattbench::npb::ep
