// A layer to go below the product's. It plays devices and faults that PoCL does not have.
//   FAULT_GPU=N                 device N says that it is a GPU
//   FAULT_DEVICE=N FAULT=WHAT   that one fails to `build`, to `allocate`, or at its fourth `launch`; or it is
//   `slow`
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

namespace {

cl_icd_dispatch next{};

bool is_named_by(const char* variable, cl_device_id device) {
  const char* const index = std::getenv(variable);
  cl_platform_id platform = nullptr;
  std::array<cl_device_id, 3> all{};
  next.clGetPlatformIDs(1, &platform, nullptr);
  next.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, all.size(), all.data(), nullptr);
  return index != nullptr && all.at(std::stoul(index)) == device;
}

template <typename Get, typename Handle>
bool suffers(std::string_view fault, Get get, Handle handle, cl_uint device_query) {
  std::array<cl_device_id, 1> device{};
  get(handle, device_query, sizeof(device), static_cast<void*>(device.data()), nullptr);
  return is_named_by("FAULT_DEVICE", device[0]) && fault == std::getenv("FAULT");
}

cl_int device_info(cl_device_id device, cl_device_info what, std::size_t room, void* value,
                   std::size_t* size) {
  const cl_int code = next.clGetDeviceInfo(device, what, room, value, size);
  if (what == CL_DEVICE_TYPE && value != nullptr && is_named_by("FAULT_GPU", device)) {
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  }
  return code;
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* targets, const char* options,
             void (*notify)(cl_program, void*), void* data) {
  return suffers("build", next.clGetProgramInfo, program, CL_PROGRAM_DEVICES)
             ? CL_BUILD_PROGRAM_FAILURE
             : next.clBuildProgram(program, count, targets, options, notify, data);
}

cl_mem allocate(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host, cl_int* code) {
  if (suffers("allocate", next.clGetContextInfo, context, CL_CONTEXT_DEVICES)) {
    *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  return next.clCreateBuffer(context, flags, bytes, host, code);
}

template <typename... Arguments>
cl_int launch(cl_command_queue queue, Arguments... arguments) {
  static std::atomic<int> launches = 0;
  if (suffers("slow", next.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)) {
    std::this_thread::sleep_for(std::chrono::seconds(2));
  }
  return suffers("launch", next.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) && ++launches > 3
             ? CL_OUT_OF_RESOURCES
             : next.clEnqueueNDRangeKernel(queue, arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info name, std::size_t /*room*/, void* value, std::size_t* /*size*/) {
  if (name != CL_LAYER_API_VERSION) {
    return CL_INVALID_VALUE;
  }
  *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
  static cl_icd_dispatch table{};
  *own_entries = std::min<cl_uint>(entries, sizeof(table) / sizeof(void*));
  std::memcpy(&next, target, *own_entries * sizeof(void*));
  table.clGetDeviceInfo = device_info;
  table.clBuildProgram = build;
  table.clCreateBuffer = allocate;
  table.clEnqueueNDRangeKernel = launch;
  *own = &table;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
