#include "tests/support/sandbox.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "base/os/process_stat.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench::test {

namespace fs = std::filesystem;

bool eventually(const std::function<bool()>& holds) {
  const Instant deadline = BootClock::now() + test_timeout;
  const auto holds_yet = [&] {
    try {
      return holds();
    } catch (const NotStored&) {
      return false;
    }
  };
  while (!holds_yet()) {
    if (BootClock::now() > deadline) {
      return false;
    }
    std::this_thread::sleep_for(20ms);
  }
  return true;
}

Outcome Program::wait(Nanoseconds limit) {
  await_exit(limit);
  EXPECT_THAT(errors(), Not(HasSubstr("Sanitizer")));
  return {exit_status().value_or(-1), output(), errors()};
}

Outcome Program::interrupt() {
  signal(SIGINT);
  return wait();
}

bool Program::has_said(const std::string& text) const {
  const auto has = [&] { return errors().find(text) != std::string::npos; };
  return eventually([&] { return has() || has_exited(); }) && has();
}

Workspace::Workspace() {
  // Disk loads need a real drive, and /tmp is often held in memory.
  std::string name = "/var/tmp/wattbench-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::runtime_error("cannot make a folder in /var/tmp");
  }
  folder = name;
  environment = {"WATTBENCH_LOCK=" + name, "WATTBENCH_SOCKET=" + path("socket").string(),
                 "XDG_STATE_HOME=" + path("state").string()};
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

fs::path Workspace::write(const std::string& name, const std::string& text) const {
  fs::create_directories(path(name).parent_path());
  if (!(std::ofstream(path(name), std::ios::binary) << text << std::flush)) {
    throw std::runtime_error("cannot write " + path(name).string());
  }
  return path(name);
}

std::unique_ptr<Program> Workspace::launch(const std::string& program, const Words& arguments) const {
  Words line{"--chdir", folder};
  line.insert(line.end(), environment.begin(), environment.end());
  line.push_back(find_program(program, program));
  line.insert(line.end(), arguments.begin(), arguments.end());
  return std::make_unique<Program>("/usr/bin/env", line);
}

Outcome Workspace::run_without_privilege(const Words& arguments) const {
  Words line = geteuid() == 0 ? Words{"--bounding-set=-dac_override,-dac_read_search"} : Words{};
  line.push_back(find_program("wattbench", ""));
  line.insert(line.end(), arguments.begin(), arguments.end());
  return launch("setpriv", line)->wait();
}

Json Workspace::json_of(Words arguments) const {
  arguments.emplace_back("--json");
  const Outcome outcome = run(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.json();
}

void Workspace::expect_refusal(const Words& arguments, const Words& texts) const {
  const Outcome outcome = run(arguments);
  EXPECT_EQ(outcome.status, 2) << join(arguments, " ") << '\n' << outcome.err;
  EXPECT_EQ(outcome.out, "");
  for (const std::string& text : texts) {
    EXPECT_THAT(outcome.err, HasSubstr(text));
  }
}

Json Workspace::rows(const std::string& sql) const {
  Json all = Json::array();
  try {
    const SQLite::Database file(path(database).string(), SQLite::OPEN_READONLY, 10'000);
    for (SQLite::Statement query(file, sql); query.executeStep();) {
      Json& row = all.emplace_back(Json::array());
      for (int index = 0; index < query.getColumnCount(); ++index) {
        const SQLite::Column column = query.getColumn(index);
        if (column.isText()) {
          row.push_back(column.getString());
        } else {
          row.push_back(column.isNull() ? Json(nullptr) : Json(column.getDouble()));
        }
      }
    }
  } catch (const SQLite::Exception& error) {
    const std::string message = fmt::format("{}: {}", error.what(), sql);
    if (error.getErrorCode() == SQLITE_CANTOPEN || message.starts_with("no such table")) {
      throw NotStored(message);
    }
    throw std::runtime_error(message);
  }
  return all;
}

double Workspace::number(const std::string& sql) const {
  const Json all = rows(sql);
  if (all.empty() || all[0][0].is_null()) {
    throw NotStored("no value: " + sql);
  }
  return all[0][0].get<double>();
}

bool Workspace::await_rows(const std::string& from_where, double least) const {
  return eventually([&] { return number("SELECT count(*) FROM " + from_where) >= least; });
}

bool Workspace::await_readings_after_mark(const std::string& channel, double least) const {
  return await_rows(
      fmt::format("readings WHERE channel = '{}' AND arrived_s > (SELECT max(start_s) FROM phases)", channel),
      least);
}

std::unique_ptr<Program> Workspace::start_meter(const std::string& model, const Words& options) const {
  Words line{"simulate", "--model", write("model.toml", model)};
  const Words link{"--link", path("meter")};
  const Words& outlet = options.empty() ? link : options;
  line.insert(line.end(), outlet.begin(), outlet.end());
  auto meter = start(line);
  EXPECT_TRUE(meter->await_output("\n", test_timeout)) << meter->errors();
  return meter;
}

Json row_of(const Json& rows, const std::string& condition, const std::string& baseline) {
  for (const Json& row : rows) {
    if (row.at("condition") == condition && row.value("baseline", baseline) == baseline) {
      return row;
    }
  }
  throw std::runtime_error("no row for " + condition + " in " + rows.dump());
}

std::vector<int> descendants(int ancestor, const std::string& name_start) {
  std::vector<int> found;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const auto pid = static_cast<int>(to_number(entry.path().filename().string()).value_or(0));
    auto stat = stat_of(pid);
    if (!stat || stat->is_zombie || !stat->name.starts_with(name_start)) {
      continue;
    }
    while (stat && stat->parent != ancestor) {
      stat = stat_of(stat->parent);
    }
    if (stat) {
      found.push_back(pid);
    }
  }
  return found;
}

bool is_running(int pid) {
  const auto stat = stat_of(pid);
  return stat && !stat->is_zombie;
}

}  // namespace wattbench::test
