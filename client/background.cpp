#include "client/background.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>

#include "client/interrupt.hpp"
#include "client/journal.hpp"
#include "client/own_engine.hpp"
#include "daemon/api/messages/status.hpp"
#include "daemon/service/config.hpp"
#include "engine/session/campaign_lock.hpp"
#include "engine/session/campaign_run.hpp"
#include "engine/session/conclusion.hpp"
#include "report/json/results_json.hpp"
#include "store/campaigns/campaigns.hpp"
#include "store/readings/recordings.hpp"

namespace wattbench {
namespace {

/// So that the login that started it can end.
void leave_terminal() {
  setsid();
  const FileDescriptor nowhere(open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    dup2(nowhere.get(), stream);
  }
}

/// Whoever started it may be gone already.
void answer(FileDescriptor starter, const Json& reply) {
  const std::string text = to_text(reply);
  send(starter.get(), text.data(), text.size(), MSG_NOSIGNAL);
}

void host_in_background(Plan plan, Campaign campaign, const std::filesystem::path& file,
                        std::optional<Journal>& journal, FileDescriptor& starter) {
  const Interrupt interrupt;
  use_current_folder_as_disk(plan);
  const CampaignLock lock = CampaignLock::take();
  CampaignRun run(plan, plan.site);
  std::vector<NamedSource> sources = open_sources(plan.sources);
  Database database(file, Database::Access::durable);
  recover(database);
  describe_campaign(plan, campaign);
  const FileDescriptor announcement = announce_campaign(database, campaign.uuid);
  campaign.status = CampaignStatus::running;
  campaign.reason.clear();
  database.transaction([&] {
    save_campaign(database, campaign);
    journal.emplace(file, campaign.id);
  });
  const Notice notice = [&](const std::string& message) { journal->add(notice_event(message)); };
  Recorder recorder(file, notice);
  for (NamedSource& source : sources) {
    recorder.add(std::move(source));
  }
  answer(std::move(starter), to_json(campaign));
  run.run(
      {recorder, database, notice, [&](const Progress& progress) { journal->add(progress_event(progress)); },
       Config{}.patience, interrupt.token()},
      campaign);
}

Json await_answer(const FileDescriptor& child) {
  std::string text;
  std::array<char, 4096> bytes{};
  for (ssize_t count = 0; (count = read(child.get(), bytes.data(), bytes.size())) > 0;) {
    text.append(bytes.data(), static_cast<std::size_t>(count));
  }
  Json reply = Json::parse(text, nullptr, false);
  if (reply.contains("campaign")) {
    return reply;
  }
  if (!reply.contains("error")) {
    throw Failure("the background process died before it began the campaign");
  }
  if (reply.at("bad_input")) {
    throw InputError("{}", reply.at("error").get<std::string>());
  }
  throw Failure("{}", reply.at("error").get<std::string>());
}

}  // namespace

int run_in_background(const Plan& plan, const Campaign& campaign, const std::filesystem::path& file,
                      bool as_json) {
  std::array<int, 2> ends{};
  const pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? fork() : -1;
  if (child < 0) {
    throw Failure("cannot start a background process: {}", errno_text());
  }
  close(ends.at(child == 0 ? 0 : 1));
  FileDescriptor link(ends.at(child == 0 ? 1 : 0));
  if (child > 0) {
    const Json queued = await_answer(link);
    fmt::print("{}\n", as_json
                           ? to_text(queued, 2)
                           : fmt::format("Campaign {0} runs in the background. See `wattbench status --db "
                                         "{1}`, and later `wattbench results {0} --db {1}`.",
                                         queued.at("campaign").dump(), file.string()));
    return EXIT_SUCCESS;
  }
  leave_terminal();
  // It ends last, so whoever follows it then finds the database closed and the machine free.
  std::optional<Journal> journal;
  try {
    host_in_background(plan, campaign, file, journal, link);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    answer(std::move(link),
           {{"error", error.what()}, {"bad_input", dynamic_cast<const InputError*>(&error) != nullptr}});
    if (journal) {
      journal->add(notice_event(error.what()));
    }
    return EXIT_FAILURE;
  }
}

}  // namespace wattbench
