#include "cuda/removals.hpp"

#include "support/support.hpp"

namespace cuship::test {

TEST(Removals, AHeaderIsKnownByItsWholePath) {
  const auto removal_for = [](const std::string& header) {
    return cuda::removal_in("src/k.cu:1:10: fatal error: " + header + ": No such file or directory");
  };
  EXPECT_EQ(to_string(removal_for("nvToolsExt.h").value().last), "12.8");
  EXPECT_FALSE(removal_for("nvtx3/nvToolsExt.h"));
}

}  // namespace cuship::test
