#pragma once

#include "firmware-bridge/decoders/http/json_fields.hpp"
#include "firmware-bridge/instruments/http/web_client.hpp"

namespace wattbench {

/// The base of a driver whose meter answers GET requests with JSON. It finds the fields once, when it opens.
class JsonMeter : public Instrument {
 public:
  MeterDescription open() override {
    client.open();
    fields_ = find_fields();
    MeterDescription description;
    for (const JsonField& field : fields_) {
      description.channels.push_back(field.channel);
    }
    return description;
  }

  std::vector<Measurement> poll() override { return {read_fields(fields_, fetch)}; }

 protected:
  JsonMeter(const InstrumentSettings& settings, bool uses_tls)
      : client(settings, uses_tls, uses_tls ? 443 : 80) {}

  virtual JsonFields find_fields() = 0;
  [[nodiscard]] const JsonFields& fields() const { return fields_; }

  /// Refuses a path in the URL of a meter whose paths are fixed.
  void refuse_path(const SourceUrl& url) const {
    if (client.address().path.size() > 1) {
      throw InputError("write {}://HOST without a path", url.scheme);
    }
  }

  WebClient client;
  FetchJson fetch = [this](const std::string& path) { return client.get(path); };

 private:
  JsonFields fields_;
};

/// Returns the channel and the factor that the option `unit` implies, as a field with no place yet.
JsonField field_in_unit(const Setting& unit);

}  // namespace wattbench
