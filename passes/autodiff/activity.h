#pragma once

#include <cstdint>
#include <vector>

#include "passes/autodiff/context.h"

namespace argot::passes::autodiff {

// Which values of a prepared function have derivatives that matter. A variable has one if anything
// in it does. Reports each place where one would be lost.
class Activity {
 public:
  // With `has_sources`, a custom derivative gives one even if it is given none.
  Activity(Context& context, const ir::Function& function, Mode mode,
           const std::vector<bool>& varies, bool has_sources);

  // It depends on an input that varies, and an output depends on it. For a call, whether its
  // derivative must be called.
  bool IsActive(ir::Value value) const {
    return value.is_inst() && nodes_[value.inst()].is_reached[kVaried] &&
           nodes_[value.inst()].is_reached[kNeeded];
  }
  std::vector<bool> ActiveOperands(ir::InstId id) const;

 private:
  enum Direction : uint8_t { kVaried, kNeeded };
  struct Node {
    uint32_t first_edge[2] = {};  // From 1.
    bool is_reached[2] = {};
  };
  struct Edge {
    ir::InstId to;
    uint32_t next;
  };

  bool HoldsFloats(ir::Value value) const;
  bool IsVaried(ir::Value value) const {
    return value.is_inst() && nodes_[value.inst()].is_reached[kVaried];
  }
  void AddEdge(Direction direction, ir::InstId from, ir::InstId to);
  void Connect(ir::Value from, ir::InstId to);
  void Observe(ir::InstId id);
  void ObserveCall(ir::InstId id);
  void Reach(Direction direction, ir::Value start);
  void ReportLoss(ir::InstId id);

  Context& context_;
  const ir::Function& function_;
  const Mode mode_;
  const bool has_sources_;
  IdVector<ir::InstId, Node> nodes_;
  std::vector<Edge> edges_;
  std::vector<ir::Value> starts_[2];
};

}  // namespace argot::passes::autodiff
