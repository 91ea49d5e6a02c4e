#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ir/interpret/machine.h"

namespace argot::ir::interpret {

// A value in every lane of a wave. With a stride of zero they share it.
struct Register {
  std::byte* operator[](uint32_t lane) const { return first + lane * stride; }

  TypeId type;
  std::byte* first;
  uint64_t stride;
};

// One instruction, as one wave runs it.
struct Step {
  const Inst& inst;
  SourceLoc loc;  // The instruction's, or in built-in code that of the call to it.
  Register result;
  std::span<const Register> operands;
  uint32_t wave;
  std::span<const uint8_t> lanes;  // The active ones, rising; at least one.
};

// Does what any instruction but a construct, a terminator or a call does. Of a barrier that is
// nothing: waiting is up to the caller.
void Execute(const Machine& machine, const Step& step);

}  // namespace argot::ir::interpret
