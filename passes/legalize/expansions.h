#pragma once

#include <cstdint>
#include <span>

#include "ir/builder.h"

namespace argot::passes {

// Where an expansion puts its instructions, which may be expanded in their turn.
class Emitter {
 public:
  explicit Emitter(ir::Builder& output) : output_(output) {}
  virtual ~Emitter() = default;

  virtual bool IsHandled(ir::Op op, ir::TypeKind kind) = 0;
  virtual ir::Value Emit(ir::Op op, ir::TypeId type, std::span<const ir::Value> operands,
                         uint32_t imm) = 0;
  ir::Builder& output() const { return output_; }

 private:
  ir::Builder& output_;
};

// Says an instruction in simpler ones with the same result, or emits nothing and gives nothing.
// It knows arithmetic identities, bit counting, half through float, integer atomics through
// compare-and-exchange, derived positions, and wave operations through 32-bit words. No chain of
// expansions leads back to where it began.
ir::Value Expand(Emitter& emitter, ir::Op op, ir::TypeId type, std::span<const ir::Value> operands,
                 uint32_t imm);

}  // namespace argot::passes
