#include "backends/cpu/launch/choose.h"

#include <bit>
#include <cstdlib>
#include <string>
#include <string_view>

#include "backends/cpu/launch/features.h"

namespace argot::cpu {
namespace {

const char* FeatureName(int number) {
  switch (number) {
#define ARGOT_NAME(bit, name) \
  case bit:                   \
    return name;
    ARGOT_CPU_X86_FEATURES(ARGOT_NAME)
    ARGOT_CPU_ARM_FEATURES(ARGOT_NAME)
#undef ARGOT_NAME
    case ARGOT_CPU_SVE_256:
    case ARGOT_CPU_SVE_512:
      return "longer SVE vectors";
    default:
      return "a feature that this library does not know";
  }
}

std::string Explain(const ArgotCpuKernel& kernel, uint64_t features, const char* forced) {
  std::string names;
  const ArgotCpuKernel* plainest = nullptr;
  for (const ArgotCpuKernel* version = &kernel; version != nullptr; version = version->next) {
    const std::string_view name = version->architecture;
    if (forced == nullptr || name == forced) plainest = version;
    if (version->next != nullptr && name == version->next->architecture) continue;
    names.append(names.empty() ? "" : ", ").append(name);
  }
  const std::string start = forced == nullptr
                                ? "no version of the kernel can run here: "
                                : "ARGOT_CPU_ARCH is '" + std::string(forced) + "', but ";
  if (plainest == nullptr) return start + "the kernel was compiled only for " + names;
  return start + plainest->architecture + " needs " +
         FeatureName(std::countr_zero(plainest->features & ~features)) +
         ", which this processor lacks";
}

}  // namespace

const char* ForcedArchitecture() {
  // Never destroyed, since a launch may come from another object's destructor.
  static const std::string* const forced = [] {
    const char* name = std::getenv("ARGOT_CPU_ARCH");
    return new std::string(name == nullptr ? "" : name);
  }();
  return forced->empty() || *forced == "native" ? nullptr : forced->c_str();
}

const ArgotCpuKernel& ChooseVersion(const ArgotCpuKernel& kernel, uint64_t features,
                                    const char* forced) {
  if (kernel.version != ARGOT_CPU_ABI_VERSION) {
    throw NoVersionError("the kernel was compiled by another version of Argot");
  }
  const ArgotCpuKernel* chosen = argot_cpu_choose(&kernel, features, forced);
  if (chosen == nullptr) throw NoVersionError(Explain(kernel, features, forced));
  return *chosen;
}

const ArgotCpuKernel& ChooseVersion(const ArgotCpuKernel& kernel) {
  static const uint64_t features = argot_cpu_host_features();
  return ChooseVersion(kernel, features, ForcedArchitecture());
}

}  // namespace argot::cpu
