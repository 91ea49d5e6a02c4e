#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "argot/backend.hpp"
#include "backends/api/builtin.h"
#include "backends/llvm/simt/dialect.h"
#include "backends/llvm/simt/kernel_report.h"
#include "backends/llvm/unit.h"

namespace argot::simt {

// The format of the optimized LLVM IR, exactly as the code generator would get it. Its only calls
// are to its own functions and to intrinsics.
inline constexpr std::string_view kLlvmFormat = "llvm";

// A plugin's share of a report.
struct Reporter {
  std::string_view assembly_name = "assembly";
  std::function<void(const Compiled&)> report = {};
};

// A GPU's compiler: check limits, lower, link the maths library, optimize, generate.
class Target : public backend::BuiltinTarget {
 public:
  Target(std::unique_ptr<Dialect> dialect, backend::TargetOptions options, Reporter reporter = {});

  backend::TargetInfo Info() const override;
  bool Handles(ir::Op op, ir::TypeKind scalar) const override;
  void CompileModule(backend::Host& host, ir::Module& module) const override;

 protected:
  // Gives LLVM IR if that is the format, and otherwise a file of this type. Check the host for
  // errors afterwards.
  std::string Generate(backend::Host& host, const ir::Module& module, llvmgen::FileType type) const;
  const std::string& format() const { return options_.format; }

 private:
  // Fills `unit` with optimized code. `inspection` is null unless that is only for a report.
  void Build(const ir::Module& module, uint32_t wave_size, uint32_t level, llvmgen::Unit& unit,
             llvmgen::Inspection* inspection) const;

  std::unique_ptr<Dialect> dialect_;
  backend::TargetOptions options_;
  Reporter reporter_;
};

}  // namespace argot::simt
