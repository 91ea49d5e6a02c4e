#pragma once

#include <cstdint>
#include <span>

#include "ir/builder.h"

// A value's bits as 32-bit words. As in Slang, that is C's layout with no padding at the end of a
// struct, even inside another.
namespace argot::frontend {

uint64_t PackedSize(const ir::TypeTable& types, ir::TypeId type);

// Gives `count` words; those that `value` doesn't reach are zero.
ir::Values ToWords(ir::Builder& builder, ir::Value value, uint64_t count);

ir::Value FromWords(ir::Builder& builder, ir::TypeId type, std::span<const ir::Value> words);

}  // namespace argot::frontend
