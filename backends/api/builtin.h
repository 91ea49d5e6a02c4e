#pragma once

#include <cstdint>
#include <span>

#include "argot/backend.hpp"
#include "ir/module.h"
#include "support/diagnostics.h"

namespace argot::backend {

// The version that the built-in plugins report.
inline constexpr const char* kBuiltinVersion = "0.1.0";

// Throws Error unless `words` is a valid module in the portable form.
ir::Module DecodeModule(std::span<const uint32_t> words);

// Hands the host what a pass has reported.
void Forward(const Diagnostics& diagnostics, Host& host);

// A target that works on the in-memory IR, which only the plugins built with Argot may do.
class BuiltinTarget : public Target {
 public:
  virtual bool Handles(ir::Op op, ir::TypeKind scalar) const = 0;
  virtual void CompileModule(Host& host, ir::Module& module) const = 0;

  void Compile(Host& host, std::span<const uint32_t> words) const final;

 private:
  bool Handles(uint32_t opcode, uint32_t scalar_type) const final;
};

}  // namespace argot::backend
