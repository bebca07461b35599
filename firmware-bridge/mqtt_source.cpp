#include "firmware-bridge/mqtt_source.hpp"

#include <condition_variable>
#include <mutex>

#include "firmware-bridge/broker.hpp"
#include "firmware-bridge/decoders/oem_keys.hpp"
#include "firmware-bridge/decoders/topic_grouper.hpp"

namespace wattbench {
namespace {

/// Paho's thread stamps and groups the messages; ours closes a frame at its deadline.
class MqttSource final : public Source {
 public:
  explicit MqttSource(const SourceUrl& url)
      : broker_(url,
                {[this](auto topic, auto payload, bool retained) { on_message(topic, payload, retained); },
                 [this] { on_loss(); }}) {}

  void open() override { broker_.load_password(); }

  void read(FrameSink& sink, const std::stop_token& stop) override {
    {
      const std::lock_guard lock(mutex_);
      sink_ = &sink;
      grouper_.emplace(sink);
      is_lost_ = false;
    }
    broker_.connect(stop);
    // A clean session forgets its subscriptions, so this is needed after every connection.
    broker_.subscribe(broker_.topic() + "/+", stop);

    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return is_lost_ || grouper_->deadline(); }) && !is_lost_ &&
           !stop.stop_requested()) {
      // The deadline moves with each key, and waking for each would cost more than looking again.
      const Nanoseconds left = *grouper_->deadline() - BootClock::now();
      if (left > 0s) {
        changed_.wait_for(lock, stop, std::min<Nanoseconds>(left, 130ms), [this] { return is_lost_; });
      } else {
        grouper_->close();
      }
    }
    grouper_->close();
    grouper_.reset();
    if (is_lost_) {
      throw Failure("the broker at {} was lost", broker_.address());
    }
  }

  [[nodiscard]] ChannelTraits traits_of(const std::string& key, const Frame& frame) const override {
    return oem_traits(key, frame);
  }

 private:
  void on_message(std::string_view topic, std::string_view payload, bool retained) {
    const Instant arrived = BootClock::now();
    const std::lock_guard lock(mutex_);
    if (!grouper_) {
      return;
    }
    if (retained) {
      sink_->reject("a retained message, which was made at an unknown time");
      return;
    }
    if (!grouper_->deadline()) {
      changed_.notify_one();
    }
    grouper_->add(topic.substr(topic.rfind('/') + 1), payload, arrived);
  }

  void on_loss() {
    const std::lock_guard lock(mutex_);
    is_lost_ = true;
    changed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  FrameSink* sink_ = nullptr;
  std::optional<TopicGrouper> grouper_;
  bool is_lost_ = false;
  /// Last, so that its callbacks end before the rest is destroyed.
  Broker broker_;
};

}  // namespace

std::unique_ptr<Source> make_mqtt_source(const SourceUrl& url) { return std::make_unique<MqttSource>(url); }

}  // namespace wattbench
