#include "base/text/text.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;

class BashCompletion : public Sandbox {
 protected:
  /// What Tab offers for the last of these words.
  [[nodiscard]] Words offered_for(const Words& typed) const {
    Words arguments{"-c", R"(source "$0"; COMP_WORDS=(wattbench "$@"); COMP_CWORD=$#
                             _wattbench wattbench "${COMP_WORDS[-1]}"; echo "${COMPREPLY[*]}")",
                    BASH_COMPLETIONS};
    arguments.insert(arguments.end(), typed.begin(), typed.end());
    const Outcome outcome = launch("bash", arguments)->wait();
    EXPECT_EQ(outcome.err, "");
    Words offered = split(trim(outcome.out), ' ');
    std::erase(offered, "");
    return offered;
  }
};

TEST_F(BashCompletion, OffersCommandsSubcommandsAndTheirOwnOptions) {
  EXPECT_THAT(offered_for({""}), IsSupersetOf({"run", "map", "report"}));
  EXPECT_THAT(offered_for({"--v"}), ElementsAre("--version"));
  EXPECT_THAT(offered_for({"map", "tr"}), ElementsAre("train"));
  EXPECT_THAT(offered_for({"map", "rank", "k.cl", "--glo"}), ElementsAre("--global"));
  EXPECT_THAT(offered_for({"run", "--glo"}), IsEmpty());
}

TEST_F(BashCompletion, LeavesFileNamesToTheShell) {
  EXPECT_THAT(offered_for({"import", "re"}), IsEmpty());
  EXPECT_THAT(offered_for({"map", "rank", "tr"}), IsEmpty());
}

}  // namespace
}  // namespace wattbench::test
