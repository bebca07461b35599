find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

set(PROGRAM_FOLDER ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_executable(benchmark-load-rates benchmarks/load_rates.cpp)
target_link_libraries(benchmark-load-rates PRIVATE daemon benchmark::benchmark)

# Optimising the tests takes far longer than it saves.
add_library(test-support STATIC
  support/fake_board.cpp support/fake_port.cpp support/mosquitto.cpp support/sandbox.cpp support/service_rig.cpp)
target_link_libraries(test-support PUBLIC daemon GTest::gmock SQLiteCpp SQLite::SQLite3)
target_compile_options(test-support PRIVATE -O0)
add_dependencies(test-support programs)

# These run thousands of campaigns, so they are worth optimising.
add_library(simulations STATIC support/error_rates.cpp support/simulated_machine.cpp)
target_link_libraries(simulations PUBLIC daemon)
add_executable(benchmark-error-rates benchmarks/error_rates.cpp)
target_link_libraries(benchmark-error-rates PRIVATE simulations benchmark::benchmark)

foreach(name analysis bridge service-cost service-throughput)
  string(REPLACE - _ file ${name})
  add_executable(benchmark-${name} benchmarks/${file}.cpp)
  target_link_libraries(benchmark-${name} PRIVATE test-support benchmark::benchmark)
endforeach()

add_library(fuzz-targets STATIC fuzz/targets.cpp)
target_link_libraries(fuzz-targets PUBLIC firmware-bridge store)
# Only scripts/fuzz builds it, with Clang.
add_executable(wattbench-fuzz EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(wattbench-fuzz PRIVATE fuzz-targets -fsanitize=fuzzer)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(fake-nvml SHARED support/fake_nvml.cpp)
set_target_properties(fake-nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake-nvml)

# It is loaded into load tools too, which have no sanitizer.
add_library(fault-shim SHARED support/fault_shim.cpp)
target_compile_options(fault-shim PRIVATE -fno-sanitize=all)
target_link_options(fault-shim PRIVATE -fno-sanitize=all)

add_executable(wattbench-tests
  support/main.cpp
  analysis/alignment_test.cpp analysis/error_rates_test.cpp analysis/fits_test.cpp analysis/verdict_test.cpp
  cli/bad_input_test.cpp cli/calibrate_test.cpp cli/campaign_test.cpp cli/doctor_test.cpp cli/second_thoughts_test.cpp
  core/values_test.cpp
  daemon/control_api_test.cpp daemon/faults_test.cpp daemon/kill_test.cpp daemon/runner_test.cpp
  daemon/service_test.cpp
  firmware-bridge/board_control_test.cpp firmware-bridge/bridge_test.cpp firmware-bridge/clamps_test.cpp
  firmware-bridge/decoders_test.cpp firmware-bridge/meter_output_test.cpp firmware-bridge/mqtt_decoder_test.cpp
  firmware-bridge/pitfalls_test.cpp firmware-bridge/radio_test.cpp firmware-bridge/sensors_test.cpp
  firmware-bridge/sources_test.cpp firmware-bridge/virtual_meter_test.cpp
  fuzz/properties_test.cpp
  store/database_test.cpp store/import_formats_test.cpp store/import_test.cpp
  workloads/loads_test.cpp)
target_link_libraries(wattbench-tests PRIVATE test-support fuzz-targets simulations rapidcheck)
target_compile_options(wattbench-tests PRIVATE -O0)
target_compile_definitions(wattbench-tests PRIVATE
  PROGRAM_FOLDER="${PROGRAM_FOLDER}"
  FAKE_NVML_FOLDER="$<TARGET_FILE_DIR:fake-nvml>"
  FAULT_SHIM="$<TARGET_FILE:fault-shim>"
  FUZZ_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds"
  TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data"
  SHARED_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
add_dependencies(wattbench-tests fake-nvml fault-shim)

# Suites whose names end in Alone run real loads, and so get the machine to themselves.
gtest_discover_tests(wattbench-tests TEST_FILTER "-*Alone.*" NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
gtest_discover_tests(wattbench-tests TEST_FILTER "*Alone.*" NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600 RUN_SERIAL ON)
