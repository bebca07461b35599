#include <algorithm>

#include "opencl/coexec/layer/recorder.hpp"
#include "opencl/coexec/layer/sharing/shared_launch.hpp"

namespace wattbench::coexec {
namespace {

/// This is thrown when the launch has ended without this helper.
struct TooLate {};

/// Returns why the two devices would compile the same source differently, or an empty string.
std::string difference_between(const DeviceFacts& main, const DeviceFacts& helper, const Outline& source) {
  if (main.address_bits != helper.address_bits || main.is_little_endian != helper.is_little_endian) {
    return "its addresses or its byte order differ";
  }
  for (const std::string_view extension : {"cl_khr_fp64", "cl_khr_fp16"}) {
    const auto has = [&](const std::string& text) { return text.find(extension) != std::string::npos; };
    if (has(source.text()) && has(main.extensions) != has(helper.extensions)) {
      return "only one of the two devices has " + std::string(extension);
    }
  }
  return "";
}

class Helper {
 public:
  Helper(SharedLaunch& shared, Device& device) : shared_(shared), launch_(shared.launch), device_(device) {}

  void take_part() {
    cl_program program = await_program();
    refuse_if(difference_between(launch_.queue->facts, device_.facts, *launch_.function->program->outline));
    for (std::size_t operand = 0; operand < launch_.operands.size(); ++operand) {
      buffers_.push_back(shared_.is_borrowed(operand, device_) ? borrow(operand) : bring_up_to_date(operand));
    }
    const PartRunner runner(launch_, device_.helping(), program, device_.queue(), buffers_);
    refuse_if(group_obstacle(runner.kernel(), device_.helping(), launch_.geometry.local));
    while (const auto chunk = claim()) {
      const auto start = Clock::now();
      runner.run(*chunk);
      deliver(*chunk, Clock::now() - start);
    }
  }

 private:
  static void refuse_if(const std::string& reason) {
    if (!reason.empty()) {
      throw std::runtime_error(reason);
    }
  }

  void leave_if_late() const {
    if (shared_.is_over || are_helpers_dismissed()) {
      throw TooLate();
    }
  }

  cl_program await_program() {
    const auto& built = launch_.function->program->on_helpers[device_.index];
    refuse_if(built.valid() ? "" : "the program was not built for it");
    do {
      leave_if_late();
    } while (built.wait_for(5ms) == std::future_status::timeout);
    return built.get().get();
  }

  cl_mem borrow(std::size_t operand) {
    const std::shared_lock loan(shared_.loan);
    leave_if_late();
    const Bytes bytes = shared_.images[operand]->fetch(0, launch_.operands[operand].buffer->bytes);
    return borrowed_
        .emplace_back(create("borrowing a buffer", below.clCreateBuffer, device_.context(),
                             cl_mem_flags{CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR}, bytes.size(),
                             const_cast<std::byte*>(bytes.data())))
        .get();
  }

  cl_mem bring_up_to_date(std::size_t operand) {
    Buffer& buffer = *launch_.operands[operand].buffer;
    Mirror& mirror = buffer.mirrors[device_.index];
    if (!mirror.handle) {
      std::byte* const memory =
          device_.facts.is_cpu ? mirror.memory.emplace(buffer.bytes).span().data() : nullptr;
      mirror.handle = create("making a buffer", below.clCreateBuffer, device_.context(),
                             cl_mem_flags{CL_MEM_READ_WRITE} | (memory == nullptr ? 0U : CL_MEM_USE_HOST_PTR),
                             buffer.bytes, memory);
    }
    const std::size_t missing = shared_.bytes_to_send(operand, device_);
    // A launch on another queue has used the copy since this helper was invited.
    if (missing > 0 && !shared_.images[operand]) {
      throw TooLate();
    }
    mirror.valid_bytes = buffer.bytes - missing;
    mirror.version = launch_.operands[operand].is_written ? 0 : shared_.stamps[operand].version;
    const auto start = Clock::now();
    while (mirror.valid_bytes < buffer.bytes) {
      mirror.valid_bytes +=
          send_slice(*shared_.images[operand], {device_.queue(), mirror.handle.get(), mirror.valid_bytes,
                                                std::min(slice_bytes, buffer.bytes - mirror.valid_bytes)});
    }
    if (missing >= slice_bytes) {
      device_.bytes_per_s = static_cast<double>(missing) / Seconds(Clock::now() - start).count();
    }
    return mirror.handle.get();
  }

