add_library(daemon STATIC
  campaign/campaign_lock.cpp campaign/campaign_run.cpp campaign/evaluation.cpp campaign/host.cpp
  campaign/live_bench.cpp campaign/machine.cpp campaign/marks.cpp campaign/meter_check.cpp campaign/plan.cpp
  campaign/planner.cpp campaign/resuming.cpp campaign/runner.cpp campaign/stored_log.cpp
  recorder/frame_queue.cpp recorder/recorder.cpp recorder/source_tracker.cpp recorder/status_json.cpp recorder/store_writer.cpp)
target_link_libraries(daemon PUBLIC analysis core firmware-bridge store workloads)
