#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "backends/spirv/options.h"

// SPIRV-Tools. Loading it takes longer than most compiles, so the first of these calls does that.
namespace argot::spirv {

// Throws, with the validator's message, if Vulkan would not take `words`.
void Validate(std::span<const uint32_t> words, const Options& options);
std::vector<uint32_t> Optimize(std::span<const uint32_t> words, const Options& options);
std::string Disassemble(std::span<const uint32_t> words, const Options& options);

std::string ToolsVersion();

}  // namespace argot::spirv
