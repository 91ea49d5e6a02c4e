#include "passes/lanes/analyze_kernel.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <tuple>
#include <vector>

#include "ir/call_graph.h"
#include "passes/lanes/follow_wave.h"
#include "passes/lanes/lane_value.h"

namespace argot::passes {
namespace {

using ir::AddressSpace;
using ir::InstId;
using ir::Op;

// Of the parameter or variable that `pointer` leads into. A texel has no address to speak of.
std::optional<std::string> NameOf(const ir::Module& module, const ir::Function& function,
                                  ir::Value pointer) {
  std::string field;
  while (pointer.is_inst()) {
    const ir::Inst& inst = function[pointer.inst()];
    if (inst.op == Op::kTexelPtr) return std::nullopt;
    if (inst.operand_count == 0 || inst.op == Op::kSelect) return "";
    pointer = function.operand(pointer.inst(), 0);
    if (inst.op != Op::kFieldPtr) continue;
    const ir::TypeId block = module.types[module.TypeOf(function, pointer)].element;
    field = module.types[block].fields[inst.imm].name;
  }
  if (!pointer.is_global()) return "";
  const ir::Global& global = module.globals[pointer.global()];
  return global.is_transparent ? field : global.name;
}

// Whether the branch does nothing on one side but leave a loop.
bool IsLoopTest(const ir::Function& function, InstId id) {
  return function[id].op == Op::kRepeat ||
         std::ranges::any_of(function.blocks(id), [&](ir::BlockId block) {
           const ir::Inst& first = function[function[block].insts[0]];
           return first.op == Op::kExit && function[first.target()].op == Op::kLoop;
         });
}

void Add(LoopWork& to, const LoopWork& work) {
  for (const auto count :
       {&LoopWork::float_operations, &LoopWork::buffer_loads, &LoopWork::buffer_stores,
        &LoopWork::group_loads, &LoopWork::group_stores, &LoopWork::atomics, &LoopWork::barriers}) {
    to.*count += work.*count;
  }
}

// Puts the observations in the order of the code, with the loops around them.
class Summarizer {
 public:
  Summarizer(const ir::Module& module, const Observations& seen, KernelAnalysis& out)
      : module_(module),
        seen_(seen),
        out_(out),
        bodies_(module.functions.size()),
        call_depths_(module.functions.size()) {}

  void Run(const ir::EntryPoint& entry) {
    const std::vector<ir::FunctionId> order = ir::CalleesFirst(module_, {&entry.function, 1});
    for (const ir::FunctionId id : order) {
      id_ = id;
      Count(module_[id].body, bodies_[id]);
    }
    for (const ir::FunctionId id : std::views::reverse(order)) {
      id_ = id;
      List(module_[id].body, call_depths_[id]);
    }
  }

 private:
  struct Body {
    LoopWork work;
    bool has_loop = false;
  };

  const ir::Function& function() const { return module_[id_]; }
  const ir::Type& PointerOf(InstId id) const {
    return module_.types[module_.TypeOf(function(), function().operand(id, 0))];
  }

  uint64_t ScalarsIn(ir::TypeId id) const {
    const ir::Type& type = module_.types[id];
    if (ir::IsScalar(type.kind)) return 1;
    uint64_t count = type.count == 0 ? 0 : type.count * ScalarsIn(type.element);
    for (const ir::Field& field : type.fields) count += ScalarsIn(field.type);
    return count;
  }

  void Count(ir::BlockId block, Body& body) {
    for (const InstId id : function()[block].insts) {
      const bool is_loop = function()[id].op == Op::kLoop;
      body.has_loop |= is_loop;
      for (const ir::BlockId child : function().blocks(id)) {
        Count(child, is_loop ? loops_[{id_, id}] : body);
      }
      CountOne(id, body);
    }
  }

  void CountOne(InstId id, Body& body) const {
    const ir::Inst& inst = function()[id];
    LoopWork& work = body.work;
    if (inst.op == Op::kCall) {
      Add(work, bodies_[inst.callee()].work);
      body.has_loop |= bodies_[inst.callee()].has_loop;
    } else if (inst.op == Op::kBarrier) {
      ++work.barriers;
    } else if (ir::IsAtomic(inst.op)) {
      ++work.atomics;
    } else if (inst.op == Op::kLoad || inst.op == Op::kStore) {
      const ir::Type& pointer = PointerOf(id);
      const bool is_load = inst.op == Op::kLoad;
      if (pointer.space == AddressSpace::kGroup) {
        (is_load ? work.group_loads : work.group_stores) += ScalarsIn(pointer.element);
      } else if (pointer.space >= AddressSpace::kStorage) {
        (is_load ? work.buffer_loads : work.buffer_stores) += ScalarsIn(pointer.element);
      }
    } else if (const ir::Typing typing = ir::Info(inst.op).typing;
               (typing == ir::Typing::kNumber || typing == ir::Typing::kFloat) &&
               ir::IsFloat(module_.types.ScalarKind(inst.type))) {
      work.float_operations += ScalarsIn(inst.type) * (inst.op == Op::kFma ? 2 : 1);
    }
  }

