#pragma once

#include <string>

#include "config/survey.hpp"
#include "cuda/platform.hpp"

namespace cuship::config {

struct StarterOptions {
  std::string source;  ///< The project's folder, from the matrix's.
  std::string schema;  ///< The JSON Schema, from the matrix's folder.
  std::string cuda = "host";
  std::string profile;  ///< Empty: the survey's.
  Os os = Os::linux_os;
  Cpu cpu = Cpu::x64;
};

/// A short, commented matrix for the project.
std::string starter_matrix(const Survey& survey, const StarterOptions& options);

/// schemas/matrix.schema.json
std::string matrix_schema();

}  // namespace cuship::config
