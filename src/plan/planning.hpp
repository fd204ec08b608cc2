#pragma once

// The steps of make_plan(), for this folder's own use.

#include "plan/plan.hpp"

namespace cuship::plan {

/// Everything that does not depend on how the project is built. It comes first.
void plan_compiles(CompilePlan& plan);

// The two kinds of build. Each adds its steps, environment, reasons and findings.
void plan_cmake_steps(Plan& plan);
void plan_command_steps(Plan& plan);

/// The one step of `cuship exec`.
void plan_exec_step(CompilePlan& plan, const Strings& argv, bool gives_jobs);

/// Leads the build to the sysroot's compilers, if it has one.
void plan_sysroot(Plan& plan);

/// The command that builds a wheel where the variant has none of its own.
Strings plan_pip_wheel(Plan& plan);
/// pip's own build isolation would hide the chosen torch and install another. This command takes its place.
Strings requirements_command(const Plan& plan);
Strings sdist_command(const Plan& plan);
/// conda-forge's torch looks for CUDA's headers only in its own environment, which has none. This puts the
/// toolkit's on the C++ compiler's path.
void offer_cuda_headers(Plan& plan);
/// What the steps for one Python get besides. `inherited_path` is the end of the plan's PATH that is not
/// cuship's.
Environment python_variables(const Plan& plan, const host::Python& python, const std::string& inherited_path);
std::string python_program(const host::Python& python);
/// Adds the reasons that name the Pythons and auditwheel.
void explain_wheels(Plan& plan);

void plan_artifacts(Plan& plan);
/// The parts that the variant's `split` gives with the pinned list.
std::vector<Part> parts_of(const Plan& plan);
std::vector<Step> hook_steps(const Plan& plan, const Part& part);

/// The runs of `cmake --install` that fill the stage.
std::vector<Step> install_steps(const Plan& plan);

}  // namespace cuship::plan
