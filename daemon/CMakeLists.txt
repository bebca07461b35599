# The engine, which wattbench and wattbenchd both host.
add_library(daemon STATIC
  campaign/campaign_lock.cpp campaign/campaign_run.cpp campaign/evaluation.cpp campaign/host.cpp
  campaign/live_bench.cpp campaign/machine.cpp campaign/marks.cpp campaign/meter_check.cpp campaign/plan.cpp
  campaign/planner.cpp campaign/resuming.cpp campaign/runner.cpp campaign/status.cpp campaign/stored_log.cpp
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
