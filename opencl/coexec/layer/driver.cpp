#include "opencl/coexec/layer/driver.hpp"

#include <thread>

namespace wattbench::coexec {

Shared<cl_mem> adopt(cl_mem buffer) { return {buffer, below.clReleaseMemObject}; }
Shared<cl_event> adopt(cl_event event) { return {event, below.clReleaseEvent}; }
Shared<cl_kernel> adopt(cl_kernel kernel) { return {kernel, below.clReleaseKernel}; }
Shared<cl_program> adopt(cl_program program) { return {program, below.clReleaseProgram}; }
Shared<cl_command_queue> adopt(cl_command_queue queue) { return {queue, below.clReleaseCommandQueue}; }

cl_int status_of(cl_event event) {
  cl_int status = CL_COMPLETE;
  const cl_int code =
      below.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, nullptr);
  return code == CL_SUCCESS ? status : code;
}

void await(cl_event event, const char* doing) {
  // On PoCL's single-threaded device, the wait returns at once if another thread is running the command.
  while (below.clWaitForEvents(1, &event) == CL_SUCCESS && status_of(event) > CL_COMPLETE) {
    std::this_thread::yield();
  }
  check(status_of(event), doing);
}

}  // namespace wattbench::coexec
