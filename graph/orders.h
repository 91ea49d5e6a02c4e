#pragma once

#include <cstdint>
#include <span>

// The orders in which a relation keeps its edges or points.
namespace argot::graph {

// A stable counting sort. The items with key k are order[offsets[k]] up to order[offsets[k + 1]].
// Every key is below offsets.size() - 1, and `order` is as long as `keys`.
void GroupByKey(std::span<const uint32_t> keys, std::span<uint32_t> offsets,
                std::span<uint32_t> order);

// Numbers the points in the order of a k-d tree's leaves, which are a power of two and are filled
// from the first with `leaf_size` points each. `coordinates` has those of each point in turn.
void OrderAsTree(std::span<const double> coordinates, uint32_t leaf_size,
                 std::span<uint32_t> order);

}  // namespace argot::graph
