#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "argot/backend.hpp"
#include "backends/llvm/inspection.h"
#include "backends/llvm/simt/occupancy.h"
#include "ir/module.h"

namespace argot::simt {

// What a GPU's plugin makes its report from.
struct Compiled {
  backend::Host& host;
  const ir::Module& module;
  uint32_t wave_size;
  // The assembly or object that the artifact is, or is made of.
  std::string_view code;
  llvmgen::Inspection& inspection;
  std::string_view marked_assembly;  // The inspection's.
};

// Says of one kernel what both kinds of GPU have in common.
class KernelReport {
 public:
  // Adds the machine's shape and LLVM's remarks.
  KernelReport(const Compiled& compiled, const ir::EntryPoint& entry);

  const std::string& symbol() const { return symbol_; }
  uint32_t invocations() const;

  void Metric(std::string_view name, uint64_t number) const;
  void Remark(uint32_t kind, std::string_view topic, std::string_view message) const;
  // These add a remark if the figure is a bad one.
  void AddStack(uint64_t bytes, bool spills) const;
  void AddOccupancy(const Occupancy& occupancy) const;
  // `width` gives the bytes that an instruction loads or stores, or 0 if it is not a wide one.
  void AddWideAccesses(absl::FunctionRef<uint32_t(std::string_view instruction)> width) const;

 private:
  const Compiled& compiled_;
  const ir::EntryPoint& entry_;
  std::string symbol_;
};

}  // namespace argot::simt
