#include "support/phase_timer.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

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

}  // namespace

std::chrono::nanoseconds Phase::SelfTime() const {
  std::chrono::nanoseconds self = time;
  for (const Phase& child : children) self -= child.time;
  return self;
}

PhaseTimer::PhaseTimer(std::string_view root_name) {
  root_.name = root_name;
  open_.push_back({&root_, std::chrono::steady_clock::now()});
}

void PhaseTimer::Begin(std::string_view name) {
  std::vector<Phase>& siblings = open_.back().phase->children;
  const auto found = std::ranges::find(siblings, name, &Phase::name);
  Phase& phase = found != siblings.end() ? *found : siblings.emplace_back(std::string(name));
  open_.push_back({&phase, std::chrono::steady_clock::now()});
}

void PhaseTimer::End() {
  if (depth() > 0) Close();
}

void PhaseTimer::Close() {
  open_.back().phase->time += std::chrono::steady_clock::now() - open_.back().start;
  open_.pop_back();
}

Phase PhaseTimer::Finish() && {
  while (!open_.empty()) Close();
  return std::move(root_);
}

std::string Render(const Phase& root) {
  std::string out;
  RenderTree(root, root.time, 0, out);
  return out;
}

}  // namespace argot
