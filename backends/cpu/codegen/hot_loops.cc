#include "backends/cpu/codegen/hot_loops.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

namespace argot::cpu {
namespace {

using llvm::BasicBlock;
using llvm::StringRef;
using Path = llvm::SmallSetVector<BasicBlock*, 8>;

// The assembly's comments give each block's name.
constexpr char kHotName[] = "argot.hot.";

struct HotLoop {
  Path path;
  uint64_t elements = 0;
  SourceLoc loc;
};

// The likeliest way round. It is empty if that goes through an inner loop.
Path UsualTrip(const llvm::Loop& loop, const llvm::LoopInfo& loops,
               const llvm::BranchProbabilityInfo& odds) {
  Path path;
  for (BasicBlock* block = loop.getHeader(); path.insert(block);) {
    if (loops.getLoopFor(block) != &loop) return {};
    BasicBlock* next = nullptr;
    for (BasicBlock* other : llvm::successors(block)) {
      if (!loop.contains(other)) continue;
      if (next == nullptr ||
          odds.getEdgeProbability(block, other) > odds.getEdgeProbability(block, next))
        next = other;
    }
    block = next;
  }
  return path;
}

// A loop that was unrolled inside this one has left more marks than this one has.
HotLoop CountTrips(Path path) {
  std::map<uint64_t, uint64_t> elements;
  for (BasicBlock* block : path) {
    for (const llvm::Instruction& inst : *block) {
      if (const auto* mark = llvm::dyn_cast<llvm::PseudoProbeInst>(&inst))
        elements[mark->getIndex()->getZExtValue()] += mark->getFuncGuid()->getZExtValue();
    }
  }
  if (elements.empty()) return {};
  const auto [loc, count] =
      *std::ranges::min_element(elements, {}, [](const auto& entry) { return entry.second; });
  return {std::move(path), count, {static_cast<uint32_t>(loc)}};
}

HotLoop FindHotLoop(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  const llvm::BranchProbabilityInfo odds(function, loops);
  const llvm::BlockFrequencyInfo frequencies(function, odds, loops);
  HotLoop hottest;
  double most = 0;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    HotLoop candidate = CountTrips(UsualTrip(*loop, loops, odds));
    double work = 0;
    for (const BasicBlock* block : candidate.path)
      work += static_cast<double>(frequencies.getBlockFreq(block).getFrequency()) *
              static_cast<double>(block->size());
    if (work <= most) continue;
    most = work;
    hottest = std::move(candidate);
  }
  return hottest;
}

struct PrintedBlock {
  std::optional<uint32_t> place;  // On the hot path.
  uint32_t depth = 0;             // Of loops.
  std::string code = {};
};

std::optional<uint32_t> NumberAfter(StringRef line, StringRef prefix) {
  StringRef rest = line.split(prefix).second;
  uint32_t number = 0;
  return rest.consumeInteger(10, number) ? std::nullopt : std::optional(number);
}

std::string HotInstructions(StringRef assembly, StringRef function) {
  const StringRef body =
      assembly.split(("\n" + function + ":").str()).second.split("\n.Lfunc_end").first;
  std::vector<PrintedBlock> blocks(1);
  for (const StringRef line : llvm::split(body, '\n')) {
    if (line.starts_with(".LBB") || line.contains("%bb."))
      blocks.push_back({NumberAfter(line, kHotName)});
    blocks.back().depth = std::max(blocks.back().depth, NumberAfter(line, "Depth=").value_or(0));
    if (line.size() > 1 && line[0] == '\t' && llvm::isAlpha(line[1]))
      blocks.back().code += line.str() + "\n";
  }
  std::erase_if(blocks, [](const PrintedBlock& block) { return !block.place; });
  // Code generation names a new block outside the loop after its neighbour inside.
  uint32_t depth = 0;
  for (const PrintedBlock& block : blocks) depth = std::max(depth, block.depth);
  std::ranges::stable_sort(blocks, {}, &PrintedBlock::place);
  std::string code;
  for (const PrintedBlock& block : blocks) {
    if (block.depth == depth) code += block.code;
  }
  return code;
}

}  // namespace

void MarkTrip(const Kernel& kernel, llvm::IRBuilder<>& b, SourceLoc loc) {
  // A probe is made to disturb no optimization.
  if (!kernel.program().marks_trips) return;
  b.CreateIntrinsic(llvm::Intrinsic::pseudoprobe, {},
                    {b.getInt64(kernel.plan().lanes), b.getInt64(loc.raw), b.getInt32(0),
                     b.getInt64(~uint64_t{0})});
}

std::string WriteHotLoops(llvmgen::Unit& unit) {
  unit.context().setDiscardValueNames(false);
  std::vector<std::pair<std::string, HotLoop>> found;
  for (llvm::Function& function : unit.module()) {
    // Only an entry has its address taken.
    if (function.hasAddressTaken()) {
      const HotLoop& loop = found.emplace_back(function.getName(), FindHotLoop(function)).second;
      for (size_t i = 0; i < loop.path.size(); ++i)
        loop.path[i]->setName(kHotName + llvm::Twine(i) + ".");
    }
    for (llvm::Instruction& inst : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (llvm::isa<llvm::PseudoProbeInst>(inst)) inst.eraseFromParent();
    }
  }
  const char* comment = unit.module().getTargetTriple().isX86() ? "#" : "//";
  const std::string assembly = unit.Emit(llvmgen::FileType::kAssembly);
  std::string text;
  for (const auto& [name, loop] : found) {
    const std::string code = HotInstructions(assembly, name);
    if (code.empty()) continue;
    const auto position = unit.host().Resolve(loop.loc.raw);
    text += llvm::formatv("{0} LLVM-MCA-BEGIN {1} {2} {3}\n{4}{0} LLVM-MCA-END\n", comment, name,
                          loop.elements, position ? position->line : 0, code);
  }
  return text;
}

}  // namespace argot::cpu
