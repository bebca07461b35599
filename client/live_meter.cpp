#include "client/live_meter.hpp"

#include <algorithm>
#include <utility>

#include "base/text/json.hpp"
#include "client/backend.hpp"
#include "engine/model/model_source.hpp"

namespace wattbench {
namespace {

/// Returns null if the service is not running, refuses this user, or has no source.
std::unique_ptr<MachineBackend> service_with_meters() {
  try {
    auto service = find_service();
    return service && !service->source_urls().empty() ? std::move(service) : nullptr;
  } catch (const Failure&) {
    return nullptr;
  }
}

/// A frame does not say what its channels measure, so the status is asked for whenever a new channel appears.
void follow_service_meters(MachineBackend& service, MeterFollower& follower, const Notice& notice,
                           const std::stop_token& stop) {
  std::vector<SourceSummary> sources;
  const auto on_frame = [&](const Json& heard) {
    const auto is_its_source = [&](const SourceSummary& source) {
      return heard.at("source") == source.url && source.channels.size() >= heard.at("units").size();
    };
    if (std::ranges::none_of(sources, is_its_source)) {
      sources = service.status().sources;
    }
    if (const auto source = std::ranges::find_if(sources, is_its_source); source != sources.end()) {
      follower.hear({source->url, source->channels}, frame_from(heard));
    }
  };
  try {
    service.watch(on_frame, notice, stop);
  } catch (const std::exception& error) {
    if (!stop.stop_requested()) {
      notice(fmt::format("The service's meter is no longer used: {}.", error.what()));
    }
  }
}

}  // namespace

LiveMeter::LiveMeter(const SourceInfo& modelled, std::vector<std::string> sources, const std::string& channel,
                     const Notice& notice) {
  if (std::shared_ptr<MachineBackend> service = sources.empty() ? service_with_meters() : nullptr) {
    follower_ = std::make_unique<MeterFollower>(
        modelled, channel.empty() ? service->status().channel : channel, service->source_urls());
    service_listener_ = std::jthread([this, service, notice](const std::stop_token& stop) {
      follow_service_meters(*service, *follower_, notice, stop);
    });
    return;
  }
  follower_ = std::make_unique<MeterFollower>(modelled, channel, sources);
  std::erase_if(sources, [](const std::string& url) { return model_file_in(url).has_value(); });
  if (sources.empty()) {
    return;
  }
  std::vector<NamedSource> opened = open_sources(sources);
  recorder_ = std::make_unique<Recorder>(std::nullopt, notice);
  subscription_ = recorder_->subscribe([this](const SourceStatus& source) {
    follower_->hear({source.url, source.channels, source.given_url}, *source.latest);
  });
  for (NamedSource& source : opened) {
    recorder_->add(std::move(source));
  }
}

}  // namespace wattbench
