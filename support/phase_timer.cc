#include "support/phase_timer.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <exception>
#include <functional>
#include <iterator>
#include <thread>
#include <utility>

#include "support/check.h"
#include "support/trace_span.h"
#include "support/work_counter.h"

namespace argot {
namespace {

void RenderRow(std::string_view name, std::chrono::nanoseconds time, std::chrono::nanoseconds total,
               size_t depth, std::string& out) {
  constexpr size_t kNameWidth = 40;
  std::string label = std::string(2 * depth, ' ').append(name);
  label.resize(std::max(label.size(), kNameWidth), ' ');
  const auto nanoseconds = static_cast<double>(time.count());
  std::array<char, 64> figures{};
  std::snprintf(figures.data(), figures.size(), "%10.3f ms %5.1f%%\n", nanoseconds / 1e6,
                100 * nanoseconds / std::max(1.0, static_cast<double>(total.count())));
  out.append(label).append(figures.data());
}

void RenderTree(const Phase& phase, std::chrono::nanoseconds total, size_t depth,
                std::string& out) {
  RenderRow(phase.name, phase.time, total, depth, out);
  if (phase.children.empty()) return;
  for (const Phase& child : phase.children) RenderTree(child, total, depth + 1, out);
  RenderRow("(self)", phase.SelfTime(), total, depth + 1, out);
}

Phase& Child(Phase& parent, std::string_view name) {
  const auto found = std::ranges::find(parent.children, name, &Phase::name);
  return found != parent.children.end() ? *found : parent.children.emplace_back(std::string(name));
}

void MergeChildren(const Phase& from, Phase& into) {
  for (const Phase& child : from.children) {
    Phase& merged = Child(into, child.name);
    merged.time += child.time;
    MergeChildren(child, merged);
  }
}

}  // namespace

std::chrono::nanoseconds Phase::SelfTime() const {
  std::chrono::nanoseconds self = time;
  for (const Phase& child : children) self -= child.time;
  return self;
}

PhaseTimer::PhaseTimer(std::string_view root_name) {
  root_.name = root_name;
  open_.push_back({&root_, {}});
}

PhaseTimer::~PhaseTimer() {
  if (level_ == Level::kTrace) TraceSpan::tracing_timer = outer_tracing_timer_;
}

void PhaseTimer::SetLevel(Level level) {
  ARGOT_CHECK(open_.size() == 1);
  if (level_ == Level::kTrace) TraceSpan::tracing_timer = outer_tracing_timer_;
  level_ = level;
  if (level == Level::kTrace) outer_tracing_timer_ = std::exchange(TraceSpan::tracing_timer, this);
}

std::chrono::nanoseconds PhaseTimer::Elapsed() const {
  return std::chrono::steady_clock::now() - origin_;
}

void PhaseTimer::Push(std::string_view name) {
  open_.push_back({&Child(*open_.back().phase, name), Elapsed()});
}

void PhaseTimer::Pop() {
  const auto [phase, start] = open_.back();
  const std::chrono::nanoseconds end = Elapsed();
  open_.pop_back();
  phase->time += end - start;
  if (level_ == Level::kTrace) trace_.push_back({phase->name, {}, start, end, thread_});
}

void PhaseTimer::RunInParallel(size_t count, absl::FunctionRef<void(size_t, PhaseTimer&)> task) {
  if (count == 1) return task(0, *this);

  struct Result {
    Phase phases;
    std::vector<TraceEvent> trace;
    decltype(work_internal::counts) work;
    std::exception_ptr exception;
  };
  std::vector<Result> results(count);
  std::atomic<size_t> next = 0;
  const auto work = [&](uint32_t thread) {
    for (size_t index = next++; index < count; index = next++) {
      Result& result = results[index];
      const auto earlier_work = std::exchange(work_internal::counts, {});
      PhaseTimer timer;
      timer.SetLevel(level_);
      timer.origin_ = origin_;
      timer.open_[0].start = Elapsed();
      timer.thread_ = thread;
      try {
        task(index, timer);
      } catch (...) {
        result.exception = std::current_exception();
      }
      result.phases = std::move(timer).Finish(&result.trace);
      result.work = std::exchange(work_internal::counts, earlier_work);
    }
  };

  const std::chrono::nanoseconds start = Elapsed();
  {
    std::vector<std::jthread> threads;
    const size_t thread_count = std::min<size_t>(count, std::thread::hardware_concurrency());
    for (uint32_t thread = 1; thread < thread_count; ++thread) threads.emplace_back(work, thread);
    work(thread_);
  }
  std::chrono::nanoseconds overlap = start - Elapsed();
  for (Result& result : results) {
    overlap += result.phases.time;
    MergeChildren(result.phases, *open_.back().phase);
    if (!result.trace.empty()) result.trace.pop_back();  // The task's root.
    std::ranges::move(result.trace, std::back_inserter(trace_));
    std::ranges::transform(work_internal::counts, result.work, work_internal::counts.begin(),
                           std::plus());
  }
  for (const Open& open : open_) open.phase->time += overlap;
  for (const Result& result : results) {
    if (result.exception) std::rethrow_exception(result.exception);
  }
}

Phase PhaseTimer::Finish(std::vector<TraceEvent>* trace) && {
  while (!open_.empty()) Pop();
  if (trace != nullptr) *trace = std::move(trace_);
  return std::move(root_);
}

void TraceSpan::Begin(std::string_view kind, std::string detail) {
  index_ = timer_->trace_.size();
  const std::chrono::nanoseconds now = timer_->Elapsed();
  timer_->trace_.push_back({std::string(kind), std::move(detail), now, now, timer_->thread_});
}

void TraceSpan::End() { timer_->trace_[index_].end = timer_->Elapsed(); }

std::string Render(const Phase& root) {
  std::string out;
  RenderTree(root, root.time, 0, out);
  return out;
}

}  // namespace argot
