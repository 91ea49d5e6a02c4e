#include "backends/spirv/write/write_module.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "backends/spirv/write/function_writer.h"

namespace argot::spirv {
namespace {

using ir::FunctionId;

class ModuleWriter {
 public:
  ModuleWriter(ir::Module& module, const Options& options, backend::Host& host)
      : module_(module),
        options_(options),
        host_(host),
        declarations_(module, options, host),
        globals_(declarations_),
        ids_(module.functions.size()),
        uses_(module.functions.size()) {}

  std::vector<uint32_t> Write() {
    std::vector<FunctionUses> reached;
    reached.reserve(module_.entry_points.size());
    for (const ir::EntryPoint& entry : module_.entry_points) {
      try {
        reached.push_back(WriteReachable(entry.function));
      } catch (const backend::Error& error) {
        if (error.location() != 0) throw;
        throw backend::Error(error.status(), error.what(), declarations_.loc().raw);
      }
    }
    globals_.MarkAliases();
    for (size_t i = 0; i < reached.size(); ++i) {
      CheckLimits(module_.entry_points[i], reached[i]);
      WriteEntryPoint(module_.entry_points[i], reached[i]);
    }
    return declarations_.Assemble(entry_points_, modes_, functions_);
  }

 private:
  // Writes the functions under `root` that are still missing, and gives what they all use.
  FunctionUses WriteReachable(FunctionId root) {
    if (ids_[root] == 0) ids_[root] = declarations_.NewId();
    FunctionUses all{.callees = {root}};
    absl::flat_hash_set<FunctionId> seen = {root};
    for (size_t i = 0; i < all.callees.size(); ++i) {
      const FunctionId id = all.callees[i];
      std::optional<FunctionUses>& uses = uses_[id];
      if (!uses) {
        uses =
            FunctionWriter(module_[id], declarations_, globals_, ids_).Write(ids_[id], functions_);
      }
      all.has_wave_operations |= uses->has_wave_operations;
      all.variables.insert(all.variables.end(), uses->variables.begin(), uses->variables.end());
      for (const FunctionId callee : uses->callees) {
        if (seen.insert(callee).second) all.callees.push_back(callee);
      }
    }
    std::ranges::sort(all.variables, {}, &GlobalVariable::id);
    all.variables.erase(std::ranges::unique(all.variables, {}, &GlobalVariable::id).begin(),
                        all.variables.end());
    return all;
  }

  void CheckLimits(const ir::EntryPoint& entry, const FunctionUses& uses) {
    uint64_t group_bytes = 0;
    int push_blocks = 0;
    for (const GlobalVariable& variable : uses.variables) {
      if (!variable.global) continue;
      const ir::Global& global = module_.globals[variable.global];
      if (variable.storage == spv::StorageClassWorkgroup) {
        group_bytes += module_.types[module_.types[global.type].element].size;
      } else if (variable.storage == spv::StorageClassPushConstant && ++push_blocks == 2) {
        host_.AddError(global.loc.raw, "'" + entry.name +
                                           "' uses a second block of push constants, and Vulkan "
                                           "allows one");
      }
    }
    if (options_.max_group_memory_bytes != 0 && group_bytes > options_.max_group_memory_bytes) {
      host_.AddError(module_[entry.function].loc.raw,
                     "'" + entry.name + "' needs " + std::to_string(group_bytes) +
                         " bytes of groupshared memory, and the device has " +
                         std::to_string(options_.max_group_memory_bytes));
    }
    if (host_.wants_metrics()) {
      host_.AddMetric(entry.name, "groupshared_bytes", static_cast<double>(group_bytes));
    }
  }

  void WriteEntryPoint(const ir::EntryPoint& entry, const FunctionUses& uses) {
    const SpvId id = ids_[entry.function];
    // slangc calls a lone entry point "main", and Vulkan programs count on that.
    const bool is_main = module_.entry_points.size() == 1 && !options_.keep_entry_name;
    Operands operands = StringWords(is_main ? "main" : entry.name);
    for (const GlobalVariable& variable : uses.variables) {
      if (options_.spirv_minor >= 4 || variable.storage == spv::StorageClassInput) {
        operands.push_back(variable.id);
      }
    }
    entry_points_.Add(spv::OpEntryPoint, {spv::ExecutionModelGLCompute, id}, operands);
    modes_.Add(spv::OpExecutionMode, {id, spv::ExecutionModeLocalSize}, entry.group_size);
    WriteSpecializedSize(entry);
    if (uses.has_wave_operations && declarations_.Request(Feature::kMaximalReconvergence)) {
      modes_.Add(spv::OpExecutionMode, {id, spv::ExecutionModeMaximallyReconvergesKHR});
    }
    for (const ir::TypeId type : {ir::kF16, ir::kF32, ir::kF64}) {
      if (declarations_.HasType(type) && options_.fp_mode != backend::FpMode::kFast) {
        WriteFloatModes(id, type);
      }
    }
  }

  // The built-in overrides LocalSize, for every entry point of the module.
  void WriteSpecializedSize(const ir::EntryPoint& entry) {
    if (options_.for_own_device || entry.group_size_ids == decltype(entry.group_size_ids){}) return;
    if (module_.entry_points.size() == 1) return declarations_.DeclareWorkgroupSize();
    host_.AddError(
        module_[entry.function].loc.raw,
        "the group size of '" + entry.name +
            "' is a specialization constant, so it needs a module of its own; pass -entry");
  }

  // Unless told otherwise, a Vulkan driver may do all that -fp-mode fast allows.
  void WriteFloatModes(SpvId entry, ir::TypeId type) {
    const ir::TypeKind kind = module_.types.kind(type);
    const bool is_precise = options_.fp_mode == backend::FpMode::kPrecise;
    const auto request = [&](Feature first, spv::ExecutionMode mode) {
      if (!declarations_.Request(ForWidth(first, kind))) return;
      modes_.Add(spv::OpExecutionMode, {entry, mode, ir::BitWidth(kind)});
    };
    if (declarations_.Request(Feature::kFloatControls2)) {
      uint32_t flags = is_precise ? 0 : spv::FPFastMathModeAllowContractMask;
      if (!options_.features.Has(ForWidth(Feature::kKeepNans16, kind))) {
        flags |= spv::FPFastMathModeNotNaNMask | spv::FPFastMathModeNotInfMask |
                 spv::FPFastMathModeNSZMask;
      }
      modes_.Add(spv::OpExecutionModeId, {entry, spv::ExecutionModeFPFastMathDefault,
                                          declarations_.Type(type), declarations_.U32(flags)});
    } else {
      request(Feature::kKeepNans16, spv::ExecutionModeSignedZeroInfNanPreserve);
    }
    request(Feature::kKeepDenormals16, spv::ExecutionModeDenormPreserve);
    request(Feature::kRoundToEven16, spv::ExecutionModeRoundingModeRTE);
  }

  ir::Module& module_;
  const Options& options_;
  backend::Host& host_;
  Declarations declarations_;
  Globals globals_;
  IdVector<FunctionId, SpvId> ids_;
  IdVector<FunctionId, std::optional<FunctionUses>> uses_;
  Words entry_points_;
  Words modes_;
  Words functions_;
};

}  // namespace

std::vector<uint32_t> WriteModule(ir::Module& module, const Options& options, backend::Host& host) {
  return ModuleWriter(module, options, host).Write();
}

}  // namespace argot::spirv
