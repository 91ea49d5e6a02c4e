#include "tests/differential/choices.h"

#include <algorithm>
#include <utility>

namespace argot::tests {
namespace {

// The numbers that are not the simplest.
size_t Weight(const Choices& choices) {
  size_t weight = choices.numbers.size() - std::ranges::count(choices.numbers, 0);
  for (const Choices& part : choices.parts) weight += Weight(part);
  return weight;
}

class Reducer {
 public:
  Reducer(Choices choices, absl::FunctionRef<bool(Choices&)> fails)
      : best_(std::move(choices)), fails_(fails) {}

  // Whole parts go first, since each that goes saves trying all that is in it.
  Choices Run() && {
    for (size_t before = 0; before != Weight(best_);) {
      before = Weight(best_);
      Visit(&Reducer::Drop);
      Visit(&Reducer::Simplify);
    }
    return std::move(best_);
  }

 private:
  // The part at `path_`, if there still is one.
  Choices* Current(Choices& root) const {
    Choices* part = &root;
    for (const size_t index : path_) {
      if (index >= part->parts.size()) return nullptr;
      part = &part->parts[index];
    }
    return part;
  }

  bool Try(absl::FunctionRef<void(Choices&)> edit) {
    Choices candidate = best_;
    edit(*Current(candidate));
    const size_t weight = Weight(best_);
    if (Weight(candidate) >= weight || !fails_(candidate) || Weight(candidate) >= weight) {
      return false;
    }
    best_ = std::move(candidate);
    return true;
  }

  void Visit(void (Reducer::*step)()) {
    (this->*step)();
    // The last first: a later statement may need an earlier one, but not the reverse.
    for (size_t i = Current(best_) != nullptr ? Current(best_)->parts.size() : 0; i-- > 0;) {
      path_.push_back(i);
      if (Current(best_) != nullptr) Visit(step);
      path_.pop_back();
    }
  }

  void Drop() {
    Try([](Choices& part) { part = {}; });
  }

  void Simplify() {
    for (size_t i = 0; Current(best_) != nullptr && i < Current(best_)->parts.size(); ++i) {
      if (Weight(Current(best_)->parts[i]) == 0) continue;
      if (Try([&](Choices& part) { part = Choices(part.parts[i]); })) return Simplify();
    }
    for (size_t i = 0; Current(best_) != nullptr && i < Current(best_)->numbers.size(); ++i) {
      Try([&](Choices& part) { part.numbers[i] = 0; });
    }
  }

  Choices best_;
  absl::FunctionRef<bool(Choices&)> fails_;
  std::vector<size_t> path_;
};

}  // namespace

uint32_t Chooser::Below(size_t limit) {
  auto& [script, made] = open_.back();
  const size_t next = made.numbers.size();
  const bool is_scripted = script != nullptr && next < script->numbers.size();
  const uint32_t number = random_ ? (*random_)() : is_scripted ? script->numbers[next] : 0;
  return made.numbers.emplace_back(number % limit);
}

void Chooser::Open() {
  const auto& [script, made] = open_.back();
  const size_t next = made.parts.size();
  open_.push_back(
      {script != nullptr && next < script->parts.size() ? &script->parts[next] : nullptr});
}

void Chooser::Close() {
  Choices part = std::move(open_.back().made);
  open_.pop_back();
  open_.back().made.parts.push_back(std::move(part));
}

Choices Reduce(Choices choices, absl::FunctionRef<bool(Choices&)> fails) {
  return Reducer(std::move(choices), fails).Run();
}

}  // namespace argot::tests
