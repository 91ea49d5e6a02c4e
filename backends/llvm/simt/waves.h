#pragma once

#include <cstdint>

#include "backends/llvm/simt/dialect.h"
#include "ir/module.h"
#include "llvm/IR/IRBuilder.h"

namespace argot::simt {

// The wave operations on every scalar type, from a dialect's ballot and its shuffle of words. No
// result depends on a lane that is not active.
class Waves {
 public:
  // `mask` holds the active lanes. It may be null where the machine knows them.
  Waves(llvm::IRBuilder<>& builder, const Dialect& dialect, uint32_t wave_size, llvm::Value* mask,
        llvm::Value* lane)
      : b_(builder), dialect_(dialect), wave_size_(wave_size), mask_(mask), lane_(lane) {}

  // Four 32-bit words.
  llvm::Value* Ballot(llvm::Value* truth);
  llvm::Value* First(llvm::Value* value);
  llvm::Value* FirstLane();
  llvm::Value* Shuffle(llvm::Value* value, llvm::Value* lane);
  llvm::Value* Reduce(ir::Reduction reduction, ir::TypeKind kind, llvm::Value* value);
  llvm::Value* Prefix(ir::Reduction reduction, ir::TypeKind kind, llvm::Value* value);

 private:
  using Emit = llvm::function_ref<llvm::Value*()>;

  // The result of a scan.
  struct Scanned {
    llvm::Value* inclusive;
    llvm::Value* previous_lane;  // Negative in the lowest active lane.
  };

  llvm::Value* Mask();
  llvm::Value* Vote(llvm::Value* truth);
  llvm::Value* HighestLane(llvm::Value* mask);
  llvm::Value* ByWords(llvm::Value* value, llvm::function_ref<llvm::Value*(llvm::Value*)> move);
  llvm::Value* FromBelow(llvm::Value* value, uint32_t distance);
  llvm::Value* IfAllLanes(Emit all, Emit some);
  llvm::Value* ReduceBools(ir::Reduction reduction, llvm::Value* truth);
  llvm::Value* ScanAll(ir::Op op, ir::TypeKind kind, llvm::Value* value);
  Scanned ScanSome(ir::Op op, ir::TypeKind kind, llvm::Value* value);

  llvm::IRBuilder<>& b_;
  const Dialect& dialect_;
  uint32_t wave_size_;
  llvm::Value* mask_;
  llvm::Value* lane_;
};

}  // namespace argot::simt
