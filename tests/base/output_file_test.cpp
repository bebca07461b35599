#include "base/os/output_file.hpp"

#include <sys/resource.h>

#include <csignal>

#include "base/text/csv_output.hpp"
#include "base/text/text.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

using enum OutputFile::IfExists;
using OutputFiles = Sandbox;
using OutputFilesDeathTest = Sandbox;

TEST_F(OutputFiles, AppearWholeAndReplaceNothingUnasked) {
  OutputFile first(path("a.csv"), refuse);
  OutputFile rival(path("a.csv"), refuse);
  first.write("one");
  EXPECT_FALSE(exists(path("a.csv")));
  first.commit();
  EXPECT_THROW(rival.commit(), InputError);
  EXPECT_THROW(OutputFile(path("a.csv"), refuse), InputError);
  EXPECT_THROW(OutputFile(path("missing/a.csv"), replace), InputError);
  EXPECT_THROW(OutputFile(folder, replace), InputError);
  OutputFile(path("a.csv"), replace).write("abandoned");
  EXPECT_EQ(read_text(path("a.csv")), "one");

  create_symlink(path("a.csv"), path("link"));
  OutputFile forced(path("link"), replace);
  forced.write("two");
  forced.commit();
  EXPECT_EQ(read_text(path("a.csv")), "two");
}

TEST_F(OutputFilesDeathTest, LeaveNothingAfterCtrlCOrAFailedWrite) {
  GTEST_FLAG_SET(death_test_style, "fast");
  const auto old = write("a.csv", "old");
  const auto before = entries_of(folder);
  const auto interrupted = [&] {
    std::signal(SIGINT, SIG_DFL);
    OutputFile file(old, replace);
    file.write(std::string(100'000, 'x'));
    std::raise(SIGINT);
  };
  const auto out_of_room = [&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{10, 10};
    setrlimit(RLIMIT_FSIZE, &limit);
    try {
      OutputFile file(old, replace);
      file.write(std::string(100, 'x'));
      file.commit();
    } catch (const Failure&) {
      std::_Exit(3);
    }
  };
  EXPECT_EXIT(interrupted(), testing::KilledBySignal(SIGINT), "");
  EXPECT_EXIT(out_of_room(), testing::ExitedWithCode(3), "");
  EXPECT_EQ(entries_of(folder), before);
  EXPECT_EQ(read_text(old), "old");
}

TEST(CsvCells, KeepTextAsTextAndNumbersAsNumbers) {
  EXPECT_EQ(csv_row({"-0.7", "1e-3", "", "a,\"b\"\nc"}), "-0.7,1e-3,,\"a,\"\"b\"\"\nc\"\n");
  for (const std::string text : {"=1+1", "-2+3", "+A1", "@SUM(A1)", " =1", "\t1", "-inf"}) {
    EXPECT_EQ(csv_cell(text), "\"'" + text + "\"");
  }
}

}  // namespace
}  // namespace wattbench::test
