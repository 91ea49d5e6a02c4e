#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace argot::cpu {

// The threads of an OpenMP runtime that the process already uses. After a parallel region they spin
// for milliseconds, so a second pool beside them would get only part of each core.
class OpenMpTeam {
 public:
  // `library` is loaded, and is the runtime or depends on it. Throws std::invalid_argument if not.
  explicit OpenMpTeam(const std::string& library);

  // Calls `run(first, end)` for ranges that cover 0 to `count`, of `least` or more but for the last
  // of a thread's share. With `threads` of 0, it uses as many as the runtime is set to.
  void Share(uint64_t count, uint64_t least, uint32_t threads,
             const std::function<void(uint64_t, uint64_t)>& run) const;

 private:
  // GNU's, LLVM's and Intel's runtimes all have these.
  void (*parallel_)(void (*body)(void*), void* data, unsigned threads, unsigned flags);
  int (*thread_number_)();
  int (*max_threads_)();
};

}  // namespace argot::cpu
