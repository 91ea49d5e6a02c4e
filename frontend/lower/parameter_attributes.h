#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "frontend/check/checker.h"
#include "frontend/lower/bindings.h"
#include "ir/types.h"

// What a declaration says of how the host supplies it.
namespace argot::frontend {

// An argument of the attribute `name`, if there is one.
std::optional<uint32_t> NumberIn(Checker& checker, Decl& decl, std::string_view name,
                                 size_t index = 0);

bool IsPushConstants(const Decl& decl);

// Its `[vk::binding]` or `layout(binding)`, or else, if `takes_register`, its first `register`.
Claim ReadClaim(Checker& checker, Decl& variable, bool takes_register);

// From `[format]`, `layout(rgba8)`, `unorm` or `snorm`; or empty.
std::string StatedImageFormat(Checker& checker, Decl& variable, Type type);
// What slangc assumes of a writable texture with no format; empty for `float` and for 3 components.
std::string GuessImageFormat(const ir::TypeTable& types, ir::TypeId texel);

}  // namespace argot::frontend
