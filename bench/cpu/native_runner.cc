#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/cpu/pages.h"
#include "bench/cpu/library.h"
#include "bench/cpu/runners.h"
#include "bench/machine.h"
#include "oneapi/tbb/blocked_range.h"
#include "oneapi/tbb/parallel_for.h"
#include "oneapi/tbb/task_arena.h"
#include "support/status_macros.h"

namespace argot::bench::cpu {
namespace {

using Twin = void(void** buffers, int n, int first, int end);
using Range = tbb::blocked_range<int>;

constexpr size_t kLine = 64;

// The twins get the same alignment and pages as Argot's buffers.
std::shared_ptr<void> Allocate(size_t bytes) { return argot::cpu::AllocatePages(bytes); }

// Gives a function that shares `count` items among the threads.
auto Sharer(uint32_t threads) {
  return [arena = std::make_shared<tbb::task_arena>(threads)](int count, const auto& body) {
    if (count == 1 || arena->max_concurrency() == 1) return body(Range(0, count));
    arena->execute([&] { tbb::parallel_for(Range(0, count), body); });
  };
}

template <typename Share>
absl::StatusOr<Runner> WithTwins(const Problem& problem, const std::string& path,
                                 const Share& share) {
  ARGOT_ASSIGN_OR_RETURN(const Library library, Library::Open(path));
  std::vector<Twin*> twins;
  for (const Step& step : problem.steps) {
    twins.push_back(library.Find<Twin>(step.name));
    if (twins.back() == nullptr)
      return absl::NotFoundError(absl::StrCat(path, " lacks ", step.name));
  }
  std::vector<std::shared_ptr<void>> owners;
  std::vector<void*> buffers;
  for (const Problem::Buffer& buffer : problem.buffers) {
    buffers.push_back(owners.emplace_back(Allocate(std::span(buffer.contents).size_bytes())).get());
    std::ranges::copy(buffer.contents, static_cast<uint32_t*>(buffers.back()));
  }
  const auto run = [=, &problem]() mutable {
    for (size_t i = 0; i < twins.size(); ++i) {
      share(problem.steps[i].items, [&](const Range& range) {
        twins[i](buffers.data(), static_cast<int>(problem.n), range.begin(), range.end());
      });
    }
    return absl::OkStatus();
  };
  const auto result = [owners, &problem] {
    const auto* words = static_cast<const uint32_t*>(owners.back().get());
    return Words(words, words + problem.buffers.back().contents.size());
  };
  return Runner{run, result};
}

// For all that the compiler knows the two overlap, so it makes no call to memcpy of this.
[[gnu::target_clones("avx512f", "avx2", "default")]] void CopyByLoop(uint32_t* to,
                                                                     const uint32_t* from,
                                                                     size_t count) {
  for (size_t i = 0; i < count; ++i) to[i] = from[i];
}

[[gnu::target_clones("avx512f", "avx2", "default")]] void CopyPastCaches(uint32_t* to,
                                                                         const uint32_t* from,
                                                                         size_t count) {
  using Line [[gnu::vector_size(kLine)]] = uint32_t;
  for (size_t i = 0; i < count; i += kLine / sizeof(uint32_t)) {
    __builtin_nontemporal_store(*reinterpret_cast<const Line*>(from + i),
                                reinterpret_cast<Line*>(to + i));
  }
}

}  // namespace

absl::StatusOr<Runner> WithIspc(const Problem& problem, uint32_t threads,
                                const std::string& library) {
  return WithTwins(problem, library, Sharer(threads));
}

absl::StatusOr<Runner> WithOpenMp(const Problem& problem, uint32_t threads,
                                  const std::string& library) {
  setenv("OMP_NUM_THREADS", absl::StrCat(threads).c_str(), 1);
  // By default idle workers spin for 200 ms, which is through the next contenders' turns.
  setenv("KMP_BLOCKTIME", "2", 1);
  return WithTwins(problem, library, [](int count, const auto& body) { body(Range(0, count)); });
}

Runner CopyFloor(double bytes, uint32_t threads, Copy copy) {
  const size_t each = static_cast<size_t>(bytes) / 2 / threads / kLine * kLine / sizeof(uint32_t);
  const size_t size = each * threads * sizeof(uint32_t);
  const std::shared_ptr<void> from = Allocate(size), to = Allocate(size);
  std::memset(from.get(), 1, size);
  return {[=, share = Sharer(threads)] {
    share(static_cast<int>(threads), [&](const Range& range) {
      const uint32_t* source = static_cast<uint32_t*>(from.get()) + range.begin() * each;
      uint32_t* target = static_cast<uint32_t*>(to.get()) + range.begin() * each;
      if (copy == Copy::kStreaming) {
        CopyPastCaches(target, source, range.size() * each);
      } else if (copy == Copy::kMemcpy) {
        std::memcpy(target, source, range.size() * each * sizeof(uint32_t));
      } else {
        CopyByLoop(target, source, range.size() * each);
      }
    });
    return absl::OkStatus();
  }};
}

Runner ArithmeticFloor(double operations, uint32_t threads) {
  constexpr int kParts = 64;
  return {[=, share = Sharer(threads)] {
    share(kParts, [&](const Range& range) {
      DoArithmetic(operations * static_cast<double>(range.size()) / kParts);
    });
    return absl::OkStatus();
  }};
}

}  // namespace argot::bench::cpu
