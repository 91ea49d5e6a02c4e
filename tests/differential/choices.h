#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "absl/functional/function_ref.h"

namespace argot::tests {

// The decisions that made a program, as a tree with a part for each statement and expression. Any
// tree makes a well-defined program, and a zero or a missing number picks the simplest option. So a
// program is reduced by pruning its tree, and the reducer needs to know nothing of the language.
struct Choices {
  friend bool operator==(const Choices&, const Choices&) = default;

  std::vector<uint32_t> numbers;
  std::vector<Choices> parts;
};

// Hands a generator its decisions, from a seed or from an earlier tree, and records them.
class Chooser {
 public:
  explicit Chooser(uint32_t seed) : random_(seed), open_(1) {}
  explicit Chooser(const Choices& script) : open_{{&script}} {}

  uint32_t Below(size_t limit);
  bool OneIn(uint32_t odds) { return Below(odds) == odds - 1; }
  template <typename Range>
  auto From(const Range& options) {
    return *(std::begin(options) + Below(std::size(options)));
  }

  // What `make` decides goes into a part of its own.
  template <typename Make>
  auto Part(Make make) {
    Open();
    auto made = make();
    Close();
    return made;
  }

  const Choices& made() const { return open_.front().made; }

 private:
  struct Frame {
    const Choices* script = nullptr;
    Choices made = {};
  };

  void Open();
  void Close();

  std::optional<std::mt19937> random_;
  std::vector<Frame> open_;
};

// Prunes `choices` for as long as `fails` holds of the result. `fails` may tidy its argument into
// the decisions that were really taken.
Choices Reduce(Choices choices, absl::FunctionRef<bool(Choices&)> fails);

}  // namespace argot::tests
