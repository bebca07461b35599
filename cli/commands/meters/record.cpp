#include "base/os/wait.hpp"
#include "base/text/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/common_options.hpp"
#include "cli/options/task_command.hpp"
#include "client/interrupt.hpp"
#include "engine/calibration/meter_check.hpp"
#include "engine/session/local_recording.hpp"
#include "report/terminal/console.hpp"
#include "report/terminal/table.hpp"

namespace wattbench {
namespace {

void print_summary(const std::vector<SourceStatus>& sources, const std::string& database, bool as_json) {
  Json summary{{"database", database}, {"sources", Json::array()}};
  std::vector<std::vector<std::string>> rows;
  for (const SourceStatus& source : sources) {
    Json& entry = summary["sources"].emplace_back(to_json(summary_of(source)));
    entry["state"] = "ended";
    rows.push_back({source.url, std::to_string(source.frames), std::to_string(source.channels.size()),
                    std::to_string(source.rejected), std::to_string(source.gaps),
                    provenance_in(entry).mark()});
    if (source.frames == 0) {
      say("warning: " + diagnose_silence(source).text() + ".");
    }
  }
  if (as_json) {
    fmt::print("{}\n", to_text(summary, 2));
  } else {
    print_note("Recorded in {}", database);
    print_table(
        {{"source"}, {"frames", true}, {"channels", true}, {"rejected", true}, {"gaps", true}, {"data"}},
        rows);
  }
}

/// Every channel is stored, but a name that matches none is worth an early error.
void check_channel(Recorder& recorder, const std::string& channel, Instant end, const std::stop_token& stop) {
  FrameQueue frames(recorder);
  const auto has_spoken = [](const SourceStatus& source) { return source.frames >= 2; };
  while (!std::ranges::all_of(recorder.status(), has_spoken)) {
    if (!frames.next(end - BootClock::now(), stop)) {
      return;
    }
  }
  find_channel(channels_of(recorder.status()), channel);
}

int record(const CommonOptions& options) {
  const Interrupt interrupt;
  const Nanoseconds duration = options.duration;
  const GivenTiming timing = options.timing();
  if (!backend_for(options)->own_file()) {
    throw InputError(
        "the service records all the time; label a stretch with `wattbench mark`, or record another meter "
        "with --source");
  }
  LocalRecording recording(open_sources(options.sources), options.database_file(), say, timing);
  auto& [database, recorder] = recording;
  say(fmt::format("Recording {}{}.", join(options.sources), duration != for_ever ? "" : "; Ctrl-C stops"));
  const Instant end = BootClock::now() + duration;
  if (const auto& channel = options.channel) {
    check_channel(recorder, *channel, end, interrupt.token());
  }
  const Nanoseconds pause = pause_between_checks_for_end(options.sources);
  while (BootClock::now() < end &&
         try_sleep_for(std::min(pause, end - BootClock::now()), interrupt.token()) &&
         !has_input_ended(recorder.status())) {
  }
  const std::vector<SourceStatus> ended = recorder.finish();
  // This also ends a stretch that `mark` left open.
  recover(*database);
  print_summary(ended, database->file(), options.json);
  return EXIT_SUCCESS;
}

}  // namespace

Command record_command() {
  return {"record", "Store live readings", "wattbench record --source serial:/dev/ttyUSB0 --for 10min",
          with_timing_options({source_option(), duration_option(),
                               channel_option("Fail unless this channel is seen"), database_option(),
                               json_option()}),
          runs(record)};
}

}  // namespace wattbench
