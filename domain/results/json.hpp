#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/text/json.hpp"
#include "domain/results/results.hpp"

// The JSON that the store and the API's messages need. The rest of what users see is made in report/json.
namespace wattbench {

/// Reads the fields `simulated` and `estimated` of an object.
Provenance provenance_in(const Json& object);

/// The fields that identify a campaign.
Json to_json(const Campaign& campaign);
Json to_json(const std::vector<Cause>& causes);
Json to_json(const std::vector<LostWork>& lost_work);

/// Converts results to JSON without losing anything, so that a client can print what a service computed. This
/// is not the JSON of the manual: it follows the structures, and changes when they do.
Json pack_results(const Results& results);
/// Throws Failure if a field or a name is missing, as it may be in the results of another version.
Results unpack_results(const Json& packed);

/// The warning's `code`, `subjects` and `values`.
Json pack_warning(const Warning& warning);
Warning unpack_warning(const Json& packed);
/// Reads a warning that was stored with a campaign: either the text of `pack_warning`, or a plain sentence.
Warning read_stored_warning(const std::string& text);

/// Sets `warnings[]` to the messages, and `warning_details[]` to their codes, subjects and values.
void set_warnings(Json& json, const Warnings& warnings,
                  const std::function<std::string(const Warning&)>& wording);

}  // namespace wattbench
