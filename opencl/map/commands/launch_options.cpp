#include <algorithm>
#include <charconv>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "opencl/map/commands/map_options.hpp"
#include "opencl/map/corpus/corpus.hpp"
#include "opencl/map/model/kernel_features.hpp"
#include "opencl/map/model/lists.hpp"
#include "opencl/sweep/description/built_in.hpp"
#include "report/terminal/console.hpp"

namespace wattbench {
namespace {

using Sizes = std::vector<std::uint64_t>;

/// Parses sizes such as "1024x768". A local size of "auto" gives an empty list.
Sizes sizes_given(const Setting& setting) {
  if (setting.key == "local" && equal_ignoring_case(trim(setting.text()), "auto")) {
    return {};
  }
  std::string text = setting.text();
  std::ranges::replace(text, 'X', 'x');
  const std::vector<std::string> sides = split(text, 'x');
  if (sides.size() > 3 || text.find(',') != std::string::npos || text.find("..") != std::string::npos) {
    setting.refuse("give one size of up to three dimensions, as in 4096, 1Mi or 1024x768");
  }
  return transformed(sides, [&](const std::string& side) {
    return sweep::global_sizes_in({Setting::Shape::scalar, setting.key, setting.origin, side}).front();
  });
}

/// Parses a number, which may have a prefix as in 4Ki.
double parse_amount(std::string_view text) {
  try {
    return to_number(trim(text)) ? parse_number(trim(text)) : parse_bytes(std::string(trim(text)) + "B");
  } catch (const InputError&) {
    throw InputError("{} is not a number; write it as in 1000, 4Ki or 2.5", quote(text));
  }
}

std::uint64_t parse_transfer(const std::string& text) {
  const bool has_unit = to_lower(trim(text)).ends_with('b');
  const double bytes = has_unit ? parse_bytes(text) : parse_amount(text);
  if (bytes < 0 || bytes > 0x1p63) {
    throw InputError("{} is not a size; write it as in 0, 4096 or 12MB", quote(text));
  }
  return static_cast<std::uint64_t>(std::round(bytes));
}

KnownArgument parse_known_argument(const std::string& text) {
  const std::vector<std::string> parts = split(text, '=');
  if (parts.size() != 2 || parts.front().empty()) {
    throw InputError("{} is not a parameter's name or index with its value, as in n=1000", quote(text));
  }
  const std::string& value = parts.back();
  std::int64_t whole = 0;
  const char* end = value.data() + value.size();
  if (const auto read = std::from_chars(value.data(), end, whole);
      read.ec == std::errc() && read.ptr == end) {
    return {parts.front(), whole};
  }
  return {parts.front(), parse_amount(value)};
}

/// A description's range has the same size in every dimension, so one number stands for them all.
std::uint64_t side_of(const Sizes& sizes, const sweep::Description& kernel, const char* option) {
  if (sizes.size() != 1 && sizes != Sizes(static_cast<std::size_t>(kernel.dimensions), sizes.front())) {
    throw InputError("--{}: the description of {} has {}, and one size for all; give one number", option,
                     kernel.function, count_of(static_cast<std::size_t>(kernel.dimensions), "dimension"));
  }
  return sizes.front();
}

KernelLaunch described_launch(const sweep::Description& kernel, const LaunchOptions& options) {
  const Sizes global = options.global.value_or(Sizes{kernel.global_sizes.back()});
  const Sizes local = options.local.value_or(Sizes{kernel.local_sizes.front()});
  return corpus::launch_of(
      kernel, {side_of(global, kernel, "global"),
               local.empty() ? sweep::automatic_local : side_of(local, kernel, "local"), kernel.dimensions});
}

KernelLaunch with_given_sizes(KernelLaunch launch, const LaunchOptions& options) {
  launch.kernel = options.kernel.value_or("");
  launch.global = options.global.value_or(Sizes{});
  launch.local = options.local.value_or(Sizes{});
  if (!launch.global.empty() && !launch.local.empty() && launch.global.size() != launch.local.size()) {
    throw InputError(
        "--global has {} and --local has {}; give both the same number, as in 1024x768 and 16x16",
        count_of(launch.global.size(), "dimension"), launch.local.size());
  }
  return launch;
}

KernelLaunch launch_named(const std::filesystem::path& name, const LaunchOptions& options) {
  std::error_code error;
  if (name.has_extension() || is_regular_file(name, error)) {
    if (!equal_ignoring_case(name.extension().string(), ".toml") &&
        !exists(std::filesystem::path(name).replace_extension(".toml"), error)) {
      return with_given_sizes({.source = sweep::read_source(name), .file = name}, options);
    }
  }
  const sweep::Description kernel = sweep::describe(name, sweep::Precision::single);
  if (options.kernel.value_or(kernel.function) == kernel.function) {
    return described_launch(kernel, options);
  }
  return with_given_sizes({.source = kernel.source,
                           .file = kernel.built_in ? name : kernel.source_file,
                           .build_options = kernel.options},
                          options);
}

}  // namespace

std::vector<Option> with_launch_options(const std::vector<Option>& options) {
  std::vector<Option> all{
      {"KERNEL", "", "A .cl file, a sweep's .toml, or integrate, matmul or stream", &LaunchOptions::file},
      {"kernel", "NAME", "Which of the file's kernels", &LaunchOptions::kernel},
      {"global", "SIZE", "Work-items, as in 1Mi or 1024x768", {&LaunchOptions::global, sizes_given}},
      {"local", "SIZE", "Work-items in a work-group (auto)", {&LaunchOptions::local, sizes_given}},
      {"transfer",
       "BYTES",
       "What is copied to the device and back for one launch, as in 12MB",
       {&LaunchOptions::transfer_bytes, parse_transfer}},
      {"arg", "NAME=VALUE", "A scalar argument, by name or by index from 0, which loops may depend on",
       &LaunchOptions::known_arguments, true},
      {"define", "NAME[=VALUE]", "A macro", &LaunchOptions::macros, true},
      {"options", "TEXT", "Build options, as in --options='-DTILE=16 -I include -cl-std=CL2.0'",
       &LaunchOptions::build_options}};
  all.insert(all.end(), options.begin(), options.end());
  return all;
}

KernelLaunch given_launch(const LaunchOptions& options) {
  const auto& name = options.file;
  if (!name) {
    throw InputError("name the kernel's file, as in saxpy.cl");
  }
  KernelLaunch launch = launch_named(*name, options);
  launch.build_options += " " + options.build_options;
  for (const std::string& macro : options.macros) {
    launch.build_options += " -D " + shell_word(macro);
  }
  launch.transfer_bytes = options.transfer_bytes.value_or(launch.transfer_bytes);
  if (const auto& given = options.known_arguments) {
    for (const Setting& argument : given->elements()) {
      launch.arguments.push_back(argument.as(parse_known_argument));
    }
  }
  return launch;
}

void remark_on_unknown_loops(const std::vector<KernelFeatures>& kernels) {
  if (std::ranges::any_of(kernels, [](const KernelFeatures& each) { return each.at("unknown_loops") > 0; })) {
    say(fmt::format(
        "A loop of unknown length counts {} times. If it depends on an argument, give that with --arg.",
        assumed_trip_count));
  }
}

}  // namespace wattbench
