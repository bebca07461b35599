#include "base/text/text.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

constexpr const char* two_kernels = R"(
kernel void fill(global float* a, int n) {
  for (int k = 0; k < n; ++k) a[k * get_global_size(0) + get_global_id(0)] = 0;
}
kernel void count(global int* c, uchar step) { atomic_add(c, step); }
)";

class MapFeatures : public Sandbox {
 protected:
  static Words command(Words words) {
    words.insert(words.begin(), {"map", "features"});
    return words;
  }
  [[nodiscard]] Json features_of(const Words& words) const {
    return json_of(command(words)).at("kernels").at(0).at("features");
  }
};

TEST_F(MapFeatures, ShowsEveryKernelOfAFile) {
  write("two.cl", two_kernels);
  const Outcome outcome = run(command({"two.cl"}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("feature +fill +count\n"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("\ncoalesced_accesses +10 +0\n"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("\natomics +0 +1\n"));
  EXPECT_THAT(outcome.err, HasSubstr("--arg"));
}

TEST_F(MapFeatures, TakesTheLaunchFromOptions) {
  write("two.cl", two_kernels);
  const Json features = features_of({"two.cl", "--kernel", "fill", "--global", "1Ki x 3", "--local", "16X1",
                                     "--transfer", "2MB", "--arg", "n=2Ki"});
  EXPECT_EQ(features["work_items"], 3072);
  EXPECT_EQ(features["group_size"], 16);
  EXPECT_EQ(features["transfer_bytes"], 2'000'000);
  EXPECT_EQ(features["total_global_bytes"], 3072 * 2048 * 4);
  EXPECT_EQ(features["unknown_loops"], 0);
}

TEST_F(MapFeatures, TakesTheLaunchFromASweepsDescription) {
  const Json saxpy = features_of({PROJECT_FOLDER "/docs/examples/saxpy.cl", "--global", "1000"});
  EXPECT_EQ(saxpy["transfer_bytes"], 3 * 4000);
  EXPECT_EQ(saxpy["group_size"], 64);

  // Each of 256 steps multiplies and adds eight vectors.
  const Json matmul = features_of({"matmul", "--global", "32"});
  EXPECT_EQ(matmul["work_items"], 1024);
  EXPECT_EQ(matmul["vector_float_ops"], 256 * 8 * 2);
  EXPECT_EQ(features_of({"integrate"})["divisions"], 1024 + 2);
  EXPECT_EQ(features_of({"stream"})["coalesced_accesses"], 3);
}

TEST_F(MapFeatures, ReadsSourcesAsTheyAreSavedAndBuilt) {
  write("my kernels/beside.h", "#define BESIDE 2\r\n");
  write("my kernels/include/below.h", "\xef\xbb\xbf#define BELOW 3\n");
  write("my kernels/first.cl", "#define ELEVEN 11\n");
  write("my kernels/k.cl",
        "\xef\xbb\xbf#include \"beside.h\"\r\n#include <below.h>\r\n// caf\xe9\r\n#define ALL BESIDE * "
        "\\\r\n BELOW\r\n"
        "kernel void k(global int* c) { for (int k = 0; k < ALL * FIVE * SEVEN * ELEVEN * ONE; ++k) "
        "atomic_inc(c); }");
  EXPECT_EQ(
      features_of(
          {"my kernels/k.cl", "--define", "FIVE=(2 + 3)", "-DONE", "--options",
           "-D SEVEN=7 -Iinclude -cl-mad-enable -cl-nv-arch sm_90 -Werror -include first.cl"})["atomics"],
      2310);
}

TEST_F(MapFeatures, RefusesBadInputWithItsCause) {
  write("two.cl", two_kernels);
  write("bad.cl", "kernel void k(global int* c) {\n  c[0] = missing;\n}\n");
  write("empty.cl", "");
  write("wide.cl", std::string("\xff\xfek\0e\0", 6));
  expect_refusal(command({"bad.cl"}), {"bad.cl:2:10: error: use of undeclared identifier 'missing'", "^"});
  expect_refusal(command({}), {"name the kernel's file"});
  expect_refusal(command({"absent.cl"}), {"cannot read", "absent.cl"});
  expect_refusal(command({"empty.cl"}), {"defines no kernel"});
  expect_refusal(command({"wide.cl"}), {"not UTF-8"});
  expect_refusal(command({"two.cl", "--kernel", "Fill"}), {"no kernel", "fill, count"});
  expect_refusal(command({"two.cl", "--arg", "n=1"}), {"--kernel", "fill, count"});
  expect_refusal(command({"two.cl", "--kernel", "fill", "--arg", "m=1"}), {"no parameter", "a, n"});
  expect_refusal(command({"two.cl", "--kernel", "fill", "--arg", "n=1.5"}), {"type int"});
  expect_refusal(command({"two.cl", "--kernel", "fill", "--arg", "a=1"}), {"type float*"});
  expect_refusal(command({"two.cl", "--kernel", "count", "--arg", "1=256"}), {"type uchar"});
  expect_refusal(command({"two.cl", "--arg", "n"}), {"--arg", "n=1000"});
  expect_refusal(command({"two.cl", "--global", "1,024"}), {"--global", "1024x768"});
  expect_refusal(command({"two.cl", "--global", "0"}), {"--global"});
  expect_refusal(command({"two.cl", "--global", "8x8", "--local", "4"}), {"2 dimensions"});
  expect_refusal(command({"two.cl", "--transfer", "lots"}), {"--transfer"});
  expect_refusal(command({"two.cl", "--options", "N=1"}), {"-DNAME=VALUE"});
  expect_refusal(command({"two.cl", "--options=-cl-std=CL9"}), {"CL9"});
  expect_refusal(command({"matmul", "--global", "8x16"}), {"give one number"});
  expect_refusal({"map"}, {"name a command", "wattbench map", "features"});
}

TEST_F(MapFeatures, SaysHowToGetTheMissingProgram) {
  write("two.cl", two_kernels);
  std::filesystem::copy(PROGRAM_FOLDER "/wattbench", path("wattbench"));
  const Outcome outcome =
      launch("env", {"PATH=" + folder.string(), "wattbench", "map", "features", "two.cl"})->wait();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("scripts/package wattbench-features"));
  EXPECT_THAT(launch("env", {"PATH=" + folder.string(), "wattbench", "doctor"})->wait().out,
              HasSubstr("wattbench-features is missing"));
}

TEST_F(MapFeatures, IsInTheManualPageAndCompletions) {
  const std::string reference = PROGRAM_FOLDER "/../cli/";
  EXPECT_THAT(read_text(reference + "wattbench.1").value_or(""), HasSubstr(".SS map features\n"));
  const auto completed = [&](const Words& typed) {
    Words line{
        "-c",
        R"(source "$0"; COMP_WORDS=(wattbench "$@"); COMP_CWORD=$#; _wattbench - "${!#}"; echo "${COMPREPLY[*]}")",
        reference + "wattbench.bash"};
    line.insert(line.end(), typed.begin(), typed.end());
    return launch("bash", line)->wait().out;
  };
  EXPECT_EQ(completed({"ma"}), "map mark\n");
  EXPECT_EQ(completed({"map", "f"}), "features\n");
  EXPECT_EQ(completed({"map", "features", "k.cl", "--tr"}), "--transfer\n");
  EXPECT_EQ(completed({"sweep", "--glo"}), "--global\n");
  EXPECT_EQ(completed({"map", "features", ""}), "\n");
}

}  // namespace
}  // namespace wattbench::test
