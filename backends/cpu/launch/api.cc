// The functions of argot/cpu.h.
#include <array>
#include <atomic>
#include <cstdio>
#include <exception>
#include <map>
#include <mutex>

#include "argot/cpu.h"
#include "backends/cpu/launch/choose.h"
#include "backends/cpu/launch/launcher.h"

namespace argot::cpu {
namespace {

thread_local std::array<char, 512> last_error = {};
std::atomic<uint32_t> thread_limit = 0;

int Fail(int status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

// Launchers are never destroyed: another thread may be in one, even as the program exits.
Launcher& CurrentLauncher() {
  thread_local Launcher* launcher = nullptr;
  thread_local uint32_t its_limit = 0;
  if (const uint32_t limit = thread_limit; launcher == nullptr || limit != its_limit) {
    static std::mutex mutex;
    static auto* const launchers = new std::map<uint32_t, Launcher>;
    const std::scoped_lock lock(mutex);
    launcher = &launchers->try_emplace(limit, limit).first->second;
    its_limit = limit;
  }
  return *launcher;
}

template <typename Body>
int Guard(Body body) {
  try {
    body();
    return ARGOT_CPU_OK;
  } catch (const NoVersionError& error) {
    return Fail(ARGOT_CPU_UNSUPPORTED, error.what());
  } catch (const std::bad_alloc&) {
    return Fail(ARGOT_CPU_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return Fail(ARGOT_CPU_OUT_OF_MEMORY, error.what());
  }
}

}  // namespace

extern "C" int argot_cpu_launch(const ArgotCpuKernel* kernel, const ArgotCpuArgument* arguments,
                                uint32_t groups_x, uint32_t groups_y, uint32_t groups_z) {
  if (groups_x > ARGOT_CPU_MAX_GROUPS_X || groups_y > ARGOT_CPU_MAX_GROUPS_YZ ||
      groups_z > ARGOT_CPU_MAX_GROUPS_YZ) {
    return Fail(ARGOT_CPU_INVALID, "a launch has at most 2147483647 x 65536 x 65536 groups");
  }
  return Guard([&] {
    CurrentLauncher().Run(ChooseVersion(*kernel), arguments, {groups_x, groups_y, groups_z});
  });
}

extern "C" const char* argot_cpu_architecture(const ArgotCpuKernel* kernel) {
  const char* name = nullptr;
  Guard([&] { name = ChooseVersion(*kernel).architecture; });
  return name;
}

extern "C" const char* argot_cpu_error() { return last_error.data(); }

extern "C" void argot_cpu_set_threads(uint32_t threads) { thread_limit = threads; }

}  // namespace argot::cpu
