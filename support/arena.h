#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace argot {

// Allocates objects that all die with it.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    for (const auto& [object, destroy] : destructors_) destroy(object);
  }

  template <typename T, typename... Args>
  T* New(Args&&... arguments) {
    T* object = new (Allocate<T>(1)) T(std::forward<Args>(arguments)...);
    if constexpr (!std::is_trivially_destructible_v<T>) {
      destructors_.emplace_back(object, [](void* dying) { static_cast<T*>(dying)->~T(); });
    }
    return object;
  }

  template <typename Range, typename T = std::ranges::range_value_t<Range>>
  std::span<T> Copy(const Range& items) {
    static_assert(std::is_trivially_destructible_v<T>);
    const size_t count = std::ranges::size(items);
    if (count == 0) return {};
    T* copy = static_cast<T*>(Allocate<T>(count));
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return {copy, count};
  }

 private:
  static constexpr size_t kAlign = 8;
  static constexpr size_t kChunk = size_t{1} << 14;

  // Most objects are a few words, for which a virtual call into `memory_` would be most of the
  // cost.
  template <typename T>
  void* Allocate(size_t count) {
    static_assert(alignof(T) <= kAlign);
    const size_t size = (count * sizeof(T[1]) + kAlign - 1) / kAlign * kAlign;
    if (size > room_.size()) [[unlikely]] {
      if (size > kChunk / 8) return memory_.allocate(size, kAlign);
      room_ = {static_cast<std::byte*>(memory_.allocate(kChunk, kAlign)), kChunk};
    }
    return std::exchange(room_, room_.subspan(size)).data();
  }

  std::pmr::monotonic_buffer_resource memory_{2 * kChunk};
  std::span<std::byte> room_;
  std::vector<std::pair<void*, void (*)(void*)>> destructors_;
};

}  // namespace argot
