#include "workloads/loads/drivers/command.hpp"

#include <algorithm>
#include <utility>

#include "base/os/wait.hpp"
#include "base/text/json.hpp"
#include "base/text/text.hpp"
#include "domain/campaign/enum_names.hpp"
#include "workloads/commands/keeper_messages.hpp"
#include "workloads/loads/load_cores.hpp"
#include "workloads/loads/tool_load.hpp"

namespace wattbench {
namespace {

/// A command that uses less CPU time than this only waits. So little time varies too much to show lost work.
constexpr double least_working_cores = 0.05;
/// Start-ups that take more than this share of a phase are worth a warning.
constexpr double most_start_up_share = 0.03;

/// What the trial of a command found. It holds for the whole campaign, so that all its phases compare.
struct CommandFindings {
  WorkCount counted_by = WorkCount::nothing;
  std::string work_unit;
  /// The work done in a second, at full speed.
  double rate = 0;
  /// The work of one run, if any run finished.
  double run_work = 0;
  double cores = 0;
  bool says_when_ready = false;
  /// The share of the phase that went to the start-ups of later runs.
  double start_up_share = 0;

  [[nodiscard]] std::string rate_unit() const {
    return counted_by == WorkCount::cpu_time ? "cores" : work_unit + "/s";
  }
};

std::string text_of_findings(const CommandFindings& found) {
  return to_text({{"counted_by", name_of(found.counted_by)},
                  {"work_unit", found.work_unit},
                  {"rate", found.rate},
                  {"run_work", found.run_work},
                  {"cores", found.cores},
                  {"says_when_ready", found.says_when_ready},
                  {"start_up_share", found.start_up_share}});
}

CommandFindings findings_in(const LoadSize& size) {
  const Json json = Json::parse(size.findings);
  return {.counted_by = named<WorkCount>(json.at("counted_by").get<std::string>()),
          .work_unit = json.at("work_unit"),
          .rate = json.at("rate"),
          .run_work = json.at("run_work"),
          .cores = json.at("cores"),
          .says_when_ready = json.at("says_when_ready"),
          .start_up_share = json.at("start_up_share")};
}

CommandFindings findings_from(const KeeperReport& trial, bool says_when_ready) {
  CommandFindings found{.run_work = trial.run_work,
                        .cores = trial.cpu_time / trial.elapsed,
                        .says_when_ready = says_when_ready};
  if (trial.rate > 0.0) {
    found.counted_by = trial.finished_runs > 0 ? WorkCount::finished_runs : WorkCount::progress;
    found.work_unit = trial.work_unit;
    found.rate = *trial.rate;
  } else if (found.cores >= least_working_cores) {
    found.counted_by = WorkCount::cpu_time;
    found.work_unit = "core-s";
    found.rate = found.cores;
  }
  // A single run that ended after its phase was not followed by another.
  if (found.counted_by == WorkCount::finished_runs && trial.run_work / found.rate < trial.elapsed.count()) {
    found.start_up_share = std::min(1.0, trial.finished_runs * trial.start_up / trial.elapsed);
  }
  return found;
}

/// The work that a command did in a second of a phase.
double rate_in(const KeeperReport& report, const CommandFindings& found) {
  const double cores = report.cpu_time / report.elapsed;
  if (found.counted_by == WorkCount::cpu_time) {
    return cores;
  }
  if (report.rate && report.work_unit != found.work_unit) {
    throw Failure("its work came in {}, but in its trial it came in {}", quote(report.work_unit),
                  quote(found.work_unit));
  }
  // If not even one run finished, its CPU time shows how far it had got.
  const double one_run_rate = found.run_work / report.elapsed.count();
  return report.rate.value_or(found.cores > 0 ? std::min(one_run_rate, found.rate * cores / found.cores)
                                              : one_run_rate);
}

/// Our side of the exchange in keeper_messages.hpp.
class KeeperLink {
 public:
  /// Returns once the command is ready, or is known not to be.
  KeeperLink(const std::filesystem::path& program, const KeeperOrder& order, const std::stop_token& stop)
      : keeper_(program, {}) {
    keeper_.send(line_for(order));
    const std::stop_callback on_stop(stop, [this] { request_stop(); });
    const bool has_answered = keeper_.await_output("ready\n", order.ready_timeout + load_timeout);
    if (stop.stop_requested()) {
      await_end();
      throw Stopped();
    }
    require(has_answered);
  }
  KeeperLink(const KeeperLink&) = delete;
  KeeperLink& operator=(const KeeperLink&) = delete;
  ~KeeperLink() { await_end(); }

