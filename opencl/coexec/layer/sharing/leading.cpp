#include <algorithm>
#include <map>
#include <utility>

#include "opencl/coexec/layer/recorder.hpp"
#include "opencl/coexec/layer/sharing/launch.hpp"
#include "opencl/coexec/layer/sharing/shared_launch.hpp"
#include "opencl/map/model/lists.hpp"

namespace wattbench::coexec {
namespace {

constexpr const char* does_not_pay = "another device would have cost more than it saved";
constexpr const char* main_is_best = "its own device was the best free one";

/// The first launches of a size may be warm-ups, unlike those that follow.
constexpr unsigned launches_always_watched = 4;
/// After those, a kernel that needed no helper is watched again this often.
constexpr auto watching_period = 250ms;
/// A helper that was too slow is tried again after this much of the kernel's running time.
constexpr Seconds helper_retry_period = 1s;

bool is_cpu_for_gpu(const Launch& launch, const Device& helper) {
  return helper.facts.is_cpu && !launch.queue->facts.is_cpu;
}

/// Watching costs a GPU half a millisecond, and a CPU can seldom help with so few groups.
bool is_too_short_to_watch_at_first(const Launch& launch) {
  return launch.groups() < waves_to_spare * launch.width_on(launch.queue->facts) &&
         std::ranges::all_of(
             devices(),
             [&](const Device& helper) {
               return helper.index == launch.main_index() || is_cpu_for_gpu(launch, helper);
             });
}

std::vector<Division::Member> members_for(const Launch& launch) {
  const std::lock_guard lock(launch.function->mutex);
  History& history = launch.history();
  std::vector<Division::Member> members;
  for (const Device& device : devices()) {
    const bool is_main = device.index == launch.main_index();
    if (!is_main && history.absences[device.index] > helper_retry_period) {
      history.speeds[device.index] = {};
      history.absences[device.index] = {};
    }
    const std::size_t width = launch.width_on(is_main ? launch.queue->facts : device.helping());
    members.push_back(
        {settings().policy == Policy::map ? launch.groups() : width, history.speeds[device.index]});
  }
  return members;
}

class Leader {
 public:
  Leader(Launch launch, const std::vector<Division::Member>& members)
      : shared_(std::make_shared<SharedLaunch>(std::move(launch), members)),
        launch_(shared_->launch),
        main_(launch_.main_index()),
        is_invited_(members.size()) {
    is_invited_[main_] = true;
    const std::lock_guard lock(launch_.function->mutex);
    for (const auto& [index, reason] : launch_.function->refusals) {
      is_invited_[index] = true;
    }
    running_time_ = launch_.history().total;
  }
  Leader(const Leader&) = delete;
  Leader& operator=(const Leader&) = delete;

  ~Leader() {
    close();
    for (const Operand& operand : launch_.operands) {
      if (operand.is_written) {
        operand.buffer->contents->change();
      }
    }
  }

  void run() {
    std::optional<Booking> booking;
    if (settings().policy == Policy::map) {
      Device& best = booking.emplace(launch_).device();
      const std::lock_guard lock(shared_->mutex);
      invite(best, launch_.groups());
    } else if (settings().policy == Policy::always_share) {
      // The lock is held throughout, or the first helper could take every group before the next has its part.
      const std::lock_guard lock(shared_->mutex);
      for (Device& helper : devices()) {
        invite(helper, std::max<std::size_t>(launch_.groups() / devices().size() / 2, 1));
      }
    }
    const PartRunner runner(
        launch_, launch_.queue->facts, launch_.own_program.get(), launch_.queue->computing(),
        transformed(launch_.operands, [](const Operand& one) { return one.buffer->handle; }));
    while (const auto chunk = next_chunk()) {
      const Seconds computing = run_here(runner, *chunk);
      const std::lock_guard lock(shared_->mutex);
      shared_->division.complete(main_, computing, {});
    }
    close();
    if (has_collision()) {
      redo_helpers_groups(runner);
    } else {
      merge();
    }
    remember();
  }

 private:
  /// Returns how long the groups took.
  Seconds run_here(const PartRunner& runner, GroupRange chunk) {
    const auto turn = launch_.queue->facts.needs_own_build ? std::unique_lock(launch_.queue->device->leading)
                                                           : std::unique_lock<std::mutex>();
    const auto start = Clock::now();
    runner.run(chunk);
    record_groups(launch_.function->name, main_, chunk.size());
    return Clock::now() - start;
  }

