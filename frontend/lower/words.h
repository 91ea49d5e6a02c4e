#pragma once

#include <cstdint>
#include <span>

#include "ir/builder.h"

// A value's bits under C's layout, as 32-bit words.
namespace argot::frontend {

// Gives `count` words; those that `value` doesn't reach are zero.
ir::Values ToWords(ir::Builder& builder, ir::Value value, uint64_t count);

ir::Value FromWords(ir::Builder& builder, ir::TypeId type, std::span<const ir::Value> words);

}  // namespace argot::frontend
