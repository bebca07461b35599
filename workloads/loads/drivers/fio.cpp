// The disk loads, which run in fio.
#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdint>

#include "base/os/process_stat.hpp"
#include "base/text/error.hpp"
#include "base/text/json.hpp"
#include "machine/counters/traffic.hpp"
#include "workloads/loads/driver.hpp"
#include "workloads/loads/drivers/scratch_file.hpp"
#include "workloads/loads/tool_load.hpp"

namespace wattbench {
namespace {

/// The fio options that stand for one kind of disk load.
struct Pattern {
  std::string mode;
  bool writes = false;
  /// Requests are one to seven times this size, at random.
  int least_block_bytes = 0;
};

Pattern pattern_of(const std::string& kind) {
  const std::string mode = kind == "random" ? "randread" : kind;
  return {mode, mode.ends_with("write"), mode.starts_with("rand") ? 4096 : 16'384};
}

class FioLoad final : public ToolLoad {
 public:
  FioLoad(std::filesystem::path program, Pattern pattern, ScratchFile& scratch, Drive drive)
      : program_(std::move(program)),
        pattern_(std::move(pattern)),
        scratch_(scratch.laid_out()),
        is_counted_by_drives_(scratch.is_counted_by_drives()),
        offset_(scratch.next_offset(drive.size.rate.value_or(drive.size.maximum.value_or(0)) *
                                    to_seconds(drive.duration))),
        span_bytes_(scratch.size_bytes() - offset_),
        drive_(std::move(drive)) {}

 private:
  void launch_tool() override {
    // Without --thread, a killed fio leaves its worker running.
    std::vector<std::string> arguments{
        "--name=wattbench",
        "--thread",
        "--filename=" + path_of(scratch_),
        fmt::format("--offset={}", offset_),
        fmt::format("--size={}", span_bytes_),
        "--allow_file_create=0",
        "--norandommap",
        "--direct=1",
        "--ioengine=libaio",
        "--iodepth=16",
        "--rw=" + pattern_.mode,
        fmt::format("--bsrange={}-{}", pattern_.least_block_bytes, 7 * pattern_.least_block_bytes),
        fmt::format("--randseed={}", drive_.seed),
        "--time_based",
        "--runtime=" + time_limit_s(drive_.duration),
        "--eta=never",
        "--disk_util=0",
        "--output-format=json"};
    if (drive_.size.rate) {
      // The gap after a request is in proportion to its random size, so the pacing has no cycle and yet the
      // rate is exact. Poisson pacing would miss 10 MB/s by some 4 % in a phase.
      arguments.push_back(fmt::format("--rate={:.0f}", *drive_.size.rate));
    }
    traffic_ = DriveTraffic();
    launch(program_, arguments, {.shared_file = &scratch_, .variables = pacing_library_variables()});
  }

  void await_start() override {
    // The main thread reads the disk too, for fio's own libraries.
    if (!await_work([](int pid) { return worker_io_bytes(pid, IoCount::storage) > 0; })) {
      tool->fail("ended at once");
    }
  }

  std::optional<LoadReport> read_report() override {
    // An interrupted fio prints a line of text first.
    const std::string& output = tool->output();
    const Json report = Json::parse(output.substr(std::min(output.find('{'), output.size())), nullptr, false);
    if (!report.contains("/jobs/0/error"_json_pointer) || report["jobs"][0]["error"] != 0) {
      return std::nullopt;
    }
    const Json& job = report["jobs"][0];
    const Json& moved = job.at(pattern_.writes ? "write" : "read");
    const Seconds elapsed(moved.at("runtime").get<double>() / 1000);
    const double user_cores = job.at("usr_cpu").get<double>() / 100;
    const double system_cores = job.at("sys_cpu").get<double>() / 100;
    if (drive_.size.rate) {
      refuse_spinning(user_cores, system_cores);
    }
    check_against_drives(moved.at("io_bytes"));
    return LoadReport{.rate = moved.at("bw_bytes"),
                      .work_unit = "B",
                      .work = moved.at("io_bytes"),
                      .elapsed = elapsed,
                      .cpu_time = elapsed * (user_cores + system_cores)};
  }

  void check_against_drives(double reported_bytes) const {
    const double counted_bytes = pattern_.writes ? traffic_.written_bytes() : traffic_.read_bytes();
    if (is_counted_by_drives_ && counted_bytes < least_share_on_drives * reported_bytes) {
      throw Failure(
          "fio transferred {}, but this machine's drives counted only {}, so a cache or the network "
          "served the rest",
          format_bytes(reported_bytes), format_bytes(counted_bytes));
    }
  }

  std::filesystem::path program_;
  Pattern pattern_;
  const FileDescriptor& scratch_;
  bool is_counted_by_drives_;
  std::uint64_t offset_;
  std::uint64_t span_bytes_;
  Drive drive_;
  DriveTraffic traffic_;
};

std::string drive_of(const std::filesystem::path& folder) {
  struct stat status{};
  stat(folder.c_str(), &status);
  return fmt::format("disk {}", status.st_dev);
}

class FioDriver final : public LoadDriver {
 public:
  FioDriver(DriverFacts facts, Pattern pattern, ScratchFile scratch)
      : LoadDriver(std::move(facts)), pattern_(std::move(pattern)), scratch_(std::move(scratch)) {}

  std::unique_ptr<Load> prepare(const Drive& drive) override {
    return std::make_unique<FioLoad>(facts().program, pattern_, scratch_, drive);
  }

 private:
  Pattern pattern_;
  ScratchFile scratch_;
};

}  // namespace

std::unique_ptr<LoadDriver> make_fio(const LoadSpec& load, const Site& site) {
  const Pattern pattern = pattern_of(load.kind);
  const std::filesystem::path& folder = site.disk(load.device);
  DriverFacts facts{.device = drive_of(folder),
                    .program = find_program("fio", "fio"),
                    .work = pattern.mode,
                    .writes = pattern.writes};
  ScratchFile scratch(folder);
  facts.scratch_bytes = static_cast<double>(scratch.size_bytes());
  return std::make_unique<FioDriver>(std::move(facts), pattern, std::move(scratch));
}

}  // namespace wattbench
