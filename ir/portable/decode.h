#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "ir/module.h"

namespace argot::ir {

// Reads the portable form into a verified module, or says in `error` why it can't. Any words are
// safe to pass.
std::optional<Module> Decode(std::span<const uint32_t> words, std::string& error);

}  // namespace argot::ir