  std::optional<GroupRange> next_chunk() {
    for (Device& helper : devices()) {
      if (settings().policy == Policy::share && !is_invited_[helper.index] && is_worth_inviting(helper)) {
        const std::lock_guard lock(shared_->mutex);
        invite(helper, 0);
      }
    }
    const auto idle_since = Clock::now();
    std::unique_lock lock(shared_->mutex);
    Division& division = shared_->division;
    while (true) {
      if (const auto chunk = division.claim(main_, Clock::now())) {
        return chunk;
      }
      const auto wait = division.wait(idle_since);
      if (!wait) {
        return std::nullopt;
      }
      if (!wait->until) {
        shared_->changed.wait(lock);
      } else if (Clock::now() < *wait->until) {
        shared_->changed.wait_until(lock, *wait->until);
      } else {
        division.dismiss(wait->helper);
      }
    }
  }

  [[nodiscard]] bool is_worth_inviting(const Device& helper) const {
    Offer offer{.is_cpu_for_gpu = is_cpu_for_gpu(launch_, helper), .running_time = running_time_};
    for (std::size_t index = 0; index < launch_.operands.size(); ++index) {
      const Operand& operand = launch_.operands[index];
      const Seconds sending(static_cast<double>(shared_->bytes_to_send(index, helper)) / helper.bytes_per_s);
      // An input that has been unchanged for longer than copying it would take is likely to be used again.
      const bool is_lasting =
          !operand.is_written &&
          std::min<Seconds>(running_time_, start_ - shared_->stamps[index].since) > sending;
      offer.sending += is_lasting ? Seconds() : sending;
      offer.pause +=
          operand.is_written ? pause_for(operand.buffer->bytes, launch_.queue->facts.is_cpu) : Seconds();
    }
    const std::lock_guard lock(shared_->mutex);
    offer.main = shared_->division.speed_of(main_);
    offer.helper = shared_->division.speed_of(helper.index);
    offer.groups_left = shared_->division.unclaimed();
    offer.main_width = launch_.width_on(launch_.queue->facts);
    return pays(offer);
  }

  /// The main device always waits for a helper that has reserved groups. The caller holds the shared mutex.
  void invite(Device& helper, std::size_t reserved_groups) {
    if (is_invited_[helper.index] || are_helpers_dismissed()) {
      return;
    }
    is_invited_[helper.index] = true;
    // A helper's runner may read `images` at once, so they are all made before the first helper is invited.
    if (!has_helpers_ && !make_images()) {
      return;
    }
    has_helpers_ = true;
    bool borrows = false;
    for (std::size_t operand = 0; operand < launch_.operands.size(); ++operand) {
      borrows = borrows || shared_->is_borrowed(operand, helper);
    }
    helper.runner.post([shared = shared_, &helper] { help(*shared, helper); });
    shared_->division.invite(helper.index);
    shared_->division.reserve(helper.index, reserved_groups);
    if (borrows || reserved_groups > 0) {
      shared_->division.always_await(helper.index);
    }
  }

  /// Returns false if there is no memory for the images. The main device then continues alone.
  bool make_images() {
    try {
      for (std::size_t index = 0; index < launch_.operands.size(); ++index) {
        if (std::ranges::any_of(devices(), [&](const Device& helper) {
              return helper.index != main_ &&
                     (shared_->is_borrowed(index, helper) || shared_->bytes_to_send(index, helper) > 0);
            })) {
          shared_->images[index] = std::make_unique<HostImage>(*launch_.queue, launch_.operands[index]);
        }
      }
      return true;
    } catch (const std::exception& error) {
      record_note("the buffers of " + launch_.function->name +
                  " could not be set aside for helpers: " + error.what());
      is_invited_.assign(is_invited_.size(), true);
      return false;
    }
  }

  /// After this, no helper accesses the program's memory or delivers results.
  void close() {
    std::unique_lock lock(shared_->mutex);
    // A helper can still be working here only if the main device has failed.
    while (shared_->division.must_await_a_helper()) {
      shared_->changed.wait(lock);
    }
    for (const Device& helper : devices()) {
      shared_->division.dismiss(helper.index);
    }
    shared_->is_over = true;
    lock.unlock();
    const std::lock_guard loan(shared_->loan);
    for (const auto& image : shared_->images) {
      if (image) {
        image->take_back();
      }
    }
    // The program may rebuild its cl_program as soon as the launch has ended.
    shared_->launch.own_program.reset();
  }

  /// Whether two devices changed the same element. Merging would then lose an update, or mix two values.
  [[nodiscard]] bool has_collision() const {
    std::multimap<std::size_t, const Patch*> earlier;
    for (const auto& delivered : shared_->patches) {
      for (const auto& [index, patch] : delivered) {
        if (!patch.is_empty() && collides(index, patch, earlier)) {
          return true;
        }
        earlier.emplace(index, &patch);
      }
    }
    return false;
  }

