# The engine, which wattbench and wattbenchd both host.
add_library(daemon STATIC
  campaign/budget.cpp campaign/calibration_run.cpp campaign/campaign_lock.cpp campaign/campaign_run.cpp
  campaign/channel_notes.cpp campaign/conclusion.cpp campaign/evaluation.cpp campaign/host.cpp
  campaign/imported_timing.cpp campaign/live_bench.cpp campaign/load_pattern.cpp campaign/machine.cpp
  campaign/machine_probe.cpp campaign/marks.cpp campaign/meter_check.cpp campaign/meter_choice.cpp campaign/plan.cpp
  campaign/planner.cpp campaign/resuming.cpp campaign/runner.cpp campaign/side_channels.cpp
  campaign/standard_plans.cpp campaign/status.cpp campaign/stopping.cpp campaign/stored_log.cpp campaign/supply.cpp
  campaign/unattended.cpp
  http/client.cpp http/connection.cpp http/server.cpp http/sockets.cpp
  recorder/frame_queue.cpp recorder/period_tracker.cpp recorder/recorder.cpp recorder/source_tracker.cpp
  recorder/status_json.cpp recorder/store_writer.cpp)
target_link_libraries(daemon
  PUBLIC analysis core firmware-bridge store workloads
  PRIVATE Boost::headers PkgConfig::libsystemd)

add_executable(wattbenchd
  main.cpp
  service/config.cpp service/control_api.cpp service/control_api_leases.cpp service/job.cpp service/job_queue.cpp
  service/lease.cpp service/prometheus.cpp service/service.cpp)
target_link_libraries(wattbenchd PRIVATE daemon CLI11::CLI11 spdlog::spdlog PkgConfig::libsystemd)
add_dependencies(wattbenchd wattbench-load)
