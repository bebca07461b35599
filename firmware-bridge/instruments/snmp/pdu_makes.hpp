#pragma once

#include <array>
#include <string_view>

// Where the makers of metered PDUs put the active power. The names in the comments are those of their MIBs.
namespace wattbench {

/// In an outlet's OIDs, {} stands for the outlet's index.
struct PduSensor {
  std::string_view power;
  double watts_per_unit = 1;
  /// This OID holds the number of decimal places that the power has, if the make has such a setting.
  std::string_view decimal_places;
  /// This OID holds 2 while the sensor has no reading, if the make has such a flag.
  std::string_view availability;
};

struct PduMake {
  std::string_view name;
  /// What comes before an outlet's number in its index, for the first PDU of a chain.
  std::string_view first_unit;
  PduSensor outlet;
  PduSensor whole;
};

/// APC's older rPDUIdentDevicePowerWatts is not here. On a PDU that measures only current, it is that current
/// times a voltage and a power factor that someone typed in.
constexpr std::array pdu_makes{
    // rPDU2OutletMeteredStatusPower, and rPDU2DeviceStatusPower in hundredths of a kilowatt
    PduMake{.name = "APC",
            .outlet = {"1.3.6.1.4.1.318.1.1.26.9.4.3.1.7.{}"},
            .whole = {"1.3.6.1.4.1.318.1.1.26.4.3.1.5.1", 10}},
    // measurementsOutletSensorValue and measurementsInletSensorValue. Sensor 5 is the active power.
    PduMake{.name = "Raritan",
            .first_unit = "1.",
            .outlet = {.power = "1.3.6.1.4.1.13742.6.5.4.3.1.4.{}.5",
                       .decimal_places = "1.3.6.1.4.1.13742.6.3.5.4.1.7.{}.5",
                       .availability = "1.3.6.1.4.1.13742.6.5.4.3.1.2.{}.5"},
            .whole = {.power = "1.3.6.1.4.1.13742.6.5.2.3.1.4.1.1.5",
                      .decimal_places = "1.3.6.1.4.1.13742.6.3.3.4.1.7.1.1.5",
                      .availability = "1.3.6.1.4.1.13742.6.5.2.3.1.2.1.1.5"}},
    // outletWatts and inputTotalWatts
    PduMake{.name = "Eaton",
            .first_unit = "0.",
            .outlet = {"1.3.6.1.4.1.534.6.6.7.6.5.1.3.{}"},
            .whole = {"1.3.6.1.4.1.534.6.6.7.3.5.1.4.0.1"}},
    // st4OutletActivePower and st4InputCordActivePower
    PduMake{.name = "ServerTech Sentry4",
            .first_unit = "1.1.",
            .outlet = {"1.3.6.1.4.1.1718.4.1.8.3.1.7.{}"},
            .whole = {"1.3.6.1.4.1.1718.4.1.3.3.1.3.1.1"}},
    // outletPower and systemTotalPower
    PduMake{.name = "ServerTech Sentry3",
            .first_unit = "1.1.",
            .outlet = {"1.3.6.1.4.1.1718.3.2.3.1.14.{}"},
            .whole = {"1.3.6.1.4.1.1718.3.1.6.0"}},
};

}  // namespace wattbench
