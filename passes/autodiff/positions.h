#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "ir/builder.h"

namespace argot::passes::autodiff {

// Numbers a function's values in the order of its text: a construct, its parameters and blocks,
// then its results. The function has no calls that take pointers to locals.
class Positions {
 public:
  explicit Positions(const ir::Function& function);

  std::span<const ir::InstId> all() const { return order_; }
  uint32_t of(ir::InstId id) const { return nodes_[id].position; }
  // The first position after all that is in it.
  uint32_t end(ir::InstId id) const { return nodes_[id].end; }
  std::span<const ir::InstId> inside(ir::InstId construct) const {
    return all().subspan(of(construct) + 1, end(construct) - of(construct) - 1);
  }
  bool IsInside(ir::Value value, ir::InstId construct) const {
    return value.is_inst() && of(value.inst()) > of(construct) && of(value.inst()) < end(construct);
  }
  // The innermost loop that it is inside, if any.
  ir::InstId loop(ir::InstId id) const { return nodes_[id].loop; }
  bool is_at_top(ir::InstId id) const { return nodes_[id].is_at_top; }
  // The `var` that a load, a store or a pointer reaches, if any.
  ir::InstId variable(ir::InstId id) const { return nodes_[id].variable; }

  // Declaring a variable counts as writing it.
  bool IsWritten(ir::InstId variable, uint32_t from, uint32_t to = UINT32_MAX) const;
  bool IsWrittenIn(ir::InstId variable, ir::InstId construct) const {
    return IsWritten(variable, of(construct), end(construct));
  }

 private:
  struct Node {
    uint32_t position = 0;
    uint32_t end = 0;
    ir::InstId loop;
    ir::InstId variable;
    bool is_at_top = false;
  };

  void Visit(ir::BlockId block, ir::InstId loop);

  const ir::Function& function_;
  std::vector<ir::InstId> order_;
  IdVector<ir::InstId, Node> nodes_;
  absl::flat_hash_map<ir::InstId, std::vector<uint32_t>> writes_;
};

// Emits the steps from a variable of `source` to its `pointer` again, from `root`.
ir::Value Retrace(ir::Builder& b, const ir::Function& source, ir::Value pointer, ir::Value root,
                  absl::FunctionRef<ir::Value(ir::Value)> map_index);

}  // namespace argot::passes::autodiff
