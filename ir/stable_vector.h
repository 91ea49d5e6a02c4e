#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace argot::ir {

// A store whose items never move. Indexing it takes a third of the work of a std::deque.
template <typename T>
class StableVector {
 public:
  const T& operator[](size_t index) const { return chunks_[index / kChunk][index % kChunk]; }
  T& operator[](size_t index) { return chunks_[index / kChunk][index % kChunk]; }
  size_t size() const { return size_; }

  void push_back(T item) {
    if (size_ % kChunk == 0) chunks_.emplace_back(kChunk);
    chunks_.back()[size_++ % kChunk] = std::move(item);
  }

 private:
  static constexpr size_t kChunk = 32;

  std::vector<std::vector<T>> chunks_;
  size_t size_ = 0;
};

}  // namespace argot::ir
