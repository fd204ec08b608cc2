#pragma once

#include <string>
#include <vector>

namespace demo {

/// Where the work is done, and with which code. Throws std::runtime_error if there is no usable GPU.
std::string describe_device();

/// The dot product of two vectors of one length.
double dot(const std::vector<float>& a, const std::vector<float>& b);

}  // namespace demo
