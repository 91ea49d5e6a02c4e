#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "ir/constants.h"
#include "ir/function.h"
#include "ir/types.h"
#include "ir/value.h"
#include "support/id.h"
#include "support/source_loc.h"

namespace argot::ir {

enum class GlobalKind : uint8_t {
  // As a value, a pointer into private, group or constant memory.
  kVariable,
  // The rest are parameters, which the host binds.
  kResource,       // As a value, a handle or an array of handles.
  kUniformBlock,   // As a value, a uniform pointer to a struct that holds no resource.
  kPushConstants,  // The same; on Vulkan it has no binding.
};

struct Global {
  bool is_parameter() const { return kind != GlobalKind::kVariable; }

  GlobalKind kind = GlobalKind::kVariable;
  // A parameter's is the dotted path that binds it, such as `scene.lights`. A block's is empty if
  // it gathers loose uniforms, and may be that of a struct whose resources are globals of their
  // own.
  std::string name = {};
  TypeId type = {};             // Of the global as a value.
  ConstantId initializer = {};  // Constant memory has one; private memory may.
  uint32_t set = 0;
  uint32_t binding = 0;
  // A block whose fields are bound by their own names as well: a `cbuffer`, or loose uniforms.
  bool is_transparent = false;
  // Writes by other groups must be seen: `globallycoherent`, `volatile`.
  bool is_coherent = false;
  // The name of the entry point whose parameter list declares it; empty at file scope.
  std::string entry_point = {};
  SourceLoc loc = {};
  // How a Vulkan program that is not Argot's stores a writable texture, such as "rgba8"; or empty.
  std::string image_format = {};
};

struct EntryPoint {
  std::string name;
  FunctionId function;  // Takes and returns nothing, and is never called.
  std::array<uint32_t, 3> group_size = {1, 1, 1};
  uint32_t wave_size = 0;  // 0 leaves it to the target.
  // For each size that is a specialization constant, its id.
  std::array<std::optional<uint32_t>, 3> group_size_ids = {};
};

// A whole program. It is a value: copy it to take it toward another target.
class Module {
 public:
  // References to functions stay valid as more are added.
  const Function& operator[](FunctionId id) const { return functions[id.index]; }
  Function& operator[](FunctionId id) { return functions[id.index]; }
  FunctionId AddFunction(Function function);

  TypeId TypeOf(const Function& function, Value value) const {
    if (value.is_inst()) return function[value.inst()].type;
    return value.is_constant() ? constants[value.constant()].type : TypeOfGlobal(value);
  }

  // These fill each component of a scalar or vector type with the nearest value to the number.
  ConstantId Integer(TypeId type, int64_t number);
  ConstantId Real(TypeId type, double number);
  ConstantId Splat(TypeId type, ConstantId scalar);
  ConstantId Bool(bool truth) { return constants.Scalar(kBool, truth ? 1 : 0); }
  ConstantId U32(uint32_t number) { return constants.Scalar(kU32, number); }
  ConstantId Zero(TypeId type) { return constants.Zero(type); }
  ConstantId Part(ConstantId composite, uint32_t index);
  // If `value` is a constant integer or bool scalar, its number, extended by its type's sign.
  std::optional<int64_t> AsInteger(Value value) const;
  // Whether `value` is what Integer gives for its type and `number`.
  bool Equals(Value value, int64_t number) const;

  TypeTable types;
  ConstantTable constants;
  IdVector<GlobalId, Global> globals;
  std::deque<Function> functions;
  std::vector<EntryPoint> entry_points;
  // Reachable code says `precise`, so every target treats the module as under `-fp-mode precise`.
  bool precise = false;

 private:
  TypeId TypeOfGlobal(Value value) const;
};

}  // namespace argot::ir
