#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

#include "opencl/coexec/settings.hpp"
#include "opencl/runtime/api.hpp"

namespace wattbench {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> cache_folder() {
  // Co-execution needs a program's source, because a binary runs on only one device.
  if (std::getenv(coexec::settings_variable) != nullptr) {
    return std::nullopt;
  }
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache && *cache == '/') {
    return fs::path(cache) / "wattbench/opencl";
  }
  if (const char* home = std::getenv("HOME"); home && *home == '/') {
    return fs::path(home) / ".cache/wattbench/opencl";
  }
  return std::nullopt;
}

std::string digest_of(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

// An entry holds its key, a digest and the binary. Drivers crash on a damaged binary, hence the digest.
std::optional<cl::Program> load(const fs::path& file, const std::string& key, const cl::Context& context,
                                const cl::Device& device, const std::string& options) {
  std::ostringstream stream;
  stream << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string entry = stream.str();
  const std::string binary = entry.substr(std::min(entry.size(), key.size() + digest_of("").size()));
  if (!entry.starts_with(key + digest_of(binary))) {
    return std::nullopt;
  }
  try {
    cl::Program program(context, {device}, cl::Program::Binaries{{binary.begin(), binary.end()}});
    program.build(device, options.c_str());
    return program;
  } catch (const cl::Error&) {
    return std::nullopt;
  }
}

void save(const fs::path& file, const std::string& key, const cl::Program& program) {
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  const fs::path draft = fmt::format("{}.{}", file.string(), getpid());
  if (std::ofstream stream{draft, std::ios::binary}) {
    const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
    const std::string binary(binaries.front().begin(), binaries.front().end());
    stream << key << digest_of(binary) << binary;
  }
  fs::rename(draft, file, ignored);
}

}  // namespace

cl::Program build_cached(const cl::Context& context, const cl::Device& device, const std::string& source,
                         const std::string& options) {
  const std::string key =
      fmt::format("{}\n{}\n{}\n{}\n{}\n", device.getInfo<CL_DEVICE_NAME>(),
                  device.getInfo<CL_DEVICE_VERSION>(), device.getInfo<CL_DRIVER_VERSION>(), options, source);
  const auto folder = cache_folder();
  if (auto cached = folder ? load(*folder / digest_of(key), key, context, device, options) : std::nullopt) {
    return *cached;
  }
  cl::Program program(context, source);
  program.build(device, options.c_str());
  if (folder) {
    save(*folder / digest_of(key), key, program);
  }
  return program;
}

}  // namespace wattbench
