#include "backends/cpu/architecture.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "argot/backend.hpp"
#include "backends/llvm/unit.h"
#include "llvm-c/Target.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

namespace argot::cpu {
namespace {

constexpr char kTriple[] = "x86_64-unknown-linux-gnu";

void RegisterTarget() {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  });
}

// A virtual machine may lack what its processor's name promises, so each feature is stated.
llvm::SubtargetFeatures HostFeatures() {
  std::vector<std::string> names;
  for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
    names.push_back((feature.getValue() ? "+" : "-") + feature.getKey().str());
  }
  std::ranges::sort(names);
  llvm::SubtargetFeatures features;
  features.addFeaturesVector(names);
  return features;
}

}  // namespace

Architecture FindArchitecture(std::string_view name) {
  RegisterTarget();
  const bool is_native = name == kNativeArchitecture;
  const std::string processor(is_native ? std::string_view(llvm::sys::getHostCPUName()) : name);
  const std::string choices =
      "; use x86-64-v2, x86-64-v3, x86-64-v4, native, or the name of a "
      "processor such as znver4 or sapphirerapids";
  if (!llvmgen::IsKnownProcessor(kTriple, processor)) {
    throw backend::Error(ARGOT_STATUS_INVALID,
                         "unknown architecture '" + processor + "'" + choices);
  }

  llvm::SubtargetFeatures features = is_native ? HostFeatures() : llvm::SubtargetFeatures();
  const llvm::Triple triple(kTriple);
  std::string error;
  const std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
      llvm::TargetRegistry::lookupTarget(triple, error)
          ->createMCSubtargetInfo(triple, processor, features.getString()));
  const auto has = [&](const char* feature) { return subtarget->checkFeatures(feature); };
  // Without SSE 4.1, rounding would need the C library.
  if (!has("+64bit") || !has("+sse4.1")) {
    throw backend::Error(ARGOT_STATUS_UNSUPPORTED,
                         "the architecture '" + processor + "' is older than x86-64-v2" + choices);
  }

  const bool has_avx512 = has("+avx512f");
  const bool gathers_slowly =
      processor == "bdver4" || processor == "znver1" || processor == "znver2";
  const Capabilities capabilities = {.masked_memory = has("+avx"),
                                     .gather = has("+avx2") && !gathers_slowly,
                                     .scatter = has_avx512,
                                     .mask_registers = has_avx512,
                                     .fma = has("+fma"),
                                     .half_conversions = has("+f16c"),
                                     .vector_bits = has_avx512     ? 512U
                                                    : has("+avx2") ? 256U
                                                                   : 128U};
  // LLVM would otherwise put a branch around each lane's load.
  if (capabilities.gather) features.AddFeature("fast-gather");
  return {kTriple, processor, features.getString(), capabilities};
}

}  // namespace argot::cpu
