#include <cstdio>
#include <exception>
#include <string_view>

#include "demo/demo.h"

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "--version") {
    std::puts("demo-dot 1.0.0");
    return 0;
  }
  try {
    constexpr int size = 100000;
    const std::string device = demo::describe_device();
    const double result = demo::dot(std::vector<float>(size, 2), std::vector<float>(size, 3));
    std::printf("%s: dot = %.0f\n", device.c_str(), result);
    return result == 6.0 * size ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "demo-dot: %s\n", error.what());
    return 1;
  }
}
