#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

// What lets the child of a fork go on using Argot, though only one thread comes with it.
namespace argot::runtime {

// How many forks lie between the first process and this one.
uint32_t ForkGeneration();

// A mutex that is unlocked in the child of a fork, whichever thread held it in the parent.
class ForkSafeMutex {
 public:
  void lock() {
    if (generation_.load(std::memory_order_acquire) != ForkGeneration()) Renew();
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  void Renew();

  std::mutex mutex_;
  std::atomic<uint32_t> generation_ = ForkGeneration();
};

// While one of these lives, another thread's fork waits. Compiling and loading take locks inside
// plugins, which would stay locked in the child for ever.
class DelayFork {
 public:
  DelayFork();
  DelayFork(const DelayFork&) = delete;
  DelayFork& operator=(const DelayFork&) = delete;
  ~DelayFork();
};

}  // namespace argot::runtime
