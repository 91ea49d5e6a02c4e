#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ir/opcode.h"
#include "ir/types.h"

namespace argot::spirv {

enum class Feature : uint8_t {
#define ARGOT_FEATURE(name, ...) k##name,
#include "backends/spirv/features.def"
#undef ARGOT_FEATURE
  kCount,
};

struct FeatureInfo {
  Feature feature;
  std::string_view name;  // Vulkan's.
  uint32_t capability;
  std::string_view extension;
  uint32_t core_spirv_minor;
  uint32_t first_vulkan_minor;
};

std::span<const FeatureInfo> AllFeatures();
inline const FeatureInfo& Info(Feature feature) {
  return AllFeatures()[static_cast<size_t>(feature)];
}

// The member for floats of `kind` of the group of three that starts at `first`.
Feature ForWidth(Feature first, ir::TypeKind kind);
Feature FloatAtomicFeature(ir::Op op, ir::TypeKind kind, bool in_group_memory);

class FeatureSet {
 public:
  // What code for Vulkan 1.`minor` may use unless it is told more.
  static FeatureSet OfArchitecture(uint32_t minor);

  bool Has(Feature feature) const { return bits_[static_cast<size_t>(feature)]; }
  void Set(Feature feature, bool on = true) { bits_[static_cast<size_t>(feature)] = on; }

  // Applies a list such as "shaderFloat16,-shaderInt64". Throws at a name that it does not know.
  void Apply(std::string_view list);
  // The list that makes any set into this one.
  std::string ToList() const;

 private:
  std::bitset<static_cast<size_t>(Feature::kCount)> bits_;
};

}  // namespace argot::spirv