  std::size_t send_slice(HostImage& image, const BufferPart& part) {
    std::shared_lock loan(shared_.loan, std::defer_lock);
    if (image.is_lent()) {
      leave_if_late();
      loan.lock();
    }
    leave_if_late();
    part.write(image.fetch(part.first_byte, part.first_byte + part.bytes).data());
    const std::lock_guard lock(shared_.mutex);
    shared_.bytes_sent[device_.index] += part.bytes;
    return part.bytes;
  }

  std::optional<GroupRange> claim() {
    leave_if_late();
    const std::lock_guard lock(shared_.mutex);
    return shared_.division.claim(device_.index, Clock::now());
  }

  /// Groups count as done only once their results are on the host, so fetching them is part of the speed.
  void deliver(GroupRange chunk, Seconds computing) {
    const auto start = Clock::now();
    std::vector<std::pair<std::size_t, Patch>> patches;
    for (std::size_t operand = 0; operand < buffers_.size() && !shared_.is_over; ++operand) {
      if (const std::size_t bytes = launch_.operands[operand].buffer->bytes;
          launch_.operands[operand].is_written) {
        BufferPart{device_.queue(), buffers_[operand], 0, bytes}.visit(
            device_.facts.is_cpu, CL_MAP_READ, [&](Bytes now) {
              patches.emplace_back(operand, Patch(shared_.images[operand]->fetch(0, bytes), now));
            });
      }
    }
    const Seconds overhead = Clock::now() - start;
    std::unique_lock lock(shared_.mutex);
    if (shared_.division.complete(device_.index, computing, overhead)) {
      shared_.patches[device_.index].swap(patches);
      shared_.delivered.push_back(chunk);
      record_groups(launch_.function->name, device_.index, chunk.size());
      shared_.changed.notify_all();
      return;
    }
    lock.unlock();
    // The chunk was taken back, but its speed is still recorded for later launches.
    const std::lock_guard history_lock(launch_.function->mutex);
    Speed& speed = launch_.history().speeds[device_.index];
    const std::size_t groups = std::max(chunk.size(), launch_.width_on(device_.helping()));
    speed = {static_cast<double>(groups) / computing.count(), std::max(overhead, speed.overhead),
             speed.chunks_seen + 1};
  }

  SharedLaunch& shared_;
  const Launch& launch_;
  Device& device_;
  /// There is one buffer for each operand.
  std::vector<cl_mem> buffers_;
  std::vector<Shared<cl_mem>> borrowed_;
};

}  // namespace

SharedLaunch::SharedLaunch(Launch described, const std::vector<Division::Member>& members)
    : launch(std::move(described)),
      images(launch.operands.size()),
      division(launch.geometry.groups(), members, launch.main_index()),
      patches(members.size()),
      bytes_sent(members.size()) {
  for (const Operand& operand : launch.operands) {
    stamps.push_back(operand.buffer->contents->stamp());
  }
}

bool SharedLaunch::is_borrowed(std::size_t operand, const Device& helper) const {
  // A smaller buffer is copied in a few milliseconds, which lets the main device leave a late helper behind.
  constexpr std::size_t least_borrowed_bytes = 8U << 20U;
  const Operand& used = launch.operands[operand];
  return launch.queue->facts.is_cpu && helper.facts.is_cpu && !used.is_written &&
         used.buffer->bytes >= least_borrowed_bytes;
}

std::size_t SharedLaunch::bytes_to_send(std::size_t operand, const Device& helper) const {
  const Operand& used = launch.operands[operand];
  if (is_borrowed(operand, helper)) {
    return 0;
  }
  return used.buffer->bytes -
         (used.is_written ? 0 : used.buffer->mirrors[helper.index].bytes_at(stamps[operand].version));
}

void help(SharedLaunch& shared, Device& helper) noexcept {
  try {
    Helper(shared, helper).take_part();
  } catch (const TooLate&) {  // NOLINT(bugprone-empty-catch)
  } catch (const std::exception& error) {
    if (!are_helpers_dismissed()) {
      Function& function = *shared.launch.function;
      record_note(helper.facts.name + " could not help with " + function.name + ": " + error.what());
      const std::lock_guard lock(function.mutex);
      function.refusals.try_emplace(helper.index, error.what());
    }
  }
  const std::lock_guard lock(shared.mutex);
  shared.division.dismiss(helper.index);
  shared.changed.notify_all();
}

}  // namespace wattbench::coexec
