#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <utility>
#include <vector>

namespace argot {

// A 32-bit index that only fits the stores made for its `Tag`. Default-constructed, it names
// nothing.
template <typename Tag>
struct Id {
  static constexpr uint32_t kNone = ~uint32_t{0};

  constexpr Id() = default;
  constexpr explicit Id(size_t index) : index(static_cast<uint32_t>(index)) {}

  constexpr explicit operator bool() const { return index != kNone; }
  friend constexpr auto operator<=>(Id, Id) = default;

  template <typename H>
  friend H AbslHashValue(H state, Id id) {
    return H::combine(std::move(state), id.index);
  }

  uint32_t index = kNone;
};

// A vector indexed by a typed id: a store, or a side table over one.
template <typename IdT, typename T>
class IdVector {
 public:
  IdVector() = default;
  explicit IdVector(size_t size, const T& value = T()) : items_(size, value) {}

  IdT Add(T item) {
    items_.push_back(std::move(item));
    return IdT(items_.size() - 1);
  }
  decltype(auto) operator[](IdT id) { return items_[id.index]; }
  decltype(auto) operator[](IdT id) const { return items_[id.index]; }

  size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  void reserve(size_t size) { items_.reserve(size); }
  void resize(size_t size, const T& value = T()) { items_.resize(size, value); }

  // The ids in use now; items added during iteration are not visited.
  auto ids() const {
    return std::views::iota(size_t{0}, size()) |
           std::views::transform([](size_t index) { return IdT(index); });
  }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<T> items_;
};

}  // namespace argot
