#include "runtime/fork.h"

#include <pthread.h>

#include <memory>

namespace argot::runtime {
namespace {

// A fork is the writer, and goes before new readers so that a busy process can't starve it.
constexpr pthread_rwlock_t kOpenGate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

pthread_rwlock_t gate = kOpenGate;
thread_local uint32_t delays = 0;  // A thread can't wait for its own.
std::mutex renewing;
std::atomic<uint32_t> generation = 0;

void BeforeFork() {
  if (delays == 0) pthread_rwlock_wrlock(&gate);
}

void InParent() {
  if (delays == 0) pthread_rwlock_unlock(&gate);
}

void InChild() {
  gate = kOpenGate;
  if (delays != 0) pthread_rwlock_rdlock(&gate);
  std::construct_at(&renewing);
  ++generation;
}

[[maybe_unused]] const int registered = pthread_atfork(BeforeFork, InParent, InChild);

}  // namespace

uint32_t ForkGeneration() { return generation.load(std::memory_order_relaxed); }

void ForkSafeMutex::Renew() {
  const std::scoped_lock lock(renewing);
  if (generation_ == ForkGeneration()) return;
  std::construct_at(&mutex_);
  generation_ = ForkGeneration();
}

DelayFork::DelayFork() {
  if (delays++ == 0) pthread_rwlock_rdlock(&gate);
}

DelayFork::~DelayFork() {
  if (--delays == 0) pthread_rwlock_unlock(&gate);
}

}  // namespace argot::runtime