  void List(ir::BlockId block, uint32_t depth) {
    for (const InstId id : function()[block].insts) {
      const ir::Inst& inst = function()[id];
      const uint32_t inner = depth + (inst.op == Op::kLoop ? 1 : 0);
      if (inst.op == Op::kCall) {
        call_depths_[inst.callee()] = std::max(call_depths_[inst.callee()], depth);
      }
      if (inst.loc) ListOne(id, inner);
      for (const ir::BlockId child : function().blocks(id)) List(child, inner);
    }
  }

  [[gnu::noinline]] void ListOne(InstId id, uint32_t depth) {
    const Site site(id_, id);
    if (const auto found = seen_.accesses.find(site); found != seen_.accesses.end()) {
      AddAccess(id, found->second, depth);
    }
    if (const auto found = seen_.branches.find(site); found != seen_.branches.end()) {
      AddBranch(id, found->second, depth);
    }
    const auto loop = loops_.find(site);
    if (loop == loops_.end() || loop->second.has_loop) return;
    LoopWork work = loop->second.work;
    work.loc = function()[id].loc;
    work.loop_depth = depth;
    const auto [at, is_new] = loop_at_.try_emplace(work.loc.raw, out_.loops.size());
    if (is_new) out_.loops.push_back(work);
    if (depth > out_.loops[at->second].loop_depth) out_.loops[at->second] = work;
  }

  void AddAccess(InstId id, const AccessPattern& pattern, uint32_t depth) {
    const ir::Inst& inst = function()[id];
    const ir::Type& pointer = PointerOf(id);
    const std::optional<std::string> name = NameOf(module_, function(), function().operand(id, 0));
    if (!name || (ir::IsImmutable(pointer.space) && pattern.kind == AccessPattern::kUniform))
      return;
    const Access access{.loc = inst.loc,
                        .operation = ir::IsAtomic(inst.op)  ? Access::kAtomic
                                     : inst.op == Op::kLoad ? Access::kLoad
                                                            : Access::kStore,
                        .space = pointer.space,
                        .variable = *name,
                        .bytes = module_.types[pointer.element].size,
                        .pattern = pattern,
                        .loop_depth = depth};
    const auto [at, is_new] = access_at_.try_emplace(
        {inst.loc.raw, access.operation, *name, pattern.kind, access.bytes}, out_.accesses.size());
    if (is_new) return out_.accesses.push_back(access);
    Access& kept = out_.accesses[at->second];
    kept.pattern = std::max(kept.pattern, pattern);
    kept.loop_depth = std::max(kept.loop_depth, depth);
    ++kept.copies;
  }

  void AddBranch(InstId id, std::pair<Branch::Divergence, bool> seen, uint32_t depth) {
    const Branch::Kind kind = function()[id].op == Op::kSwitch ? Branch::kSwitch
                              : IsLoopTest(function(), id)     ? Branch::kLoop
                                                               : Branch::kIf;
    const SourceLoc loc = function()[id].loc;
    const auto [at, is_new] = branch_at_.try_emplace({loc.raw, kind}, out_.branches.size());
    if (is_new) out_.branches.push_back({loc, kind});
    Branch& kept = out_.branches[at->second];
    std::tie(kept.divergence, kept.from_data) = std::max({kept.divergence, kept.from_data}, seen);
    kept.loop_depth = std::max(kept.loop_depth, depth);
  }

  const ir::Module& module_;
  const Observations& seen_;
  KernelAnalysis& out_;
  ir::FunctionId id_;
  IdVector<ir::FunctionId, Body> bodies_;  // Without their loops.
  IdVector<ir::FunctionId, uint32_t> call_depths_;
  std::map<Site, Body> loops_;

  // Copies of one piece of source are listed once.
  std::map<std::tuple<uint32_t, Access::Operation, std::string, AccessPattern::Kind, uint64_t>,
           size_t>
      access_at_;
  std::map<std::pair<uint32_t, Branch::Kind>, size_t> branch_at_;
  std::map<uint32_t, size_t> loop_at_;
};

}  // namespace

KernelAnalysis AnalyzeKernel(const ir::Module& module, const ir::EntryPoint& entry,
                             WaveShape wave) {
  wave.lanes = std::clamp(wave.lanes, 1U, kMaxLanes);
  const auto [x, y, z] = entry.group_size;
  Observations seen;
  for (uint32_t index = 0; index * wave.lanes < x * y * z; ++index) {
    FollowWave(module, entry, wave, index, seen);
  }
  KernelAnalysis analysis{wave};
  Summarizer(module, seen, analysis).Run(entry);
  return analysis;
}

}  // namespace argot::passes
