// Reads a BMC's DCMI power reading through ipmitool, because the IPMI libraries are under the GPL. One shell
// of ipmitool serves every poll, since a BMC has few sessions and is slow to open one.
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "base/config/secret.hpp"
#include "base/os/child_process.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/instruments/dcmi_reply.hpp"
#include "firmware-bridge/instruments/instrument.hpp"

namespace wattbench {
namespace {

constexpr std::uint16_t ipmi_port = 623;
constexpr std::string_view ipmitool_prompt = "ipmitool> ";
/// A login takes several requests, and ipmitool waits in vain for some that a BMC need not answer.
constexpr int timeouts_to_log_in = 8;

class IpmiInstrument final : public Instrument {
 public:
  explicit IpmiInstrument(const InstrumentSettings& settings) : timeout_(settings.timeout) {
    if (settings.url.target.starts_with("//")) {
      choose_network(settings.url);
    } else {
      choose_device(settings.url);
    }
  }

  MeterDescription open() override {
    // The shell would otherwise keep every command that it is given.
    constexpr std::string_view line_editor_settings = "set history-size 1\nset enable-bracketed-paste off\n";
    const FileDescriptor settings = make_memory_file();
    if (write(settings.get(), line_editor_settings.data(), line_editor_settings.size()) < 0) {
      throw Failure("cannot start ipmitool: {}", errno_text());
    }
    // Only with -v does ipmitool say why a login failed.
    arguments_.insert(arguments_.end(), {"-v", "shell"});
    shell_.emplace(find_program("ipmitool", "ipmitool"), arguments_,
                   ChildOptions{.shared_file = &settings,
                                .variables = {{"IPMITOOL_PASSWORD", password_.read()},
                                              {"INPUTRC", path_of(settings)},
                                              {"TERM", "dumb"}}});
    if (!shell_->await_output(ipmitool_prompt, timeouts_to_log_in * timeout_)) {
      explain_failed_start();
    }
    shell_->take_output(0s);
    // A BMC without DCMI is refused now, before a campaign starts.
    ask_for_power();
    return {.channels = {{.key = polled_power_key,
                          .is_main = true,
                          .covers = "the whole machine, as its BMC reads its power supplies",
                          .step = 1}},
            .poll_period = 500ms,
            .assumed_refresh = 5s};
  }

  std::vector<Measurement> poll() override { return {ask_for_power()}; }

  /// Logs out, so that the BMC need not hold the session until it expires.
  void restore() override {
    if (shell_) {
      shell_->send("quit\n");
      shell_->take_output(0s);
      // No prompt follows, so this waits until ipmitool ends.
      shell_->await_output(ipmitool_prompt, std::min<Nanoseconds>(timeout_, 1s));
    }
  }

 private:
  void choose_device(const SourceUrl& url) {
    const std::string number = url.target.empty() ? "0" : url.target;
    if (number.size() > 2 || number.find_first_not_of("0123456789") != std::string::npos) {
      throw InputError("write ipmi: for this machine's BMC, or ipmi://USER@HOST for another's");
    }
    if (!url.options.children.empty()) {
      url.options.children.front().refuse("this machine's own BMC needs no such option");
    }
    bmc_ = "/dev/ipmi" + number;
    arguments_ = {"-I", "open", "-d", number};
  }

  void choose_network(const SourceUrl& url) {
    const InstrumentAddress address = address_of(url, ipmi_port);
    bmc_ = address.endpoint.text();
    // A request is sent twice within the timeout, since UDP may lose it.
    const auto retry = std::max(1s, std::chrono::floor<std::chrono::seconds>(timeout_ / 2));
    arguments_ = {"-I",
                  "lanplus",
                  "-H",
                  address.endpoint.host,
                  "-p",
                  std::to_string(address.endpoint.port),
                  "-U",
                  address.user,
                  "-E",
                  "-N",
                  std::to_string(retry.count()),
                  "-R",
                  "2"};
    SettingReaders readers = password_.readers();
    readers["cipher"] = [this](const Setting& suite) {
      arguments_.insert(arguments_.end(), {"-C", std::to_string(suite.as(parse_integer, 1, 17))});
    };
    readers["privilege"] = [this](const Setting& level) {
      const std::string name = to_lower(level.text());
      if (name != "user" && name != "operator" && name != "administrator") {
        level.refuse("write user, operator or administrator");
      }
      arguments_.insert(arguments_.end(), {"-L", name});
    };
    read_entries(url.options, readers);
  }

