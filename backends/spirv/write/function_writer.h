#pragma once

#include <span>
#include <vector>

#include "backends/spirv/write/declarations.h"
#include "backends/spirv/write/globals.h"
#include "backends/spirv/write/words.h"
#include "ir/module.h"

namespace argot::spirv {

// What a function's own code uses, for the entry points that reach it.
struct FunctionUses {
  std::vector<GlobalVariable> variables;  // With repeats.
  std::vector<ir::FunctionId> callees;
  bool has_wave_operations = false;
};

// Prints one raised function, leaving out the values that nothing uses. Control flow is in
// write_control.cc, memory in write_memory.cc, textures in write_images.cc, and all else in
// write_values.cc.
class FunctionWriter {
 public:
  // `function_ids` gains an id for each callee that has none.
  FunctionWriter(const ir::Function& function, Declarations& declarations, Globals& globals,
                 IdVector<ir::FunctionId, SpvId>& function_ids);

  FunctionUses Write(SpvId id, Words& out) &&;

 private:
  // The branches to a block, and the values that each brings.
  struct Join {
    SpvId label = 0;
    std::vector<SpvId> sources;
    std::vector<SpvId> values;  // Source by source.
  };
  struct Frame {
    ir::InstId construct;
    Join merge;
    Join continuing = {};
    SpvId header = 0;
    size_t first_phi = 0;  // Of a loop's header, in `code_`.
  };
  struct AccessChain {
    SpvId base = 0;
    spv::StorageClass storage = spv::StorageClassFunction;
    Operands indices = {};
    bool is_non_uniform = false;
  };

  struct Handle {
    SpvId id = 0;
    SpvId type = 0;  // Of the texture or sampler.
    bool is_non_uniform = false;
  };

  // Control flow.
  void MarkLive(ir::BlockId block);
  void WriteBlock(ir::BlockId block);
  // False if no branch reaches what follows.
  bool WriteConstruct(ir::InstId id);
  void WriteIf(ir::InstId id);
  void WriteSwitch(ir::InstId id);
  void WriteLoop(ir::InstId id);
  void WriteTerminator(ir::InstId id);
  void WriteUnreachable(ir::BlockId block);
  void WriteBackEdge(SpvId again, std::span<const SpvId> next, std::span<const SpvId> results);
  void StartBlock(SpvId label);
  void StartJoin(const Join& join, std::span<const ir::InstId> receivers);
  void AddSource(Join& join, std::span<const SpvId> values) const;
  Frame& FrameOf(ir::InstId construct);
  Operands Undefined(std::span<const ir::InstId> receivers);

  // Values.
  SpvId WriteValue(ir::InstId id);
  SpvId WriteOperation(ir::InstId id);
  SpvId WriteCall(ir::InstId id);
  SpvId WritePosition(const ir::Inst& inst);
  SpvId WriteWaveOperation(ir::InstId id);
  SpvId Compute(spv::Op op, SpvId type, std::span<const uint32_t> operands);
  SpvId Compute(spv::Op op, SpvId type, std::initializer_list<uint32_t> operands) {
    return Compute(op, type, std::span(operands));
  }
  SpvId ComputeGlsl(uint32_t instruction, SpvId type, Operands operands);
  SpvId IdOf(ir::Value value);
  Operands IdsOf(std::span<const ir::Value> values);
  ir::TypeId TypeOf(ir::Value value) const { return module_.TypeOf(function_, value); }

  // Memory.
  SpvId WriteLoadOrStore(ir::InstId id);
  SpvId WriteAtomic(ir::InstId id);
  SpvId WriteLength(ir::InstId id);
  void WriteBarrier(const ir::Inst& inst);
  void RequireAtomic(ir::Op op, ir::Value pointer);
  // Zero unless `pointer` points to one.
  SpvId SpecializationConstantAt(ir::Value pointer);
  SpvId WritePointer(ir::Value pointer);
  AccessChain ChainTo(ir::Value pointer);
  AccessChain ChainToResource(ir::Value handle, const GlobalVariable& view);
  ir::GlobalId GlobalOf(ir::Value handle) const;
  GlobalVariable ViewOf(ir::Value handle, ir::TypeId element);
  SpvId Follow(const AccessChain& chain, SpvId pointee);
  bool IsUniform(ir::Value value, int& budget) const;
  GlobalVariable Use(GlobalVariable variable) { return uses_.variables.emplace_back(variable); }

  // Textures.
  bool IsTexel(ir::Value pointer) const;
  Handle HandlePointer(ir::Value handle);
  Handle LoadHandle(ir::Value value);
  SpvId WriteTexelPointer(ir::InstId texel);
  SpvId WriteTexelAccess(ir::InstId id);
  SpvId WriteTextureOperation(ir::InstId id);
  SpvId WriteSampling(ir::InstId id, const Handle& image);

  const ir::Function& function_;
  Declarations& declarations_;
  Globals& globals_;
  ir::Module& module_;
  IdVector<ir::FunctionId, SpvId>& function_ids_;

  IdVector<ir::InstId, SpvId> ids_;
  IdVector<ir::InstId, bool> is_live_;
  Words variables_;
  Words prologue_;
  absl::flat_hash_map<SpvId, SpvId> lengths_;  // In the prologue, by buffer.
  Words code_;
  FunctionUses uses_;
  std::vector<Frame> frames_;
  SpvId label_ = 0;
  int continuing_depth_ = 0;
  SourceLoc line_;  // Of the OpLine in force.
};

}  // namespace argot::spirv
