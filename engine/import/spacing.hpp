#pragma once

#include <optional>
#include <span>
#include <vector>

#include "domain/campaign/phase.hpp"
#include "domain/meter/reading.hpp"
#include "domain/meter/stored_series.hpp"
#include "domain/results/results.hpp"
#include "store/connection/database.hpp"

// Works out how a file was recorded from the times of its rows.
namespace wattbench {

/// The timing that a file implies for one of its channels. There is none if all its readings have one time.
std::optional<MeterTiming> implied_timing(const StoredSeries& series, const ReadingsSummary& file,
                                          const ChannelTraits& channel);

/// The gaps of a periodic log: the intervals that are too long for its period and for the rows around them.
std::vector<TimeSpan> silent_spans(const StoredSeries& series, const MeterTiming& timing);

/// The gaps of a log of changes. Each runs from a row without a value to the next value, or else to `end`.
std::vector<TimeSpan> unavailable_spans(const StoredSeries& series, std::vector<Instant> empty_rows,
                                        Instant end);

/// Fits the timing of an imported campaign's power channels to its phases, and stores the fits.
void fit_timing_from_phases(Database& database, const Campaign& campaign, std::span<const Phase> phases);

}  // namespace wattbench