  [[nodiscard]] bool has_said(std::string_view text) const {
    return shell_->errors().find(text) != std::string::npos;
  }

  [[noreturn]] void explain_failed_start() const {
    if (has_said("Could not open device")) {
      if (access(bmc_.c_str(), F_OK) == 0) {
        throw MeterError("permission denied for " + bmc_,
                         "run as root, or read the BMC over the network as ipmi://USER@HOST");
      }
      throw MeterError("there is no " + bmc_,
                       "if this machine has a BMC, load the kernel modules ipmi_si and ipmi_devintf");
    }
    if (has_said("RAKP 2 HMAC is invalid") || has_said("message indicates an error") ||
        has_said("Set Session Privilege Level")) {
      throw LoginRefused(fmt::format("the BMC at {} refused the login", bmc_),
                         "check the user and password_file=FILE, and add privilege=user for an account that "
                         "is not an administrator");
    }
    if (has_said("Error in open session response")) {
      throw MeterError(fmt::format("the BMC at {} would not open a session", bmc_),
                       "try cipher=3 or cipher=17, and check that it has a free session");
    }
    if (shell_->errors().empty() || has_said("Unable to establish") || has_said("Get Auth Capabilities") ||
        !shell_->has_exited()) {
      throw Failure("the BMC at {} gave no valid answer; check that IPMI over LAN is enabled there", bmc_);
    }
    shell_->fail("could not start");
  }

  Measurement ask_for_power() {
    shell_->forget_old_errors();
    shell_->send(fmt::format("{}\n", dcmi_power_command));
    if (!shell_->await_output(ipmitool_prompt, timeout_)) {
      const bool is_garbled = has_said("invalid authcode");
      shell_.reset();
      throw is_garbled
          ? Failure("the BMC at {} sent a damaged reply", bmc_)
          : Failure("the BMC at {} gave no valid answer within {}", bmc_, format_duration(timeout_));
    }
    std::string printed = shell_->take_output(0s);
    printed.resize(printed.find(ipmitool_prompt));
    // The shell echoes its input.
    printed.erase(0, printed.starts_with(dcmi_power_command) ? dcmi_power_command.size() : 0);
    if (trim(printed).empty()) {
      explain_failed_request();
    }
    return decode_dcmi_reply(printed);
  }

  /// ipmitool's last line ends as in "rsp=0xc1): Invalid command" if the BMC refused the request.
  [[noreturn]] void explain_failed_request() const {
    const std::string line = split(trim(shell_->errors()), '\n').back();
    if (line.find("rsp=0xc1") != std::string::npos) {
      throw MeterError(fmt::format("the BMC at {} has no DCMI power reading", bmc_),
                       "try redfish://, or read one of its sensors through exec:");
    }
    if (const std::size_t reason = line.find("): "); reason != std::string::npos) {
      throw Failure("the BMC at {} refused to give its power: {}", bmc_, line.substr(reason + 3));
    }
    throw Failure("the BMC at {} gave no valid answer", bmc_);
  }

  Nanoseconds timeout_;
  /// The BMC's address or device file, for messages.
  std::string bmc_;
  std::vector<std::string> arguments_;
  Secret password_{"password"};
  std::optional<ChildProcess> shell_;
};

}  // namespace

std::unique_ptr<Instrument> ipmi_instrument(const InstrumentSettings& settings) {
  return std::make_unique<IpmiInstrument>(settings);
}

}  // namespace wattbench
