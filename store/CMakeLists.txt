embed_text(schema/001_initial.sql)

add_library(store STATIC
  calibrations.cpp campaigns.cpp channel_reader.cpp clocks.cpp database.cpp phases.cpp readings.cpp recording_log.cpp
  recordings.cpp results_cache.cpp retention.cpp timings.cpp
  export/snapshot.cpp
  import/csv_file.cpp import/heading.cpp import/import.cpp import/input_file.cpp import/mlperf_log.cpp
  import/nvidia_smi_file.cpp import/phases_file.cpp import/ptdaemon_file.cpp import/readings_file.cpp
  import/stored_readings.cpp import/supply_file.cpp import/time_column.cpp)
target_link_libraries(store PUBLIC core PRIVATE SQLiteCpp SQLite::SQLite3 ${CSV_LIBRARY})
