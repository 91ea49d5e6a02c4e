#include "backends/spirv/features.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "argot/backend.hpp"
#include "spirv/unified1/spirv.hpp"

namespace argot::spirv {
namespace {

constexpr FeatureInfo kFeatures[] = {
#define ARGOT_FEATURE(name, where, vulkan_name, capability, extension, core, since) \
  {Feature::k##name, #vulkan_name, spv::Capability##capability, extension, core, since},
#include "backends/spirv/features.def"
#undef ARGOT_FEATURE
};

Feature Advance(Feature feature, int steps) {
  return static_cast<Feature>(static_cast<int>(feature) + steps);
}

}  // namespace

std::span<const FeatureInfo> AllFeatures() { return kFeatures; }

Feature ForWidth(Feature first, ir::TypeKind kind) {
  return Advance(first, std::countr_zero(ir::BitWidth(kind) / 16));
}

Feature FloatAtomicFeature(ir::Op op, ir::TypeKind kind, bool in_group_memory) {
  Feature first = Feature::kBufferFloat16Atomics;
  if (op == ir::Op::kAtomicAdd) first = Feature::kBufferFloat16Add;
  if (op == ir::Op::kAtomicMin || op == ir::Op::kAtomicMax) first = Feature::kBufferFloat16MinMax;
  return ForWidth(Advance(first, in_group_memory ? 3 : 0), kind);
}

FeatureSet FeatureSet::OfArchitecture(uint32_t minor) {
  FeatureSet set;
  for (const FeatureInfo& info : kFeatures) set.Set(info.feature, info.first_vulkan_minor <= minor);
  return set;
}

void FeatureSet::Apply(std::string_view list) {
  for (const auto piece : std::views::split(list, ',')) {
    std::string_view name(piece.begin(), piece.end());
    const bool removes = name.starts_with('-');
    if (removes) name.remove_prefix(1);
    const FeatureInfo* info = std::ranges::find(kFeatures, name, &FeatureInfo::name);
    if (info == std::ranges::end(kFeatures)) {
      std::string message = "unknown feature '" + std::string(name) + "'; the features are";
      for (const FeatureInfo& known : kFeatures) message.append(" ").append(known.name);
      throw backend::Error(ARGOT_STATUS_INVALID, message);
    }
    Set(info->feature, !removes);
  }
}

std::string FeatureSet::ToList() const {
  std::string list;
  for (const FeatureInfo& info : kFeatures) {
    list.append(list.empty() ? "" : ",").append(Has(info.feature) ? "" : "-").append(info.name);
  }
  return list;
}

}  // namespace argot::spirv
