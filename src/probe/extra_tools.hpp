#pragma once

// What a variant needs besides its toolkit: build tools, Pythons, torch, auditwheel, patchelf, and a sysroot
// for an old glibc.

#include "plan/plan.hpp"

namespace cuship::probe {

/// `sysroot` decides. Without that key, a variant has one if it promises a glibc before 2.34, which no
/// program that is linked against a later one can keep, this machine's is newer, and the variant names no
/// compiler.
bool wants_sysroot(const config::Variant& variant, const Environment& preset = {});

/// Sets the Pythons, auditwheel, patchelf and sysroot of `facts`, whose toolkit and preset must be set. `env`
/// decides which programs are found.
void probe_extra_tools(const config::Variant& variant, const fs::path& source, const Environment& env,
                       plan::Facts& facts);

/// Installs those that `facts` lack.
void install_extra_tools(const config::Variant& variant, const fs::path& source, const plan::Facts& facts,
                         const host::InstallLog& log);

/// Whether install_extra_tools() may have more to install than build tools.
bool may_need_extra_tools(const config::Variant& variant);

}  // namespace cuship::probe
