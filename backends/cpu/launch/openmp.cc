#include "backends/cpu/launch/openmp.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <stdexcept>
#include <vector>

namespace argot::cpu {
namespace {

// A share is taken in this many pieces, so that others can help with one that is slow.
constexpr uint64_t kPiecesPerShare = 16;

struct alignas(128) Part {
  std::atomic<uint64_t> next = 0;
  uint64_t end = 0;
  std::exception_ptr failure = {};  // Of the thread that starts here.
};

template <typename Function>
void Find(const std::string& library, const char* name, Function*& function) {
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) throw std::invalid_argument("'" + library + "' is not loaded");
  function = reinterpret_cast<Function*>(dlsym(handle, name));
  if (function == nullptr) throw std::invalid_argument("'" + library + "' does not use OpenMP");
}

}  // namespace

OpenMpTeam::OpenMpTeam(const std::string& library) {
  Find(library, "GOMP_parallel", parallel_);
  Find(library, "omp_get_thread_num", thread_number_);
  Find(library, "omp_get_max_threads", max_threads_);
}

void OpenMpTeam::Share(uint64_t count, uint64_t least, uint32_t threads,
                       const std::function<void(uint64_t, uint64_t)>& run) const {
  if (threads == 0) threads = max_threads_();
  // Each thread starts on the part that a static schedule gives it, which its caches may hold.
  const uint64_t share = (count + threads - 1) / threads;
  const uint64_t piece = std::max(least, share / kPiecesPerShare);
  std::vector<Part> parts(threads);
  for (uint64_t i = 0; i < threads; ++i) {
    parts[i].next = i * share;
    parts[i].end = std::min(count, (i + 1) * share);
  }
  auto body = [&] {
    const uint32_t own = thread_number_();
    try {
      for (uint32_t turn = 0; turn < threads; ++turn) {
        Part& part = parts[(own + turn) % threads];
        while (part.next.load(std::memory_order_relaxed) < part.end) {
          const uint64_t first = part.next.fetch_add(piece, std::memory_order_relaxed);
          if (first < part.end) run(first, std::min(first + piece, part.end));
        }
      }
    } catch (...) {
      parts[own].failure = std::current_exception();
    }
  };
  parallel_([](void* data) { (*static_cast<decltype(body)*>(data))(); }, &body, threads, 0);
  for (const Part& part : parts) {
    if (part.failure) std::rethrow_exception(part.failure);
  }
}

}  // namespace argot::cpu
