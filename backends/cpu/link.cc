#include "backends/cpu/link.h"

#include <mutex>

#include "backends/llvm/link.h"

ARGOT_OMIT_LLVM_TARGET(AMDGPU);

namespace argot::cpu {
namespace {

std::shared_mutex& LlvmOptions() {
  static std::shared_mutex mutex;
  return mutex;
}

}  // namespace

std::string LinkSharedLibrary(std::string_view object) {
  const std::scoped_lock lock(LlvmOptions());
  // Debuggers unwind through the first, and perf tells libraries apart by the second.
  return llvmgen::LinkShared(object, {"--eh-frame-hdr", "--build-id=sha1"});
}

std::shared_lock<std::shared_mutex> KeepLinkerOut() { return std::shared_lock(LlvmOptions()); }

}  // namespace argot::cpu
