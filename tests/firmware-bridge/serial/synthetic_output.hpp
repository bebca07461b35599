#pragma once

#include <string>
#include <vector>

namespace wattbench::test {

struct OutputSample {
  /// The extension is .serial for a port's bytes, .mqtt for lines of a topic, a tab and a payload, or .csv.
  std::string file;
  std::string text;
  /// The expected frames, separated by |. Each is a list of KEY=VALUE, separated by spaces.
  std::string frames;
  /// Options for the serial source's URL.
  std::string options;
};

/// These samples are synthetic. They follow each meter's documented format, but no meter produced them. The
/// values were chosen first, and then written in that format.
inline std::vector<OutputSample> synthetic_output() {
  return {
      // A start-up banner, whose version line ends LF CR, and then two reports.
      {"emontx5_boot.serial",
       "firmware = emon_DB_6CT\r\n"
       "version = 2.2.0\n"
       "\rhardware = emonTx5\r\n"
       "No EEPROM config\r\n"
       "iCal1 = 20.00, iLead1 = 3.20\r\n"
       "datalog = 9.80\r\n"
       "MSG:1,V1:238.52,P1:87,P2:0,P3:-23,P4:0,P5:0,P6:412,E1:906,E2:0,E3:-17,E4:0,E5:0,E6:5120,pulse:0\r\n"
       "MSG:2,V1:238.61,P1:91,P2:0,P3:-24,P4:0,P5:0,P6:409,E1:906,E2:0,E3:-17,E4:0,E5:0,E6:5121,pulse:0\r\n",
       "MSG=1 V1=238.52 P1=87 P2=0 P3=-23 P4=0 P5=0 P6=412 E1=906 E2=0 E3=-17 E4=0 E5=0 E6=5120 pulse=0|"
       "MSG=2 V1=238.61 P1=91 P2=0 P3=-24 P4=0 P5=0 P6=409 E1=906 E2=0 E3=-17 E4=0 E5=0 E6=5121 pulse=0"},
      // A reply to a command, after which the board prints JSON.
      {"emontx5_switch_to_json.serial",
       "MSG:57,V1:236.08,P1:133,P2:0,P3:0,P4:0,P5:0,P6:0,E1:44,E2:0,E3:0,E4:0,E5:0,E6:0,pulse:0\r\n"
       "json = on\r\n"
       "{\"MSG\":58,\"V1\":236.10,\"P1\":131,\"P2\":0,\"P3\":0,\"P4\":0,\"P5\":0,\"P6\":0,\"E1\":44,\"E2\":0,"
       "\"E3\":0,\"E4\":0,\"E5\":0,\"E6\":0,\"pulse\":0}\r\n",
       "MSG=57 V1=236.08 P1=133 P2=0 P3=0 P4=0 P5=0 P6=0 E1=44 E2=0 E3=0 E4=0 E5=0 E6=0 pulse=0|"
       "MSG=58 V1=236.10 P1=131 P2=0 P3=0 P4=0 P5=0 P6=0 E1=44 E2=0 E3=0 E4=0 E5=0 E6=0 pulse=0"},
      // The port opens in the middle of a line, and later a reset cuts a line short.
      {"emontx5_fragments.serial",
       "3,P2:0,P3:0,P4:0,P5:0,P6:0,E1:44,E2:0,E3:0,E4:0,E5:0,E6:0,pulse:0\r\n"
       "MSG:57,V1:236.08,P1:133,P2:0,P3:0,P4:0,P5:0,P6:0,E1:44,E2:0,E3:0,E4:0,E5:0,E6:0,pulse:0\r\n"
       "MSG:58,V1:236.10,P1:13\r\n"
       "firmware = emon_DB_6CT\r\n"
       "MSG:1,V1:236.11,P1:128,P2:0,P3:0,P4:0,P5:0,P6:0,E1:40,E2:0,E3:0,E4:0,E5:0,E6:0,pulse:0\r\n",
       "MSG=57 V1=236.08 P1=133 P2=0 P3=0 P4=0 P5=0 P6=0 E1=44 E2=0 E3=0 E4=0 E5=0 E6=0 pulse=0|"
       "MSG=1 V1=236.11 P1=128 P2=0 P3=0 P4=0 P5=0 P6=0 E1=40 E2=0 E3=0 E4=0 E5=0 E6=0 pulse=0"},
      // The build for twelve clamps adds the mains frequency.
      {"emontx5_twelve_clamps.serial",
       "MSG:19,V1:231.77,F:49.98,P1:11,P2:22,P3:33,P4:44,P5:55,P6:66,P7:77,P8:88,P9:99,P10:110,P11:121,P12:-"
       "132\r\n",
       "MSG=19 V1=231.77 F=49.98 P1=11 P2=22 P3=33 P4=44 P5=55 P6=66 P7=77 P8=88 P9=99 P10=110 P11=121 "
       "P12=-132"},
      // The banner has block art, commands are echoed, and 300 means that a temperature sensor is absent.
      {"emontx6_echo.serial",
       "█▀▀ emonPi3/emonTx6\r\n"
       "> Starting\r\n"
       "  - Frequency: 60\r\n"
       "DBG:1204:ready\r\n"
       "d1\r\n"
       "datalog = 1.00\r\n"
       "MSG:8,V1:119.62,P1:76,P2:3,P3:0,P4:0,P5:0,P6:0,E1:12,E2:1,E3:0,E4:0,E5:0,E6:0,analog3:0,pulse1:4,"
       "pulse2:0,pulse3:0,t1:22.44,t2:300.00\r\n",
       "MSG=8 V1=119.62 P1=76 P2=3 P3=0 P4=0 P5=0 P6=0 E1=12 E2=1 E3=0 E4=0 E5=0 E6=0 analog3=0 pulse1=4 "
       "pulse2=0 pulse3=0 t1=22.44"},
      // Only the clamps on inputs 2 and 4 were plugged in at start-up. One banner line resembles data.
      {"emontx3_two_clamps.serial",
       "emonTx V3.4 Continuous Monitoring V2.4.0\r\n"
       "CT2 detected, i2Cal:90.90\r\n"
       "MSG:12,Vrms:243.09,P2:318,P4:57,E2:71,E4:9,T1:18.62,T2:304.00,pulse:3\r\n",
       "MSG=12 Vrms=243.09 P2=318 P4=57 E2=71 E4=9 T1=18.62 pulse=3"},
      // Discrete firmware prints hundredths of a volt and tenths of a degree.
      {"emontx3_discrete.serial",
       "emonTx V3.4 Discrete Sampling V3.40\r\n"
       "Vcal: 251.40\r\n"
       "ct1:203,ct2:0,ct3:0,ct4:48,vrms:23866,pulse:0,t0:194\r\n",
       "ct1=203 ct2=0 ct3=0 ct4=48 vrms=238.66 pulse=0 t0=19.4"},
      // The three-phase firmware prints the same key in volts.
      {"emontx3_three_phase.serial", "ct1:140.25,ct2:96.50,ct3:7.75,ct4:0.00,vrms:232.14,pulses:0\r\n",
       "ct1=140.25 ct2=96.5 ct3=7.75 ct4=0 vrms=232.14 pulses=0"},
      // EmonLib's five numbers, with their trailing space.
      {"emonlib.serial", "92.00 115.00 230.00 0.50 0.80 \r\n",
       "power=92 apparent_power=115 Vrms=230 Irms=0.5 pf=0.8"},
      // A receiver's settings, an echo, a failed checksum and a frame of the wrong length surround one good
      // frame.
      {"radio_emontx3.serial",
       "[RF12demo.12] O i15 g210 @ 433 MHz q1\r\n"
       "> 210g\r\n"
       " ? 9 200 14 77 (-98)\r\n"
       "OK 9 1 2 3 4 (-60)\r\n"
       "OK 9 49 1 214 255 0 0 19 0 204 93 213 0 184 11 184 11 184 11 184 11 184 11 112 17 1 0 (-58) \r\n",
       "node=9 power1=305 power2=-42 power3=0 power4=19 vrms=240.12 temp1=21.3 pulse=70000 rssi=-58"},
      // An emonTx4 and an emonTx6 use the same node numbers, so the length picks the table.
      {"radio_emontx4_and_emontx6.serial",
       "OK 17 137 3 0 0 238 92 64 0 0 0 0 0 0 0 0 0 249 255 82 61 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 253 "
       "255 255 255 183 7 48 117 48 117 0 0 0 0 (-44)\r\n"
       "OK 18 31 0 0 0 217 89 62 90 163 90 5 0 6 0 7 0 8 0 9 0 10 0 1 0 0 0 2 0 0 0 3 0 0 0 4 0 0 0 5 0 0 0 "
       "6 0 0 0 (-71)\r\n",
       "node=17 MSG=905 Vrms=237.9 P1=64 P2=0 P3=0 P4=0 P5=0 P6=-7 E1=81234 E2=0 E3=0 E4=0 E5=0 E6=-3 "
       "T1=19.75 "
       "pulse=0 rssi=-44|"
       "node=18 MSG=31 Vrms1=230.01 Vrms2=231.02 Vrms3=232.03 P1=5 P2=6 P3=7 P4=8 P5=9 P6=10 E1=1 E2=2 E3=3 "
       "E4=4 "
       "E5=5 E6=6 rssi=-71"},
      // Each byte of this frame was XORed with 0x55.
      {"radio_whitened.serial",
       "OK 15 81 84 85 85 14 11 193 85 85 85 85 85 116 85 163 84 85 85 85 85 85 85 85 85 85 85 13 85 85 85 "
       "101 32 101 32 101 32 87 85 85 85 (-66)\r\n",
       "node=15 MSG=260 Vrms=241.55 P1=148 P2=0 P3=0 P4=33 E1=502 E2=0 E3=0 E4=88 pulse=2 rssi=-66"},
      // A node that has no table is read as 16-bit values.
      {"radio_unlisted_node.serial", "OK 30 232 3 254 255 2 1 (-80)\r\n",
       "node=30 1=1000 2=-2 3=258 rssi=-80"},
      // Two bursts of keys. The hub's `nan` is not a value.
      {"emonhub_keys.mqtt",
       "emon/rack/MSG\t71\n"
       "emon/rack/V1\t239.5\n"
       "emon/rack/P1\t156\n"
       "emon/rack/P2\t-12\n"
       "emon/rack/MSG\t72\n"
       "emon/rack/V1\t240\n"
       "emon/rack/P1\tnan\n"
       "emon/rack/P2\t-13\n",
       "MSG=71 V1=239.5 P1=156 P2=-12|"
       "MSG=72 V1=240 P2=-13"},
      // Python writes a bare NaN into JSON, and a float's rounding error.
      {"emonhub_json.mqtt",
       "emon/rack\t{\"MSG\": 5, \"V1\": 238.20000000000002, \"P1\": 97, \"P2\": NaN, \"time\": "
       "1800000000.25}\n",
       "MSG=5 V1=238.2 P1=97 time=1800000000.25"},
      // A list of values is named by the node's table.
      {"emonhub_values.mqtt", "emonhub/rx/6/values\t210,-35,0,14,236.48\n",
       "node=6 power1=210 power2=-35 power3=0 power4=14 vrms=236.48"},
      // Tasmota counts kilowatt-hours.
      {"tasmota.mqtt",
       "tele/bench/"
       "SENSOR\t{\"Time\":\"2027-01-15T08:00:00\",\"ENERGY\":{\"Total\":2.481,\"Power\":63.7,\"Voltage\":233,"
       "\"Current\":0.31}}\n",
       "W=63.7 V=233 A=0.31 Wh=2481"},
      // A Shelly of the first generation counts watt-minutes.
      {"shelly_first_generation.mqtt",
       "shellies/plug-a1/relay/0/power\t58.25\n"
       "shellies/plug-a1/relay/0/energy\t900\n",
       "W=58.25|"
       "Wh=15"},
      // A later Shelly sends its whole status as JSON.
      {"shelly_second_generation.mqtt",
       "plug-b2/status/"
       "switch:0\t{\"id\":0,\"apower\":72.4,\"voltage\":229.1,\"current\":0.35,\"aenergy\":{\"total\":640.5}}"
       "\n",
       "W=72.4 V=229.1 A=0.35 Wh=640.5"},
      // Zigbee2MQTT writes null for a value that it does not have.
      {"zigbee2mqtt.mqtt",
       "zigbee2mqtt/bench\t{\"state\":\"ON\",\"power\":41.5,\"voltage\":null,\"energy\":0.75}\n",
       "W=41.5 Wh=750"},
      // One feed has times in seconds, and null for a gap.
      {"emoncms_one_feed.csv",
       "1800000000,54.00\n"
       "1800000010,56.50\n"
       "1800000020,null\n"
       "1800000030,55.25\n",
       "time=1800000000 1=54|"
       "time=1800000010 1=56.5|"
       "time=1800000030 1=55.25"},
      // Several feeds have times in milliseconds.
      {"emoncms_two_feeds.csv",
       "1800000000000,54.00,231.10\n"
       "1800000010000,56.50,null\n"
       "1800000020000,55.25,230.85\n",
       "time=1800000000 1=54 2=231.1|"
       "time=1800000010 1=56.5|"
       "time=1800000020 1=55.25 2=230.85"}};
}

}  // namespace wattbench::test
