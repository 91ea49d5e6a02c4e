#include "backends/cpu/architecture.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "argot/backend.hpp"
#include "backends/cpu/launch/features.h"
#include "backends/llvm/unit.h"
#include "llvm-c/Target.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/CodeGen/MachineScheduler.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/TargetParser/Host.h"

namespace argot::cpu {
namespace {

constexpr char kX86[] = "x86_64-unknown-linux-gnu";
constexpr char kArm[] = "aarch64-unknown-linux-gnu";
constexpr char kChoices[] =
    "; use x86-64-v2, x86-64-v3, x86-64-v4, neon, sve, native, or the name of a processor such as "
    "znver4 or neoverse-v2";

struct Feature {
  int bit;
  std::string_view name;
};
#define ARGOT_FEATURE(bit, name) {bit, name},
constexpr Feature kX86Features[] = {ARGOT_CPU_X86_FEATURES(ARGOT_FEATURE)};
constexpr Feature kArmFeatures[] = {ARGOT_CPU_ARM_FEATURES(ARGOT_FEATURE)};
#undef ARGOT_FEATURE

void RegisterX86() {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    // A wave is several registers wide. Scheduled from the top, their chains stay interleaved.
    // It is made the default, since the linker resets every option to that.
    llvm::PreRADirection.setInitialValue(llvm::MISched::TopDown);
    // Here too, since LLVM's list of targets may not grow while another thread reads it.
    LLVMInitializeAArch64TargetInfo();
  });
}

void RegisterArm() {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
  });
}

// Gives an architecture those of `table` that LLVM says its processor has, and that `allowed` does.
class FeatureSet {
 public:
  FeatureSet(Architecture& architecture, std::span<const Feature> table,
             const std::string& processor, const char* more, uint64_t allowed) {
    const llvm::Triple triple(architecture.triple);
    std::string error;
    const std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
        llvm::TargetRegistry::lookupTarget(triple, error)
            ->createMCSubtargetInfo(triple, processor, more));
    for (const Feature& feature : table) {
      const std::string flag = "+" + std::string(feature.name);
      if ((allowed >> feature.bit & 1) == 0 || !subtarget->checkFeatures(flag)) continue;
      architecture.features += (names_.empty() ? "" : ",") + flag;
      architecture.feature_bits |= uint64_t{1} << feature.bit;
      names_.push_back(feature.name);
    }
  }

  bool operator()(std::string_view name) const { return std::ranges::count(names_, name) != 0; }

 private:
  std::vector<std::string_view> names_;
};

Architecture ForX86(const std::string& name, bool is_native) {
  Architecture x86 = {
      .name = name, .label = name, .triple = kX86, .baseline = "x86-64", .tuning = name};
  // A virtual machine may lack what its processor's name promises, and LLVM may not know the name.
  const FeatureSet has(x86, kX86Features, is_native ? "icelake-server" : name, "",
                       is_native ? argot_cpu_host_features() : ~uint64_t{0});
  // Without SSE 4.1, rounding would need the C library.
  if (!has("sse4.1")) {
    throw backend::Error(ARGOT_STATUS_UNSUPPORTED,
                         "the architecture '" + name + "' is older than x86-64-v2" + kChoices);
  }
  // Their gathers and masked stores are microcode.
  const bool is_early_amd =
      name == "bdver4" || name == "znver1" || name == "znver2" || name == "znver3";
  // Since the microcode that mends Downfall, nothing overlaps with their gathers.
  const bool has_fenced_gathers =
      llvm::is_contained({"skylake", "skylake-avx512", "skx", "cascadelake", "cooperlake",
                          "icelake-client", "icelake-server", "tigerlake", "rocketlake"},
                         std::string_view(name));
  x86.capabilities = {.masked_memory = has("avx"),
                      .gather = has("avx2") && !is_early_amd && !has_fenced_gathers,
                      .scatter = has("avx512f"),
                      .slow_masked_stores = is_early_amd,
                      .mask_registers = has("avx512f"),
                      .fma = has("fma"),
                      .half_conversions = has("f16c"),
                      .streaming_stores = true,
                      .vector_bits = has("avx512f") ? 512U
                                     : has("avx2")  ? 256U
                                                    : 128U};
  // LLVM would otherwise put a branch around each lane's load.
  if (x86.capabilities.gather) x86.features += ",+fast-gather";
  return x86;
}

// A wave has a fixed number of lanes, so SVE gets a version for each length that it can use.
std::vector<Architecture> ForArm(const std::string& name) {
  const bool is_level = name == "neon" || name == "sve";
  Architecture arm = {.name = name,
                      .label = name,
                      .triple = kArm,
                      .baseline = "generic",
                      .tuning = is_level ? "generic" : name};
  const FeatureSet has(arm, kArmFeatures, arm.tuning, name == "sve" ? "+neon,+lse,+sve" : "+neon",
                       ~uint64_t{0});
  arm.capabilities = {.fma = true, .half_conversions = true};
  if (!has("sve")) return {arm};

  std::vector<Architecture> versions;
  for (const unsigned bits : {512, 256, 128}) {
    Architecture& version = versions.emplace_back(arm);
    version.label += "_" + std::to_string(bits);
    if (bits >= 256) version.feature_bits |= uint64_t{1} << ARGOT_CPU_SVE_256;
    if (bits >= 512) version.feature_bits |= uint64_t{1} << ARGOT_CPU_SVE_512;
    Capabilities& capabilities = version.capabilities;
    capabilities.masked_memory = capabilities.is_scalable = true;
    // At 128 bits LLVM uses NEON for all but masked loads and stores.
    capabilities.gather = capabilities.scatter = bits > 128;
    capabilities.vector_bits = bits;
  }
  return versions;
}

std::vector<Architecture> VersionsOf(const std::string& name) {
  RegisterX86();
  if (name == kNativeArchitecture) return {ForX86(std::string(llvm::sys::getHostCPUName()), true)};
  if (llvmgen::IsKnownProcessor(kX86, name)) return {ForX86(name, false)};
  RegisterArm();
  if (name == "neon" || name == "sve" || llvmgen::IsKnownProcessor(kArm, name)) return ForArm(name);
  throw backend::Error(ARGOT_STATUS_INVALID, "unknown architecture '" + name + "'" + kChoices);
}

}  // namespace

std::vector<Architecture> FindArchitectures(std::string_view names) {
  llvm::SmallVector<llvm::StringRef> list;
  llvm::StringRef(names).split(list, ',');
  std::vector<Architecture> all;
  for (const llvm::StringRef name : list) {
    for (Architecture& version : VersionsOf(name.str())) {
      if (!all.empty() && version.triple != all[0].triple) {
        throw backend::Error(ARGOT_STATUS_INVALID, "one object can't hold both '" + all[0].name +
                                                       "' and '" + version.name +
                                                       "': one is x86 and the other Arm");
      }
      std::ranges::replace(version.label, '-', '_');
      if (std::ranges::count(all, version.label, &Architecture::label) == 0)
        all.push_back(std::move(version));
    }
  }
  std::ranges::stable_sort(all, std::greater(), [](const Architecture& version) {
    return std::pair(version.capabilities.vector_bits, std::popcount(version.feature_bits));
  });
  return all;
}

}  // namespace argot::cpu
