#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "ir/builder.h"
#include "ir/derivatives.h"

namespace argot::frontend {

// Gathers what differentiation needs to know, and follows which functions it will reach.
class DerivativeTable {
 public:
  explicit DerivativeTable(ir::Module& module) : module_(module) {}

  ir::DerivativeTraits& operator[](ir::FunctionId id) { return all_.traits[id]; }

  // A function that awaits its body.
  ir::FunctionId Request(ir::FunctionId primal, ir::DerivativeMode mode, std::vector<bool> varies);

  // These give `value` back, through a marker if it can have a derivative.
  ir::Value Detach(ir::Builder& b, ir::Value value);
  ir::Value Lose(ir::Builder& b, ir::Value value, std::string_view problem, bool only_warns);
  // The markers of a pointer type's differential.
  ir::Value PairWith(ir::Builder& b, ir::Value value, ir::Value partner);
  ir::Value PartnerOf(ir::Builder& b, ir::Value value, ir::TypeId partner);
  // A function that only calls `callee`, and has no derivative.
  ir::FunctionId Stopped(ir::FunctionId callee);

  void Reach(ir::FunctionId id);
  // Reaches all that a function calls, or has differentiated in its place.
  void ReachFrom(ir::FunctionId id);
  // A function that was reached, and has not been given out before.
  ir::FunctionId TakeReached();

  // `function`, and what derivatives may add to all that it calls.
  std::vector<ir::FunctionId> WithCompanions(ir::FunctionId function) const;

  ir::Derivatives Finish() && { return std::move(all_); }

 private:
  ir::Value Mark(ir::Builder& b, ir::DerivativeTraits traits, std::span<const ir::Value> arguments,
                 ir::TypeId result);

  ir::Module& module_;
  ir::Derivatives all_;
  absl::flat_hash_map<
      std::tuple<ir::DerivativeTraits::Kind, ir::TypeId, ir::TypeId, std::string_view>,
      ir::FunctionId>
      markers_;
  absl::flat_hash_map<ir::FunctionId, ir::FunctionId> stopped_;
  absl::flat_hash_map<ir::FunctionId, ir::FunctionId> primals_;
  absl::flat_hash_set<ir::FunctionId> reached_;
  std::vector<ir::FunctionId> waiting_;
};

}  // namespace argot::frontend
