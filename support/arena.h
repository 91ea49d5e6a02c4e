#pragma once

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
    T* object = new (memory_.allocate(sizeof(T), alignof(T))) T(std::forward<Args>(arguments)...);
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
    T* copy = std::pmr::polymorphic_allocator<T>(&memory_).allocate(count);
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return {copy, count};
  }

 private:
  std::pmr::monotonic_buffer_resource memory_{size_t{1} << 15};
  std::vector<std::pair<void*, void (*)(void*)>> destructors_;
};

}  // namespace argot
