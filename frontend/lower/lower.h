#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/check/checker.h"
#include "frontend/lower/output_buffer.h"
#include "frontend/lower/parameter_options.h"
#include "ir/derivatives.h"
#include "ir/module.h"
#include "support/diagnostics.h"

namespace argot::frontend {

struct EntryRequest {
  Decl* function;
  Args args;
};

// A type that the host, or `createDynamicObject`, may put into an interface.
struct Conformance {
  Type type;
  Type interface;
  std::optional<uint32_t> tag;
};

struct LowerRequest {
  std::vector<const Unit*> units;  // In the order in which their parameters take bindings.
  std::vector<EntryRequest> entry_points;
  ParameterOptions parameters;
  std::vector<Conformance> conformances = {};
  const SourceManager* sources = nullptr;
};

// Instantiates what the entry points reach, each instance once, as IR with no generics.
// `strings` gets those that its kernels may print.
std::optional<ir::Module> Lower(Checker& checker, const LowerRequest& request,
                                Diagnostics& diagnostics, Strings& strings,
                                ir::Derivatives& derivatives);

// See ir::Library.
ir::FunctionId LowerCoreFunction(Checker& checker, ir::Module& module, std::string_view name,
                                 std::span<const ir::TypeId> parameters);

}  // namespace argot::frontend
