#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "argot/backend.hpp"
#include "backends/cpu/analysis/divergence.h"
#include "backends/cpu/analysis/usage.h"
#include "backends/cpu/architecture.h"
#include "backends/llvm/source_lines.h"
#include "ir/module.h"

namespace llvm {
class Constant;
class Function;
class FunctionType;
class Module;
}  // namespace llvm

namespace argot::cpu {

// The parameters that each generated function starts with. Its own follow, leaf by leaf.
enum Context : uint8_t {
  kDispatch,     // The ArgotCpuDispatch.
  kGroupMemory,  // The group's part of the scratch.
  kFrame,        // The wave's part: large variables, and what lives across a barrier.
  kNotes,        // The thread's 64-bit words that notes.h describes.
  kGroupX,       // If groups are packed, the first of a run of them.
  kGroupY,
  kGroupZ,
  kFirstIndex,  // Lane 0's local_index. If groups are packed, that of the row's start.
  kRunOffset,   // If groups are packed, how far along the run lane 0 is.
  kMask,
  kContextSize,
  // The entry point's function takes the region to run, and returns the next one or kDone.
  kRegion = kContextSize,
};
inline constexpr uint32_t kDone = ~uint32_t{0};

// Hands out places in a block of memory.
class Layout {
 public:
  uint64_t Add(uint64_t bytes);
  // Rounded up, so that blocks can follow each other.
  uint64_t size() const;

 private:
  uint64_t size_ = 0;
};

// What all the kernels of one version of the code share.
struct Program {
  backend::Host& host;
  const ir::Module& module;
  llvm::Module& output;
  llvmgen::SourceLines& lines;
  const Architecture& architecture;
  backend::FpMode fp_mode;
  bool unchecked;
  bool reports;      // Only one version gives warnings, remarks and metrics.
  bool marks_trips;  // See hot_loops.h.
  UsageTable usage{module};
  absl::flat_hash_map<ir::GlobalId, llvm::Constant*> tables = {};
};

// What the functions generated for one entry point share.
class Kernel {
 public:
  Kernel(Program& program, const ir::EntryPoint& entry, const WavePlan& plan);

  Program& program() const { return program_; }
  const ir::Module& module() const { return program_.module; }
  const ir::EntryPoint& entry() const { return entry_; }
  const WavePlan& plan() const { return divergence_.plan(); }
  const Leaves& leaves() const { return divergence_.leaves(); }
  const Variant& root() const { return root_; }
  // Whether waves have to wait for each other. A lone wave passes its barriers at once.
  bool has_regions() const {
    return program_.usage.Of(entry_.function).barrier && plan().waves() > 1;
  }

  // Declares the function for `variant`, and queues it to be defined.
  llvm::Function* FunctionFor(const Variant& variant);
  // Null when none is left.
  const Variant* NextToDefine();
  llvm::Function* NewFunction(llvm::FunctionType* type, std::string_view name) const;

  // Where a parameter starts among the dispatch's arguments.
  uint32_t ArgumentIndex(ir::GlobalId parameter) const { return arguments_.at(parameter); }
  uint32_t argument_count() const { return argument_count_; }
  bool has_coherent_buffers() const { return has_coherent_buffers_; }
  uint64_t GroupOffset(ir::GlobalId variable);
  // Numbers the buffers whose blocks are prefetched.
  uint32_t StreamOf(ir::GlobalId buffer);
  // Where in the group's memory a stream's notes wait for the thread's next range of groups.
  uint64_t StreamOffset(uint32_t stream) const { return stream_offsets_[stream]; }
  uint32_t stream_count() const { return streams_.size(); }
  // Whether stores to `buffer` may bypass the caches.
  bool IsOutput(ir::GlobalId buffer) const { return outputs_.contains(buffer); }
  bool has_outputs() const { return !outputs_.empty(); }
  llvm::Constant* Table(ir::GlobalId constant);
  // Whether a variable of this size still fits the stack. If so, it is counted.
  bool ReserveStack(uint64_t bytes);

  // Takes the location that is to blame if a limit is passed.
  uint64_t AddToFrame(uint64_t bytes, SourceLoc loc);
  uint64_t frame_bytes() const { return frame_.size(); }
  uint64_t group_bytes() const { return group_memory_.size(); }
  uint64_t scratch_bytes() const;

  void Remark(uint32_t kind, SourceLoc loc, std::string_view message) const;

  // Counts and remarks on a load or store that needs an address for each lane.
  void NoteScattered(const ir::Inst& access);
  uint32_t gathers() const { return gathers_; }
  uint32_t scatters() const { return scatters_; }
  // Keeps a second copy of some code out of the remarks and counts. Gives the old setting.
  bool set_muted(bool muted) { return std::exchange(is_muted_, muted); }

 private:
  void CheckScratch(SourceLoc loc) const;

  Program& program_;
  const ir::EntryPoint& entry_;
  Divergence divergence_;
  const Variant& root_;
  absl::flat_hash_map<const Variant*, llvm::Function*> functions_;
  std::deque<const Variant*> undefined_;
  absl::flat_hash_map<ir::GlobalId, uint32_t> arguments_;
  uint32_t argument_count_ = 0;
  bool has_coherent_buffers_ = false;
  absl::flat_hash_map<ir::GlobalId, uint64_t> group_offsets_;
  absl::flat_hash_map<ir::GlobalId, uint32_t> streams_;
  std::vector<uint64_t> stream_offsets_;
  absl::flat_hash_set<ir::GlobalId> outputs_;
  Layout group_memory_;
  Layout frame_;
  uint64_t stack_bytes_ = 0;
  uint32_t gathers_ = 0;
  uint32_t scatters_ = 0;
  bool is_muted_ = false;
};

}  // namespace argot::cpu
