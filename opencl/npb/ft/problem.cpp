#include "opencl/npb/ft/problem.hpp"

#include <numbers>

namespace wattbench::npb::ft {
namespace {

constexpr std::array<Complex, 6> checksums_s{{
    {554.6087004964, 484.5363331978},
    {554.6385409189, 486.5304269511},
    {554.6148406171, 488.3910722336},
    {554.5423607415, 490.1273169046},
    {554.4255039624, 491.7475857993},
    {554.2683411902, 493.2597244941},
}};
constexpr std::array<Complex, 6> checksums_w{{
    {567.3612178944, 529.3246849175},
    {563.1436885271, 528.2149986629},
    {559.4024089970, 527.0996558037},
    {556.0698047020, 526.0027904925},
    {553.0898991250, 524.9400845633},
    {550.4159734538, 523.9212247086},
}};
constexpr std::array<Complex, 6> checksums_a{{
    {504.6735008193, 511.4047905510},
    {505.9412319734, 509.8809666433},
    {506.9376896287, 509.8144042213},
    {507.7892868474, 510.1336130759},
    {508.5233095391, 510.4914655194},
    {509.1487099959, 510.7917842803},
}};
constexpr std::array<Complex, 20> checksums_b{{
    {517.7643571579, 507.7803458597}, {515.4521291263, 508.8249431599}, {514.6409228649, 509.6208912659},
    {514.2378756213, 510.1023387619}, {513.9626667737, 510.3976610617}, {513.7423460082, 510.5948019802},
    {513.5547056878, 510.7404165783}, {513.3910925466, 510.8576573661}, {513.2470705390, 510.9577278523},
    {513.1197729984, 511.0460304483}, {513.0070319283, 511.1252433800}, {512.9070537032, 511.1968077718},
    {512.8182883502, 511.2616233064}, {512.7393733383, 511.3203605551}, {512.6691062020, 511.3735928093},
    {512.6064276004, 511.4218460548}, {512.5504076570, 511.4656139760}, {512.5002331720, 511.5053595966},
    {512.4551951846, 511.5415130407}, {512.4146770029, 511.5744692211},
}};
constexpr std::array<Complex, 20> checksums_c{{
    {519.5078707457, 514.9019699238}, {515.5422171134, 512.7578201997}, {514.4678022222, 512.2251847514},
    {514.0150594328, 512.1090289018}, {513.7550426810, 512.1143685824}, {513.5811056728, 512.1496764568},
    {513.4569343165, 512.1870921893}, {513.3651975661, 512.2193250322}, {513.2955192805, 512.2454735794},
    {513.2410471738, 512.2663649603}, {513.1971141679, 512.2830879827}, {513.1605205716, 512.2965869718},
    {513.1290734194, 512.3075927445}, {513.1012720314, 512.3166486553}, {513.0760908195, 512.3241541685},
    {513.0528295923, 512.3304037599}, {513.0310107773, 512.3356167976}, {513.0103090133, 512.3399592211},
    {512.9905029333, 512.3435588985}, {512.9714421109, 512.3465164008},
}};

constexpr std::array<Problem, 5> problems{{
    {64, 64, 64, checksums_s},
    {128, 128, 32, checksums_w},
    {256, 256, 128, checksums_a},
    {512, 256, 256, checksums_b},
    {512, 512, 512, checksums_c},
}};
constexpr double tolerance = 1e-12;
constexpr double diffusivity = 1e-6;

void fill(Tables& tables, std::size_t times) {
  using std::numbers::pi;
  for (std::size_t k = 0; k < longest_line; ++k) {
    const double angle = 2 * pi * static_cast<double>(k) / longest_line;
    tables.roots[k] = {std::cos(angle), std::sin(angle)};
    tables.reversed[k] = static_cast<std::uint32_t>(tables.reversed[k / 2] / 2 + k % 2 * longest_line / 2);
  }
  for (std::size_t time = 0; time <= times; ++time) {
    for (std::size_t frequency = 0; frequency < Tables::frequencies; ++frequency) {
      tables.decay[time][frequency] =
          std::exp(-4 * diffusivity * pi * pi * static_cast<double>(time * frequency * frequency));
    }
  }
}

}  // namespace

double operations(Class size) {
  const Problem& problem = row_for(size, problems);
  const auto points = static_cast<double>(problem.points());
  const double log_points = std::log(points);
  return points * (14.8157 + 7.19641 * log_points +
                   (5.23518 + 7.21113 * log_points) * static_cast<double>(problem.times()));
}

Diffusion::Diffusion(Class size) : problem(row_for(size, problems)), checksums(problem.times()) {}

/// The official warm-up is the first step. The second runs too, since it has its own kernels to compile.
void Diffusion::warm_up() {
  step(0);
  step(1);
}

void Diffusion::step(int index) {
  if (index == 0) {
    fill(tables, problem.times());
    transform_forward();
  } else {
    transform_back(static_cast<std::size_t>(index));
  }
}

std::vector<double> Diffusion::fingerprint() {
  std::vector<double> parts;
  for (const Complex& sum : checksums) {
    parts.insert(parts.end(), {sum.re, sum.im});
  }
  return parts;
}

std::vector<Check> Diffusion::verify() {
  const auto points = static_cast<double>(problem.points());
  std::vector<Check> checks;
  for (std::size_t time = 0; time < problem.times(); ++time) {
    const Complex found{checksums[time].re / points, checksums[time].im / points};
    const Complex official = problem.official_checksums[time];
    const double error =
        std::hypot(found.re - official.re, found.im - official.im) / std::hypot(official.re, official.im);
    const std::string name = "checksum " + std::to_string(time + 1);
    checks.push_back({name + ", real part", found.re, official.re, tolerance, error});
    checks.push_back({name + ", imaginary part", found.im, official.im, tolerance, error});
  }
  return checks;
}

}  // namespace wattbench::npb::ft
