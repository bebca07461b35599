#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "firmware-bridge/decoders/mqtt/mqtt_decoder.hpp"
#include "firmware-bridge/mqtt/broker.hpp"
#include "firmware-bridge/scheme.hpp"

namespace wattbench {
namespace {

/// While a plug is read, our thread wakes at least this often, so that a much longer pause shows that the
/// process was stopped.
constexpr Nanoseconds heartbeat = 2s;
constexpr Nanoseconds least_stall = 2 * heartbeat;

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
      awake_at_.reset();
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
    while (!is_lost_ && !stop.stop_requested()) {
      const Instant due = wake_at_ = next_wake();
      changed_.wait_for(lock, stop, std::min<Nanoseconds>(due - BootClock::now(), 24h),
                        [&] { return is_lost_ || wake_at_ != due; });
      note_awake(BootClock::now());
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
    std::vector<std::string> filters = outer_will_topics(format_.topic);
    filters.push_back(bridge_topic(format_.topic, "/#"));
    for (const std::string& filter : filters) {
      try {
        broker_.subscribe(filter, stop);
      } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): a broker may forbid these topics
      }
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
    note_awake(arrived);
    decoder_->add(topic, payload, arrived);
    // The deadline moves later with each key, and waking for each would cost more than looking again.
    if (const Instant due = next_wake(); due < wake_at_) {
      wake_at_ = due;
      changed_.notify_one();
    }
  }

  /// Also starts or ends the watch for stalls, which only plugs need.
  Instant next_wake() {
    awake_at_ = decoder_->has_plugs() ? std::optional(BootClock::now()) : std::nullopt;
    return std::min(awake_at_ ? *awake_at_ + heartbeat : Instant::max(),
                    decoder_->deadline().value_or(Instant::max()));
  }

  void note_awake(Instant now) {
    if (awake_at_ && now - *awake_at_ > least_stall) {
      decoder_->note_stall({*std::exchange(awake_at_, now), now});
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
  /// The sink is null except during `read`.
  FrameSink* sink_ = nullptr;
  std::optional<MqttDecoder> decoder_;
  bool is_lost_ = false;
  /// When this process was last seen to run, if stalls are watched for.
  std::optional<Instant> awake_at_;
  /// When our thread is to run next.
  Instant wake_at_;
  /// The broker is declared last, so that its callbacks end before the other members are destroyed.
  Broker broker_;
};

}  // namespace

Scheme mqtt_scheme() {
  return {.example = "mqtt://HOST/emon/NODE",
          .scope = MeterScope::wall,
          .make = construct<MqttSource>,
          .has_options = true,
          .is_on_network = true,
          .first_readings_timeout = default_plug_period + 10s,
          .settings_to_check = "topic"};
}

Scheme mqtts_scheme() {
  Scheme scheme = mqtt_scheme();
  scheme.example = "mqtts://HOST/emon/NODE";
  return scheme;
}

}  // namespace wattbench
