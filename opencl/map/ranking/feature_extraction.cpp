#include "opencl/map/ranking/feature_extraction.hpp"

#include <fstream>

#include "base/os/child_process.hpp"
#include "base/text/error.hpp"

namespace wattbench {
namespace {

/// A few nested macros can take practically forever to expand. Real kernels take a second or less.
constexpr auto compiler_timeout = 1min;

std::filesystem::path features_program() {
  try {
    return find_program("wattbench-features", "wattbench-features");
  } catch (const InputError&) {
    throw InputError(
        "wattbench-features, which reads kernels, is not installed; build it with scripts/build, or install "
        "its package with: sudo apt install \"$(scripts/package wattbench-features)\"");
  }
}

/// Adds a reply for each launch, up to and including the first on which the program crashes or times out.
void add_replies(std::span<const KernelLaunch> launches, std::vector<FeatureReply>& replies) {
  const FileDescriptor requests = make_memory_file();
  std::ofstream writer(path_of(requests));
  for (const KernelLaunch& launch : launches) {
    writer << line_of(launch);
  }
  if (!writer.flush()) {
    throw Failure("cannot pass the kernels to wattbench-features: {}", errno_text());
  }
  ChildProcess child(features_program(), {path_of(requests)}, &requests);
  std::string unread;
  for (const KernelLaunch& launch : launches) {
    const Instant deadline = BootClock::now() + compiler_timeout;
    while (unread.find('\n') == std::string::npos) {
      const std::string more = child.take_output(deadline - BootClock::now());
      if (more.empty()) {
        std::string what_happened = " within " + std::to_string(compiler_timeout.count()) + " min";
        if (BootClock::now() < deadline) {
          child.await_exit(compiler_timeout);
          what_happened = child.exit_description();
        }
        replies.push_back({.refusal = fmt::format("wattbench-features could not read {}{}",
                                                  launch.file.string(), what_happened)});
        return;
      }
      unread += more;
    }
    const std::size_t end = unread.find('\n');
    replies.push_back(parse_reply_line(unread.substr(0, end)));
    unread.erase(0, end + 1);
  }
}

}  // namespace

std::vector<FeatureReply> extract_features_of_each(std::span<const KernelLaunch> launches) {
  std::vector<FeatureReply> replies;
  while (replies.size() < launches.size()) {
    add_replies(launches.subspan(replies.size()), replies);
  }
  return replies;
}

KernelFeatures extract_features(const KernelLaunch& launch) {
  const FeatureReply reply = extract_features_of_each({&launch, 1}).front();
  if (!reply.features) {
    throw InputError("{}", reply.refusal);
  }
  return *reply.features;
}

std::vector<std::string> kernels_in(const KernelLaunch& launch) {
  const FeatureReply reply = extract_features_of_each({&launch, 1}).front();
  if (reply.kernels.empty()) {
    throw InputError("{}", reply.refusal);
  }
  return reply.kernels;
}

}  // namespace wattbench
