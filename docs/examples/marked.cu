// A CUDA program that keeps its start-up out of the measurement.
//   nvcc -O2 -arch=native marked.cu -o marked && wattbench measure --source nvml:0 './marked 100'
#include <cstdio>
#include <cstdlib>

static void mark(const char* variable) {
  const char* path = std::getenv(variable);
  if (std::FILE* file = path != nullptr ? std::fopen(path, "r") : nullptr) {
    std::fgetc(file);
    std::fclose(file);
  }
}

__global__ void iterate(float* values) {
  float& value = values[blockIdx.x * blockDim.x + threadIdx.x];
  float x = value + threadIdx.x;
  for (int step = 0; step < 16384; ++step) {
    x = x * 0.999f + 0.5f;
  }
  value = x;
}

int main(int argc, char** argv) {
  constexpr int blocks = 65536;
  constexpr int threads = 256;
  const int launches = argc > 1 ? std::atoi(argv[1]) : 100;
  float* values = nullptr;
  cudaMalloc(&values, sizeof(float) * blocks * threads);
  cudaMemset(values, 0, sizeof(float) * blocks * threads);
  iterate<<<1, threads>>>(values);

  // A launch returns before its work is done.
  cudaDeviceSynchronize();
  mark("WATTBENCH_START");
  for (int launch = 0; launch < launches; ++launch) {
    iterate<<<blocks, threads>>>(values);
  }
  cudaDeviceSynchronize();
  mark("WATTBENCH_STOP");

  const cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  }
  return error == cudaSuccess ? 0 : 1;
}
