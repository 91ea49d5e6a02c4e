#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ir/module.h"

namespace argot::passes {

using PlaceId = Id<struct PlaceTag>;

// A variable, or a part of one that constant indices reach.
struct Place {
  enum class Fate : uint8_t {
    kSplit,   // Each part is a place with a fate of its own.
    kValue,   // An SSA value.
    kMemory,  // A variable of its own.
    kInside,  // Part of a place that is a value or memory.
  };

  ir::TypeId type;
  PlaceId parent = {};
  Fate fate = Fate::kInside;
  // The places in or under this one that are values or memory: a range of VariableTree::leaves.
  uint32_t first_leaf = 0;
  uint32_t end_leaf = 0;

  bool has_parts = false;   // Something points to a part of it.
  bool is_indexed = false;  // By a value that is not a constant.
  bool escapes = false;     // A pointer to it, or into it with such an index, goes to a call.
  bool holds_escape = false;
  // Of a whole variable.
  uint32_t stores = 0;
  bool is_stored_whole = false;
};

// Decides, from how a function uses its variables, how far to split each and which pieces can
// become values.
class VariableTree {
 public:
  VariableTree(const ir::Module& module, const ir::Function& function);

  // Whether any variable is split or becomes a value.
  bool changes_something() const { return changes_something_; }

  const Place& operator[](PlaceId id) const { return places_[id]; }
  PlaceId PartOf(PlaceId split, uint32_t index) const { return parts_.at({split, index}); }
  const std::vector<PlaceId>& leaves() const { return leaves_; }

  struct Target {
    PlaceId place;          // Its fate is not kInside. None if the pointer is not into a variable.
    bool is_whole = false;  // Whether the pointer is to the place itself and not into it.
  };
  Target TargetOf(ir::Value pointer) const {
    return pointer.is_inst() ? targets_[pointer.inst()] : Target();
  }

 private:
  void Observe(ir::InstId id);
  PlaceId AddPart(PlaceId whole, uint32_t index);
  Place::Fate Choose(const Place& place, const Place& variable) const;
  void Decide(PlaceId id, PlaceId variable);
  uint32_t CountLeaves(ir::TypeId type, uint32_t limit) const;

  const ir::Module& module_;
  const ir::Function& function_;
  IdVector<PlaceId, Place> places_;
  absl::flat_hash_map<std::pair<PlaceId, uint32_t>, PlaceId> parts_;
  std::vector<PlaceId> leaves_;
  IdVector<ir::InstId, Target> targets_;
  std::vector<ir::InstId> pointers_;
  bool changes_something_ = false;
};

}  // namespace argot::passes
