#include "graph/orders.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

namespace argot::graph {
namespace {

class TreeBuilder {
 public:
  TreeBuilder(std::span<const double> coordinates, size_t count, uint32_t leaf_size)
      : coordinates_(coordinates), axes_(coordinates.size() / count), leaf_size_(leaf_size) {}

  void Split(std::span<uint32_t> points) {
    if (points.size() <= leaf_size_) return;
    const size_t left = std::bit_floor((points.size() - 1) / leaf_size_) * leaf_size_;
    const size_t axis = WidestAxis(points);
    keyed_.clear();
    for (const uint32_t point : points) keyed_.emplace_back(At(point, axis), point);
    std::ranges::nth_element(keyed_, keyed_.begin() + static_cast<ptrdiff_t>(left), {},
                             &Keyed::first);
    std::ranges::transform(keyed_, points.begin(), &Keyed::second);
    Split(points.first(left));
    Split(points.subspan(left));
  }

 private:
  using Keyed = std::pair<double, uint32_t>;

  double At(uint32_t point, size_t axis) const { return coordinates_[point * axes_ + axis]; }

  // A sample is enough: a poor choice costs only time.
  size_t WidestAxis(std::span<const uint32_t> points) const {
    constexpr size_t kSamples = 32;
    const size_t step = std::max<size_t>(points.size() / kSamples, 1);
    std::pair<double, size_t> widest;
    for (size_t axis = 0; axis < axes_; ++axis) {
      double low = At(points[0], axis), high = low;
      for (size_t i = step; i < points.size(); i += step) {
        low = std::min(low, At(points[i], axis));
        high = std::max(high, At(points[i], axis));
      }
      widest = std::max(widest, {high - low, axis});
    }
    return widest.second;
  }

  std::span<const double> coordinates_;
  size_t axes_;
  size_t leaf_size_;
  std::vector<Keyed> keyed_;
};

}  // namespace

void GroupByKey(std::span<const uint32_t> keys, std::span<uint32_t> offsets,
                std::span<uint32_t> order) {
  std::ranges::fill(offsets, 0);
  for (const uint32_t key : keys) ++offsets[key];
  std::inclusive_scan(offsets.begin(), offsets.end(), offsets.begin());
  for (auto item = static_cast<uint32_t>(keys.size()); item-- > 0;) {
    order[--offsets[keys[item]]] = item;
  }
}

void OrderAsTree(std::span<const double> coordinates, uint32_t leaf_size,
                 std::span<uint32_t> order) {
  std::iota(order.begin(), order.end(), 0);
  if (!order.empty()) TreeBuilder(coordinates, order.size(), leaf_size).Split(order);
}

}  // namespace argot::graph