  /// Compares a helper's patch of an operand with the main device's writes, and with other helpers' patches.
  [[nodiscard]] bool collides(std::size_t index, const Patch& patch,
                              const std::multimap<std::size_t, const Patch*>& others) const {
    const Operand& operand = launch_.operands[index];
    const Bytes original = shared_->images[index]->fetch(0, operand.buffer->bytes);
    const auto [first, end] = others.equal_range(index);
    bool does_collide = std::any_of(first, end, [&](const auto& other) {
      return patch.collides(original, operand.use.widest_bytes, *other.second);
    });
    const BufferPart part = part_under(operand, patch);
    part.visit(launch_.queue->facts.is_cpu, CL_MAP_READ, [&](Bytes own) {
      does_collide = does_collide || patch.collides(original, operand.use.widest_bytes, own, part.first_byte);
    });
    return does_collide;
  }

  /// Drops the helpers' results and runs their groups on the main device, as if it had been alone.
  void redo_helpers_groups(const PartRunner& runner) {
    std::ranges::sort(shared_->delivered, {}, &GroupRange::first);
    for (const GroupRange chunk : shared_->delivered) {
      run_here(runner, chunk);
      groups_redone_after_race_ += chunk.size();
    }
    const std::lock_guard lock(launch_.function->mutex);
    launch_.function->has_racing_groups = true;
  }

  [[nodiscard]] BufferPart part_under(const Operand& operand, const Patch& patch) const {
    return {launch_.queue->computing(), operand.buffer->handle, patch.first_byte(),
            patch.end_byte() - patch.first_byte()};
  }

  void merge() const {
    for (const auto& delivered : shared_->patches) {
      for (const auto& [index, patch] : delivered) {
        if (patch.is_empty()) {
          continue;
        }
        const Operand& operand = launch_.operands[index];
        const Bytes original = shared_->images[index]->fetch(0, operand.buffer->bytes);
        const BufferPart part = part_under(operand, patch);
        part.visit(launch_.queue->facts.is_cpu, CL_MAP_READ | CL_MAP_WRITE,
                   [&, &changes = patch](std::span<std::byte> target) {
                     changes.apply(original, operand.use.element_bytes, target, part.first_byte);
                   });
      }
    }
  }

  void remember() const {
    const std::scoped_lock lock(shared_->mutex, launch_.function->mutex);
    const Division& division = shared_->division;
    History& history = launch_.history();
    history.last_duration = Clock::now() - start_;
    history.total += history.last_duration;
    ++history.watched_launches;
    history.unwatched_until = has_helpers_ ? Clock::time_point() : Clock::now() + watching_period;
    for (std::size_t index = 0; index < history.speeds.size(); ++index) {
      const bool took_part = division.done_by(index) > 0;
      history.speeds[index] = took_part ? division.speed_of(index) : history.speeds[index];
      history.absences[index] = took_part ? Seconds() : history.absences[index] + history.last_duration;
    }
    const bool is_shared = division.done_by(main_) + groups_redone_after_race_ < launch_.groups();
    const std::string obstacle =
        groups_redone_after_race_ > 0 ? groups_race : launch_.function->refusal_of_all(main_);
    record_launch(launch_.function->name,
                  {.launches = 1,
                   .shared_launches = is_shared ? 1U : 0U,
                   .bytes_sent = shared_->bytes_sent,
                   .groups_redone = division.redone() + groups_redone_after_race_,
                   .obstacle = is_shared ? "" : obstacle,
                   .disincentive = settings().policy == Policy::map ? main_is_best : does_not_pay});
  }

  std::shared_ptr<SharedLaunch> shared_;
  const Launch& launch_;
  std::size_t main_;
  std::vector<bool> is_invited_;
  bool has_helpers_ = false;
  std::size_t groups_redone_after_race_ = 0;
  Seconds running_time_{};
  Clock::time_point start_ = Clock::now();
};

}  // namespace

std::string disincentive_of(const Launch& launch) {
  if (settings().policy == Policy::map) {
    return stays_on_main(launch) ? main_is_best : "";
  }
  if (settings().policy == Policy::always_share) {
    return launch.groups() > 1 ? "" : "it has only one group";
  }
  if (launch.groups() <= launch.width_on(launch.queue->facts)) {
    return "its own device runs all its groups at once";
  }
  const std::lock_guard lock(launch.function->mutex);
  History& history = launch.history();
  if (!std::exchange(history.has_been_launched, true) && is_too_short_to_watch_at_first(launch)) {
    return "it is the first of its size, and fills its GPU too few times to try a CPU";
  }
  if (history.watched_launches < launches_always_watched || Clock::now() > history.unwatched_until) {
    return "";
  }
  history.total += history.last_duration;
  for (Seconds& absence : history.absences) {
    absence += history.last_duration;
  }
  return does_not_pay;
}

void lead(Launch launch) {
  const std::vector<Division::Member> members = members_for(launch);
  Leader(std::move(launch), members).run();
}

}  // namespace wattbench::coexec
