#include "firmware-bridge/mqtt/mqtt_source.hpp"

#include <condition_variable>
#include <mutex>

#include "firmware-bridge/decoders/mqtt_decoder.hpp"
#include "firmware-bridge/mqtt/broker.hpp"

namespace wattbench {
namespace {

/// Paho's thread stamps and decodes the messages; ours closes a frame at its deadline.
class MqttSource final : public Source {
 public:
  explicit MqttSource(SourceUrl url)
      : broker_(url,
                {[this](auto topic, auto payload, bool retained) { on_message(topic, payload, retained); },
                 [this] { on_loss(); }},
                format_.readers(url.options)) {
    format_.topic = broker_.topic();
  }

  void open() override { broker_.load_credentials(); }

  void read(FrameSink& sink, const std::stop_token& stop) override {
    {
      const std::lock_guard lock(mutex_);
      sink_ = &sink;
      is_lost_ = false;
      // It outlasts a connection, to know which of a bridge's frames it has had.
      if (!decoder_) {
        decoder_.emplace(sink, format_, [this](const std::string& topic, const std::string& payload) {
          request(topic, payload);
        });
      }
    }
    try {
      subscribe(stop);
    } catch (const std::runtime_error&) {
      const std::lock_guard lock(mutex_);
      sink_ = nullptr;
      throw;
    }
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return is_lost_ || decoder_->deadline(); }) && !is_lost_ &&
           !stop.stop_requested()) {
      // The deadline moves with each key, and waking for each would cost more than looking again.
      const Nanoseconds left = *decoder_->deadline() - BootClock::now();
      changed_.wait_for(lock, stop, std::min<Nanoseconds>(left, 130ms), [this] { return is_lost_; });
      decoder_->expire(BootClock::now());
    }
    sink_ = nullptr;
    if (is_lost_) {
      decoder_->close_bursts();
      throw Failure("the broker at {} was lost", broker_.address());
    }
    decoder_->flush();
  }

  [[nodiscard]] ChannelTraits traits_of(const std::string& key, const Frame& frame) const override {
    return decoder_->traits_of(key, frame);
  }

 private:
  /// A clean session forgets its subscriptions, so they are made after every connection.
  void subscribe(const std::stop_token& stop) {
    broker_.connect(stop);
    if (format_.topic.empty()) {
      broker_.subscribe("#", stop);
      return;
    }
    try {
      broker_.subscribe(bridge_topic(format_.topic, "/#"), stop);
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): a broker may forbid these topics
    }
    broker_.subscribe(format_.topic + "/#", stop);
  }

  void on_message(std::string_view topic, std::string_view payload, bool retained) {
    const Instant arrived = BootClock::now();
    const std::lock_guard lock(mutex_);
    if (sink_ == nullptr) {
      return;
    }
    if (retained) {
      sink_->reject("a retained message, which was made at an unknown time");
      return;
    }
    const bool was_waiting = decoder_->deadline().has_value();
    decoder_->add(topic, payload, arrived);
    if (!was_waiting && decoder_->deadline()) {
      changed_.notify_one();
    }
  }

  void request(const std::string& topic, const std::string& payload) {
    try {
      broker_.send(topic, payload);
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): it is made again after the next connection
    }
  }

  void on_loss() {
    const std::lock_guard lock(mutex_);
    is_lost_ = true;
    changed_.notify_one();
  }

  MqttFormat format_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  /// Null between readings.
  FrameSink* sink_ = nullptr;
  std::optional<MqttDecoder> decoder_;
  bool is_lost_ = false;
  /// Last, so that its callbacks end before the rest is destroyed.
  Broker broker_;
};

}  // namespace

std::unique_ptr<Source> make_mqtt_source(const SourceUrl& url) { return std::make_unique<MqttSource>(url); }

}  // namespace wattbench
