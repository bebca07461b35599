#pragma once

#include <functional>
#include <variant>

#include "daemon/api/messages/status.hpp"
#include "engine/live/meter_follower.hpp"
#include "engine/recorder/frame_queue.hpp"

// The lines of the API's streams: a campaign's events, a meter's frames, and its corrected watts.
namespace wattbench {

struct QueuedEvent {
  std::int64_t campaign = 0;
  std::size_t campaigns_ahead = 0;
};

struct NoticeEvent {
  std::string message;
};

struct EndedEvent {
  Campaign campaign;
  bool was_bad_input = false;
};

using Event = std::variant<QueuedEvent, NoticeEvent, Progress, EndedEvent>;
using EventHandler = std::function<void(const Event&)>;

std::string event_line(const Event& event);
/// Returns nothing for any other kind of event, such as one that a later version has added.
std::optional<Event> event_from(const Json& json);

double unix_s(Instant time);
Json values_json(const std::vector<Sample>& samples);
Json units_json(const std::vector<ChannelTraits>& channels);
std::vector<Sample> samples_from(const Json& values);

Json to_json(const HeardFrame& heard);
Frame frame_from(const Json& heard);

std::string meter_news_line(const MeterNews& news);
MeterNews meter_news_from(const Json& json);
/// Reads the timing of a corrected reading, or of a lease's meter.
MeterTiming timing_in(const Json& line);

}  // namespace wattbench
