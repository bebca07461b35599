#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/loads/driver.hpp"

// The catalogue is the only place that knows which loads exist and what they are like. It is also the only
// parser of a load's name, which has the form COMPONENT[.KIND][:DEVICE][@LEVEL].
namespace wattbench {

/// Parses a load that wattbench is to run. Throws InputError if the name is not in the catalogue. Whether
/// this machine can run the load is checked by `make_driver`.
LoadSpec parse_load(const std::string& name);

/// Like `parse_load`, but the name may also be that of one of the site's commands.
LoadSpec parse_load_or_command(const std::string& name, const Site& site);

/// Interprets the name of a phase that another program ran, or that was stored before conditions had rows.
/// Such names may use the catalogue's notation. Any other name becomes work that has no component.
Condition recognise_condition(const std::string& name);

/// What the engine must allow for when it runs a load.
struct LoadBehaviour {
  /// Roughly what preparing, starting and stopping the load adds to a phase.
  Nanoseconds overhead = 400ms;
  /// The CPU time that the kernel may spend on the load under its own name, as a share of the load's own.
  double kernel_share = 0.05;
  bool needs_peer = false;
};

LoadBehaviour behaviour_of(const LoadSpec& load);

/// Makes the load's driver, and starts nothing. Throws InputError if the load cannot run on this machine.
std::unique_ptr<LoadDriver> make_driver(const LoadSpec& load, const Site& site);

/// The level at which the load runs, with any rate converted to the driver's unit. Throws InputError if the
/// driver cannot hold such a rate.
Level level_to_run(const LoadSpec& load, RateUnit unit);

/// Returns a copy of the load at another level, such as "25%".
LoadSpec at_level(const LoadSpec& load, std::string_view level);

/// The load at a multiple of the rate that the named plan equal-work gives its component.
LoadSpec at_equal_work(const LoadSpec& load, int steps);

/// The load that takes the place of one whose peer turns out to be this machine.
LoadSpec without_peer(const LoadSpec& load);

/// The kinds of a component that the catalogue lists.
std::vector<std::string> kinds_of(std::string_view component);

/// One load for each component, whether or not this machine can run it.
LoadSpecs usual_loads(const Site& site);

struct DefaultLoads {
  LoadSpecs loads;
  /// For each of the other usual loads, a sentence that says why it was left out.
  std::vector<std::string> omissions;
};

/// The usual loads that this machine can run.
DefaultLoads default_loads(const Site& site);

/// A program that loads run in.
struct LoadProgram {
  std::string name;
  /// The Debian package that has it.
  std::string package;
  /// The components that need it, such as "cpu". It is "some cpu" if the default kind does not need it.
  std::vector<std::string> needed_by;
};

std::vector<LoadProgram> load_programs();

}  // namespace wattbench
