#include <numeric>

#include "demo/demo.h"

std::string demo::describe_device() { return "CPU"; }

double demo::dot(const std::vector<float>& a, const std::vector<float>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}