  [[nodiscard]] bool is_ready() const { return keeper_.output().starts_with("ready\n"); }

  void start() {
    keeper_.send("start\n");
    require(keeper_.await_output("started\n", load_timeout));
  }

  void request_stop() const { keeper_.close_input(); }

  KeeperReport finish() {
    await_end();
    require(keeper_.has_succeeded());
    return keeper_report_in(split(trim(keeper_.output()), '\n').back());
  }

 private:
  /// The keeper ends only when all the command's processes have.
  void await_end() noexcept {
    request_stop();
    try {
      keeper_.await_exit(load_timeout);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the keeper goes on killing them
    }
  }

  void require(bool has_worked) {
    if (!has_worked) {
      await_end();
      const std::string why(trim(keeper_.errors()));
      throw Failure("{}", why.empty() ? "wattbench-keeper, which runs it, was killed" : why);
    }
  }

  ChildProcess keeper_;
};

class CommandLoad final : public Load {
 public:
  /// `is_slow_to_start` is set if the command turns out to say when it is ready, which its trial had missed.
  CommandLoad(std::string name, std::unique_ptr<KeeperLink> keeper, CommandFindings found,
              bool& is_slow_to_start)
      : name_(std::move(name)),
        keeper_(std::move(keeper)),
        found_(std::move(found)),
        is_slow_to_start_(is_slow_to_start) {}

  void start() override {
    naming_failures(name_, [this] { keeper_->start(); });
  }
  void request_stop() override { keeper_->request_stop(); }

  LoadReport finish() override {
    LoadReport report;
    naming_failures(name_, [&] { report = report_from(keeper_->finish()); });
    return report;
  }

  /// A phase may hold several commands, so its failure must say which one failed.
  static void naming_failures(const std::string& name, const std::function<void()>& step) {
    try {
      step();
    } catch (const Failure& failure) {
      throw Failure("the command {}: {}", name, failure.what());
    }
  }

 private:
  LoadReport report_from(const KeeperReport& kept) {
    if (kept.was_ready_late) {
      is_slow_to_start_ = true;
      throw Failure("it said that it was ready only after the phase had begun");
    }
    LoadReport report{.elapsed = kept.elapsed, .cpu_time = kept.cpu_time + kept.keeper_cpu_time};
    if (found_.counted_by != WorkCount::nothing) {
      report.rate_unit = found_.rate_unit();
      report.rate = rate_in(kept, found_);
      report.work_unit = found_.work_unit;
      report.work = report.rate * kept.elapsed.count();
    }
    return report;
  }

  std::string name_;
  std::unique_ptr<KeeperLink> keeper_;
  CommandFindings found_;
  bool& is_slow_to_start_;
};

/// A command's size is the percentage of the time for which it may run. Its rate of work is its own affair.
class CommandDriver final : public LoadDriver {
 public:
  CommandDriver(UserCommand command, Nanoseconds ready_timeout)
      : LoadDriver({.unit = RateUnit::percent_busy, .device = "command " + command.name, .is_command = true}),
        command_(std::move(command)),
        ready_timeout_(ready_timeout) {}

  LoadSize size(const Level& level, const std::stop_token& stop) override {
    if (!found_) {
      found_ = try_command(stop);
    }
    return {.rate = 100 * *level.share,
            .maximum = 100,
            .cpu_share = *level.share * found_->cores / load_cores().capacity,
            .findings = text_of_findings(*found_)};
  }

  std::unique_ptr<Load> prepare(const Drive& drive) override {
    CommandFindings found = findings_in(drive.size);
    KeeperOrder order = order_for(drive.duration);
    order.share = *drive.size.rate / 100;
    order.seed = drive.seed;
    order.counted_by = found.counted_by;
    std::unique_ptr<KeeperLink> keeper;
    CommandLoad::naming_failures(command_.name, [&] {
      keeper = launch(order, found.says_when_ready || is_slow_to_start_, drive.stop);
    });
    return std::make_unique<CommandLoad>(command_.name, std::move(keeper), std::move(found),
                                         is_slow_to_start_);
  }

  [[nodiscard]] std::string describe(const LoadSize& size) const override {
    const CommandFindings found = findings_in(size);
    const std::string rate = format_with_prefix(found.rate, found.rate_unit());
    const bool is_counted = found.counted_by != WorkCount::nothing;
    if (size.rate == size.maximum) {
      return is_counted ? "flat out, about " + rate : "flat out";
    }
    return fmt::format("{:.3g} % of the time{}", *size.rate,
                       is_counted ? " (flat out, about " + rate + ")" : "");
  }

