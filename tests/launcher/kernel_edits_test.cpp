#include "launcher/kernel_edits.hpp"

#include "support/support.hpp"

namespace cuship::test {
namespace {

constexpr const char* text_with_kernels = R"(# 1 "k.cu"
# 1 "common.h" 1
enum Kind { first, second };
constexpr int tile = 32;
constexpr int unused_constant = 5;
struct Item { float value; };
struct Context { int device; };
static __attribute__((device)) float twist(Item item) { return item.value * tile; }
static __attribute__((device)) float unused_function() { return 7; }
template <int N> __attribute__((global)) void k(Item* p) { p->value = twist(*p) * N + second; }
# 2 "k.cu" 2
void launch(Context& context, Item* p) { log("start"); k<4><<<1, 1>>>(p); }
)";

bool seems_to_change_kernels(const std::string& from, const std::string& to) {
  EXPECT_THAT(text_with_kernels, HasSubstr(from));
  return launcher::edit_seems_to_change_kernels(text_with_kernels, replace_all(text_with_kernels, from, to));
}

}  // namespace

TEST(KernelEdits, ThoseThatNoKernelReachesAreWorthAFingerprint) {
  EXPECT_FALSE(seems_to_change_kernels("struct Item", "int declared(int);\nstruct Item"));
  EXPECT_FALSE(seems_to_change_kernels("int device;", "int device; bool more;"));
  EXPECT_FALSE(seems_to_change_kernels("second }", "second, third }"));
  EXPECT_FALSE(seems_to_change_kernels("= 5", "= 6"));
  EXPECT_FALSE(seems_to_change_kernels("return 7", "return 8"));
  EXPECT_FALSE(seems_to_change_kernels("start", "begin"));
}

TEST(KernelEdits, ThoseThatOneReachesAreNot) {
  EXPECT_TRUE(seems_to_change_kernels("* N", "/ N"));
  EXPECT_TRUE(seems_to_change_kernels("= 32", "= 64"));
  EXPECT_TRUE(seems_to_change_kernels("float value;", "double value;"));
  EXPECT_TRUE(seems_to_change_kernels("first,", "first, between,"));
  EXPECT_TRUE(seems_to_change_kernels("k<4>", "k<8>"));
  EXPECT_TRUE(seems_to_change_kernels("void launch", "__attribute__((global)) void more() {}\nvoid launch"));
}

TEST(KernelEdits, ATextThatIsCutShortAnywhereIsStillRead) {
  const std::string_view whole = text_with_kernels;
  for (std::size_t size = 0; size < whole.find("template"); ++size)
    EXPECT_TRUE(launcher::edit_seems_to_change_kernels(whole, whole.substr(0, size))) << size;
  for (std::size_t size = 0; size <= whole.size(); ++size)
    EXPECT_FALSE(launcher::edit_seems_to_change_kernels(whole.substr(0, size), whole.substr(0, size)))
        << size;
}

}  // namespace cuship::test
