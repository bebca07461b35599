#include "opencl/sweep/command/grid.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace wattbench::sweep {
namespace {

struct Processor {
  BackEnd back_end;
  std::size_t device;

  /// Serial comes first, so that ratios are against it.
  bool operator<(const Processor& other) const {
    return std::tie(other.back_end, device) < std::tie(back_end, other.device);
  }
};

using Processors = std::set<Processor>;

void add_devices(Processors& processors, const Setting& word, const std::string& which, const Setup& setup) {
  std::vector<std::string> known;
  bool is_found = false;
  for (std::size_t index = 0; index < setup.devices.size(); ++index) {
    known.push_back(fmt::format("{} ({})", index, setup.devices[index].name));
    if (which == "all" || which == std::to_string(index)) {
      processors.insert({BackEnd::opencl, index});
      is_found = true;
    }
  }
  if (known.empty()) {
    word.refuse(
        "there is no OpenCL device; install the driver of this machine's GPU, or pocl-opencl-icd for its "
        "CPU");
  }
  if (!is_found) {
    word.refuse(fmt::format("there is no OpenCL device {}; the devices are {}", quote(which), join(known)));
  }
}

Processors processors_for(const std::string& name, const Description& kernel, const SweepOptions& options,
                          const Setup& setup) {
  const char* defaults = setup.devices.empty() && kernel.built_in ? "serial,openmp" : "serial,openmp,opencl";
  Processors processors;
  for (Setting word : list_in(options.on.value_or(Setting{Setting::Shape::scalar, "on", name, defaults}))) {
    const std::size_t colon = word.text().find(':');
    const std::string which =
        colon == std::string::npos ? "all" : to_lower(trim(word.text().substr(colon + 1)));
    word.scalar = word.text().substr(0, colon);
    if (const auto back_end = word.as(parse_word<BackEnd>); back_end == BackEnd::opencl) {
      add_devices(processors, word, which, setup);
    } else if (colon != std::string::npos) {
      word.refuse("only opencl takes a number; give core counts with --cores");
    } else if (kernel.built_in) {
      processors.insert({back_end, 0});
    }
  }
  if (processors.empty()) {
    throw InputError("{} is OpenCL source, which runs on opencl only; add that to --on", name);
  }
  return processors;
}

std::vector<std::uint64_t> global_sizes(const Description& kernel, const SweepOptions& options,
                                        const Setup& setup) {
  if (const auto& given = options.global) {
    return global_sizes_in(*given);
  }
  const std::vector<std::uint64_t>& defaults = kernel.global_sizes;
  return setup.is_metered && kernel.built_in
             ? std::vector{defaults.front(), defaults[defaults.size() / 2], defaults.back()}
             : defaults;
}

std::vector<std::uint64_t> local_sizes(const Description& kernel, const SweepOptions& options,
                                       std::uint64_t global) {
  if (const auto& given = options.local) {
    return local_sizes_in(*given);
  }
  return kernel.built_in && global % kernel.local_sizes.front() != 0 ? std::vector{automatic_local}
                                                                     : kernel.local_sizes;
}

std::vector<CoreChoice> core_choices(const Description& kernel, const SweepOptions& options,
                                     const Setup& setup) {
  if (const auto& given = options.cores) {
    return core_choices_in(*given);
  }
  // With a meter, a point with one core is included only if the kernel has no serial back end.
  const unsigned below = setup.is_metered ? std::min(setup.cores, kernel.built_in ? 1U : 2U) : setup.cores;
  std::vector<CoreChoice> choices;
  for (unsigned count = 1; count < below; count *= 2) {
    choices.push_back({CoreUnit::thread, count});
  }
  choices.emplace_back();
  return choices;
}

std::set<Fission> fissions_in(const SweepOptions& options) {
  std::set<Fission> fissions;
  for (const Setting& word :
       list_in(options.fission.value_or(Setting{Setting::Shape::scalar, "", "", "counts"}))) {
    fissions.insert(word.as(parse_word<Fission>));
  }
  return fissions;
}

/// Replaces each point by one copy for each value of a setting.
template <typename Value, typename Values>
void vary(std::vector<Request>& points, Value Request::* setting, const Values& values) {
  std::vector<Request> varied;
  for (const Request& point : points) {
    for (const Value& value : values) {
      varied.emplace_back(point).*setting = value;
    }
  }
  points = std::move(varied);
}

}  // namespace

std::vector<Request> points_of(const std::string& kernel_name, const Description& kernel,
                               const SweepOptions& options, const Setup& setup) {
  const Processors processors = processors_for(kernel_name, kernel, options, setup);
  const auto is_gpu = [&](const Processor& processor) {
    return processor.back_end == BackEnd::opencl && !setup.devices[processor.device].is_cpu;
  };
  // --cores applies to GPUs only if the sweep includes no CPU.
  const bool divides_gpus = options.cores && std::ranges::all_of(processors, is_gpu);
  const std::vector<CoreChoice> cores = core_choices(kernel, options, setup);
  const std::set<Fission> fissions = fissions_in(options);
  std::vector<Request> all;
  for (const std::uint64_t global : global_sizes(kernel, options, setup)) {
    const std::vector<std::uint64_t> locals = local_sizes(kernel, options, global);
    for (const Processor& processor : processors) {
      const auto [back_end, device] = processor;
      std::vector<Request> points{
          {.kernel = kernel_name, .global = global, .back_end = back_end, .device = device}};
      const bool is_divided = back_end != BackEnd::serial && (divides_gpus || !is_gpu(processor));
      if (back_end == BackEnd::opencl) {
        vary(points, &Request::local, locals);
        vary(points, &Request::fission, is_divided ? fissions : std::set{Fission::counts});
      }
      vary(points, &Request::cores, is_divided ? cores : std::vector<CoreChoice>(1));
      all.insert(all.end(), points.begin(), points.end());
    }
  }
  return all;
}

bool may_use_opencl(const SweepOptions& options) {
  return !options.on || std::ranges::any_of(options.on->elements(), [](const Setting& list) {
    return to_lower(list.text()).find("opencl") != std::string::npos;
  });
}

}  // namespace wattbench::sweep
