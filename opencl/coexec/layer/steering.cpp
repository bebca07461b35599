// With --devices, the program is shown one platform with one device, of whatever type it asks for.
#include "opencl/coexec/layer/devices.hpp"
#include "opencl/coexec/layer/hooks.hpp"

namespace wattbench::coexec {
namespace {

template <typename Handle>
cl_int list_one(Handle only, cl_uint room, Handle* list, cl_uint* count) {
  if (list == nullptr ? count == nullptr : room == 0) {
    return CL_INVALID_VALUE;
  }
  if (list != nullptr) {
    *list = only;
  }
  if (count != nullptr) {
    *count = 1;
  }
  return CL_SUCCESS;
}

/// Returns null if the device was not found. Running on any other device would mislead the user.
cl_device_id shown_device() { return devices().empty() ? nullptr : devices().front().facts.id; }

cl_int get_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  cl_int code = CL_PLATFORM_NOT_FOUND_KHR;
  if_possible([&] {
    code = list_one(info<cl_platform_id>(below.clGetDeviceInfo, shown_device(), CL_DEVICE_PLATFORM), room,
                    platforms, count);
  });
  return code;
}

cl_int get_devices(cl_platform_id /*platform*/, cl_device_type /*type*/, cl_uint room, cl_device_id* list,
                   cl_uint* count) {
  return shown_device() == nullptr ? CL_DEVICE_NOT_FOUND : list_one(shown_device(), room, list, count);
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type /*type*/,
                                    void (*notify)(const char*, const void*, std::size_t, void*), void* data,
                                    cl_int* code) {
  cl_device_id device = shown_device();
  return below.clCreateContext(properties, 1, &device, notify, data, code);
}

}  // namespace

void hook_steering(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = get_platforms;
  table.clGetDeviceIDs = get_devices;
  table.clCreateContextFromType = create_context_from_type;
}

}  // namespace wattbench::coexec
