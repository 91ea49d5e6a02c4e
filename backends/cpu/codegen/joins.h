// Carries lanes, and their values, from a function's jumps to the places where they meet again.
#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "backends/cpu/analysis/divergence.h"
#include "backends/cpu/codegen/wave_builder.h"

namespace argot::cpu {

class Joins {
 public:
  // Carries a leaf or a mask between blocks, until MakePhis.
  struct Slot {
    Shape shape;
    llvm::AllocaInst* memory;
  };
  using Slots = std::vector<Slot>;

  // How things stood when the lanes last parted.
  struct Split {
    llvm::Value* mask = nullptr;
    int loop_depth = -1;
    int deliveries = 0;
  };

  Joins(const Variant& variant, WaveBuilder& b) : variant_(variant), b_(b) {}

  // They start as zero, so that no lane ever holds an undefined value.
  Slots NewSlots(std::span<const Shape> shapes, std::span<const Leaf> leaves);
  Slots NewMaskSlot();
  Parts Read(const Slots& slots);
  llvm::Value* ReadMask(const Slots& slot) { return Read(slot[0]); }
  void Write(const Slots& slots, std::span<const Lanes> parts);
  void WriteMask(const Slots& slot, llvm::Value* mask);
  // For when the function is whole.
  void MakePhis();

  // Gives `place` a block, which the lanes of `mask` start toward. An arm's end has only a block.
  void Open(Place place, llvm::Value* mask, std::span<const Leaf> leaves);
  llvm::BasicBlock* OpenArmEnd(ir::InstId construct);
  // No place stands for the function's end.
  llvm::BasicBlock* BlockOf(Place place) const;
  // Records that the lanes of `mask` have reached `place` with `parts`.
  void Deliver(Place place, llvm::Value* mask, const Parts& parts);
  // In the block of `place`: the lanes that have come, and what they brought.
  llvm::Value* MaskAt(Place place);
  Parts ValuesAt(Place place) { return Read(targets_.at(place).values); }

  // The lanes of `mask` part. Gives what to pass to EndSplit.
  Split BeginSplit(llvm::Value* mask) {
    return std::exchange(split_, {mask, loop_depth_, deliveries_});
  }
  void EndSplit(const Split& outer) { split_ = outer; }
  void BeginLoop() { ++loop_depth_; }
  void EndLoop() { --loop_depth_; }

 private:
  struct Target {
    llvm::BasicBlock* block = nullptr;
    llvm::Value* entry_mask = nullptr;
    Slots mask = {};  // The lanes that have arrived, if they may be fewer than `entry_mask`.
    Slots values = {};
    int loop_depth = 0;
    int last_delivery = 0;  // Its number among the function's, from 1.
  };

  llvm::Value* Read(const Slot& slot);

  const Variant& variant_;
  WaveBuilder& b_;
  int loop_depth_ = 0;
  int deliveries_ = 0;
  Split split_;
  std::map<Place, Target> targets_;
  std::vector<llvm::AllocaInst*> allocas_;
};

}  // namespace argot::cpu
