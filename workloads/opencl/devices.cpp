#include "workloads/opencl/devices.hpp"

#include <algorithm>

#include "workloads/opencl/api.hpp"

namespace wattbench {
namespace {

std::string type_of(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  if ((type & CL_DEVICE_TYPE_CPU) != 0) {
    return "cpu";
  }
  return (type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu" : "accelerator";
}

}  // namespace

std::vector<cl::Device> all_devices() {
  std::vector<cl::Device> devices;
  // With no driver installed the loader reports an error, not an empty list.
  if (cl_uint count = 0; clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) {
    return devices;
  }
  std::vector<cl::Device> cpus;
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    if (cl_uint count = 0; clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_SUCCESS) {
      std::vector<cl::Device> own;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &own);
      for (const cl::Device& device : own) {
        std::vector<cl::Device>& kind = type_of(device) == "cpu" ? cpus : devices;
        // A driver that is named twice is listed twice.
        if (std::ranges::none_of(kind, [&](const cl::Device& known) { return known() == device(); })) {
          kind.push_back(device);
        }
      }
    }
  }
  devices.insert(devices.end(), cpus.begin(), cpus.end());
  return devices;
}

cl::Device device_at(std::size_t index) {
  const std::vector<cl::Device> devices = all_devices();
  if (index >= devices.size()) {
    throw InputError("there is no OpenCL device {}", index);
  }
  return devices[index];
}

std::vector<DeviceDescription> describe_devices() {
  return explaining_errors([] {
    std::vector<DeviceDescription> descriptions;
    for (const cl::Device& device : all_devices()) {
      descriptions.push_back({device.getInfo<CL_DEVICE_NAME>(), type_of(device),
                              cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
                              device.getInfo<CL_DRIVER_VERSION>(),
                              device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
                              device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                              std::ranges::count(device.getInfo<CL_DEVICE_PARTITION_PROPERTIES>(),
                                                 CL_DEVICE_PARTITION_BY_COUNTS) > 0});
    }
    return descriptions;
  });
}

}  // namespace wattbench
