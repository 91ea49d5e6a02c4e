#include "writer.h"

#include <algorithm>
#include <vector>

#include "arithmetic.h"
#include "convention.h"
#include "function_writer.h"
#include "source.h"
#include "spelling.h"

namespace opencl {
namespace {

using argot::backend::Host;

// The least that OpenCL lets a device have.
constexpr uint64_t kPortableGroupBytes = 32768;

void WriteHalfConversion(const char* from, Source& out) {
  out.Line("static ushort ", from, "_to_half(", from,
           " x) { any_ushort h; vstore_half_rte(x, 0, (__private half*)&h); return h; }");
}

void WritePrelude(const ir::Module& module, Source& out) {
  const auto uses = [&](uint32_t kind) {
    return std::ranges::count(module.types(), kind, &ir::Type::kind) != 0;
  };
  // Contraction stays inside a statement, and each operation has its own, so any mode is precise.
  out.Line("// Written by Argot's OpenCL backend. Build it with -cl-std=CL3.0.");
  out.Line("typedef struct { ulong address, size; } Buffer;");
  // One buffer may be read as several types.
  for (uint32_t kind = ARGOT_IR_TYPE_I8; kind <= ARGOT_IR_TYPE_F64; ++kind) {
    if (kind == ARGOT_IR_TYPE_F16 || (kind == ARGOT_IR_TYPE_F64 && !uses(kind))) continue;
    out.Line("typedef ", ScalarName(kind), " __attribute__((may_alias)) any_", ScalarName(kind),
             ";");
  }
  if (!uses(ARGOT_IR_TYPE_F16)) return;
  out.Line("static float from_half(any_ushort h) { return vload_half(0, (__private half*)&h); }");
  WriteHalfConversion("float", out);
  if (uses(ARGOT_IR_TYPE_F64)) WriteHalfConversion("double", out);
}

bool IsVariableIn(uint32_t space, const ir::Global& global) {
  return global.kind == ARGOT_IR_GLOBAL_VARIABLE && global.type->space == space;
}

// The type of a global's member in `Globals`.
std::string MemberType(const ir::Global& global) {
  const std::string type = TypeName(*global.type);
  return global.kind == ARGOT_IR_GLOBAL_RESOURCE ? Cat("__global const ", type, "*") : type;
}

// Only a kernel can declare arguments and local memory, so it passes their addresses down.
void WriteGlobals(const ir::Module& module, Source& out) {
  std::string members = "char none; ";
  for (const ir::Global* global : module.globals()) {
    if (IsVariableIn(ARGOT_IR_SPACE_CONSTANT, *global)) {
      out.Line("__constant ", TypeName(*global->type->element), " v", global->id, " = ",
               Initializer(*global->initializer), ";");
    } else {
      members += Cat(MemberType(*global), " v", global->id, "; ");
    }
  }
  out.Line("typedef struct { ", members, "} Globals;");
}

std::vector<const ir::Global*> GroupVariables(const ir::Module& module,
                                              const ir::EntryPoint& entry) {
  std::vector<const ir::Global*> variables;
  std::vector<bool> seen(module.id_limit());
  const auto is_new = [&](ArgotIrId id) { return !seen[id] && (seen[id] = true); };
  for (std::vector pending = {entry.function}; !pending.empty();) {
    const ir::Function& function = *pending.back();
    pending.pop_back();
    ir::Walk(function.body, [&](const ir::Instruction& instruction) {
      const ir::Function* callee = instruction.callee;
      if (callee != nullptr && is_new(callee->id)) pending.push_back(callee);
      for (const ir::Value* operand : instruction.operands) {
        const ir::Global* global = operand->global;
        if (global != nullptr && IsVariableIn(ARGOT_IR_SPACE_GROUP, *global) &&
            is_new(global->id)) {
          variables.push_back(global);
        }
      }
    });
  }
  return variables;
}

uint64_t ArgumentBytes(const ir::Global& parameter) {
  if (parameter.kind != ARGOT_IR_GLOBAL_RESOURCE) return parameter.type->element->size;
  uint64_t bytes = sizeof(Buffer);
  for (const ir::Type* type = parameter.type; type->kind == ARGOT_IR_TYPE_ARRAY;
       type = type->element) {
    bytes *= type->count;
  }
  return bytes;
}

void WriteKernel(Host& host, const ir::Module& module, const ir::EntryPoint& entry, Source& out) {
  const auto [x, y, z] = entry.group_size;
  out.SetLocation(entry.function->location);
  out.Line("__kernel __attribute__((reqd_work_group_size(", x, ", ", y, ", ", z, ")))");
  out.Open("void ", KernelName(entry.name), "(__global uchar* arguments) ");
  out.Line("Globals g;");
  uint64_t argument_bytes = 0;
  for (const ir::Global* parameter : entry.parameters) {
    out.Line("g.v", parameter->id, " = (", MemberType(*parameter), ")(arguments + ", argument_bytes,
             ");");
    argument_bytes += SlotSize(ArgumentBytes(*parameter));
  }
  uint64_t group_bytes = 0;
  for (const ir::Global* variable : GroupVariables(module, entry)) {
    out.Line("__local ", TypeName(*variable->type->element), " v", variable->id, ";");
    out.Line("g.v", variable->id, " = &v", variable->id, ";");
    const bool did_fit = group_bytes <= kPortableGroupBytes;
    group_bytes += variable->type->element->size;
    if (did_fit && group_bytes > kPortableGroupBytes) {
      host.AddWarning(variable->location,
                      Cat("'", entry.name, "' needs more than the ", kPortableGroupBytes,
                          " bytes of groupshared memory that every OpenCL device has"));
    }
  }
  out.Line(FunctionName(*entry.function), "(&g);");
  out.Close();
  host.AddMetric(entry.name, "argument_bytes", static_cast<double>(argument_bytes));
  host.AddMetric(entry.name, "shared_bytes", static_cast<double>(group_bytes));
}

}  // namespace

bool CanWrite(uint32_t opcode, uint32_t kind) {
  // A later version's opcode may fall inside one of the ranges below.
  if (ir::OpcodeName(opcode).empty() || kind > ARGOT_IR_TYPE_F64) return false;
  const auto is_between = [&](uint32_t first, uint32_t last) {
    return opcode >= first && opcode <= last;
  };
  if (is_between(ARGOT_IR_OP_ATOMIC_LOAD, ARGOT_IR_OP_ATOMIC_XOR)) {
    return ir::BitWidth(kind) >= 32 && (ir::IsFloat(kind) || opcode == ARGOT_IR_OP_ATOMIC_ADD ||
                                        opcode == ARGOT_IR_OP_ATOMIC_COMPARE_EXCHANGE);
  }
  return is_between(ARGOT_IR_OP_IF, ARGOT_IR_OP_CALL) ||
         is_between(ARGOT_IR_OP_CONSTRUCT, ARGOT_IR_OP_TO_ADDRESS) ||
         opcode == ARGOT_IR_OP_BARRIER || opcode == ARGOT_IR_OP_FENCE ||
         opcode == ARGOT_IR_OP_LOCAL_ID || opcode == ARGOT_IR_OP_GROUP_ID ||
         opcode == ARGOT_IR_OP_GROUP_SIZE || opcode == ARGOT_IR_OP_GROUP_COUNT ||
         HasArithmetic(opcode, kind);
}

std::string WriteModule(Host& host, const ir::Module& module, bool line_directives) {
  Source out(host, line_directives);
  WritePrelude(module, out);
  for (const ir::Type* type : module.types()) {
    if (const std::string line = TypeDefinition(*type); !line.empty()) out.Line(line);
  }
  WriteGlobals(module, out);
  const bool coherent = std::ranges::any_of(module.globals(), [](const ir::Global* global) {
    return (global->flags & ARGOT_IR_GLOBAL_IS_COHERENT) != 0;
  });
  for (const ir::Function* function : module.functions())
    WriteFunction(host, *function, coherent, out);
  for (const ir::EntryPoint& entry : module.entry_points()) WriteKernel(host, module, entry, out);
  host.AddMetric({}, "lines", static_cast<double>(out.locations().size()));
  if (host.wants_listings()) host.AddListing({}, kFormat, out.text(), out.locations());
  return out.text();
}

}  // namespace opencl
