#include "audit/audit.hpp"
#include "checks/audit_request.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

void expect_promise_kept(const config::Profile& profile, const Version& toolkit) {
  SCOPED_TRACE(profile.name + " with CUDA " + to_string(toolkit));
  const config::Variant variant{.cpu = profile.name == "jetson" ? Cpu::arm64 : Cpu::x64,
                                .uses_cuda = true,
                                .cuda = toolkit,
                                .profile = profile,
                                .gates = {800, 890, 900}};
  const plan::Pins pins = plan::pin_variant(variant);
  EXPECT_THAT(rules_of(pins.findings), IsEmpty());
  const audit::Report report = audit::audit_list(checks::request_for(variant, pins));
  EXPECT_FALSE(has_errors(report.findings));
  std::size_t native = 0;
  for (const audit::Verdict& verdict : report.gpus) {
    if (verdict.promised && verdict.status == audit::Status::native) ++native;
    if (verdict.status == audit::Status::none) continue;
    for (const int gate : {80, 89, 90}) {
      EXPECT_EQ(verdict.gpu >= gate, verdict.image.value().source.number >= gate) << verdict.gpu;
    }
    EXPECT_FALSE(verdict.promised && verdict.degraded) << verdict.gpu;
  }
  EXPECT_EQ(native, pins.gpus.size());
}

TEST(ShippedProfiles, KeepTheirPromiseNativelyWithEveryToolkit) {
  for (const config::Profile& profile : config::built_in_profiles()) {
    for (const auto& [toolkit, pin] : profile.pins) expect_promise_kept(profile, toolkit);
  }
}

}  // namespace
}  // namespace cuship::test