  [[nodiscard]] std::string caveat_at(const LoadSize& size) const override {
    if (size.findings.empty()) {
      return "";
    }
    const CommandFindings found = findings_in(size);
    if (found.start_up_share > most_start_up_share) {
      return fmt::format(
          "ends before its phase does, so about {:.0f} % of the phase goes to starting it again; make it "
          "work "
          "for longer",
          100 * found.start_up_share);
    }
    if (found.counted_by != WorkCount::cpu_time && found.counted_by != WorkCount::nothing) {
      return "";
    }
    return fmt::format("neither reported its work nor finished within a phase, {}{}",
                       found.counted_by == WorkCount::cpu_time
                           ? "so its work is counted by its CPU time"
                           : "and used almost no CPU time, so its work is not counted",
                       found.says_when_ready
                           ? ""
                           : fmt::format(". It did not say within {} that it was ready, so any start-up is "
                                         "measured as part of it",
                                         format_duration(longest_start_up())));
  }

 private:
  [[nodiscard]] Nanoseconds longest_start_up() const { return std::max(ready_timeout_, phase_length()); }

  [[nodiscard]] KeeperOrder order_for(Nanoseconds duration) const {
    return {.command = command_.text, .folder = command_.folder, .duration = duration};
  }

  [[nodiscard]] std::unique_ptr<KeeperLink> launch(KeeperOrder order, bool awaits_ready,
                                                   const std::stop_token& stop) const {
    order.ready_timeout = awaits_ready ? longest_start_up() + load_timeout : 0s;
    auto keeper = std::make_unique<KeeperLink>(keeper_program_, order, stop);
    if (awaits_ready && !keeper->is_ready()) {
      throw Failure("it did not say that it was ready, as it had done before");
    }
    return keeper;
  }

  /// Sees whether the command says when it is ready, and then rehearses a phase.
  [[nodiscard]] CommandFindings try_command(const std::stop_token& stop) const {
    KeeperOrder order = order_for(phase_length());
    order.ready_timeout = longest_start_up();
    auto keeper = std::make_unique<KeeperLink>(keeper_program_, order, stop);
    const bool says_when_ready = keeper->is_ready();
    if (!says_when_ready) {
      keeper.reset();
      keeper = launch(order, false, stop);
    }
    keeper->start();
    sleep_for(order.duration, stop);
    return findings_from(keeper->finish(), says_when_ready);
  }

  std::filesystem::path keeper_program_ = find_program("wattbench-keeper", "wattbench");
  UserCommand command_;
  Nanoseconds ready_timeout_;
  /// All the levels of a command share one trial.
  std::optional<CommandFindings> found_;
  bool is_slow_to_start_ = false;
};

const UserCommand* command_named(std::string_view name, const std::vector<UserCommand>& commands) {
  const auto found = std::ranges::find_if(
      commands, [&](const UserCommand& command) { return equal_ignoring_case(command.name, name); });
  return found == commands.end() ? nullptr : &*found;
}

}  // namespace

std::optional<LoadSpec> parse_command_load(const std::string& name,
                                           const std::vector<UserCommand>& commands) {
  const std::size_t at = name.rfind('@');
  const UserCommand* command = command_named(trim(std::string_view(name).substr(0, at)), commands);
  if (command == nullptr) {
    return std::nullopt;
  }
  LoadSpec load{.name = name,
                .kind = std::string(command_load_kind),
                .family = to_lower(command->name),
                .title = "Command"};
  if (at != std::string::npos) {
    const std::string_view level = trim(std::string_view(name).substr(at + 1));
    if (!level.ends_with('%') && !equal_ignoring_case(level, "max")) {
      throw InputError("a command's level is the share of the time for which it runs, as in @50%, or @max");
    }
    load.level = parse_level(level);
  }
  return load;
}

std::unique_ptr<LoadDriver> make_command(const LoadSpec& load, const Site& site) {
  const UserCommand* command = command_named(load.family, site.commands);
  if (command == nullptr) {
    throw InputError("there is no such command");
  }
  if (std::error_code missing; !std::filesystem::is_directory(command->folder, missing)) {
    throw InputError("the folder {}, in which it runs, does not exist", quote(command->folder.string()));
  }
  return std::make_unique<CommandDriver>(*command, site.ready_timeout);
}

}  // namespace wattbench
