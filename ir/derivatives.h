#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ir/module.h"

// What the frontend tells differentiation about a module. None of it reaches a backend.
//
// Here a value's derivative has the value's own type, of which only the floats count. The frontend
// converts to and from the language's `Differential` types. For `Y f(X...)`, where Y is a struct,
// no X is a pointer to a local, and D... are those of X... that vary:
//
//   forward   {Y, Y} (X..., D...)
//   reverse   {D...} (X..., Y)
namespace argot::ir {

enum class DerivativeMode : uint8_t { kForward, kReverse };

// One of something for each mode.
template <typename T>
struct ByMode {
  T& operator[](DerivativeMode mode) { return items[static_cast<size_t>(mode)]; }
  const T& operator[](DerivativeMode mode) const { return items[static_cast<size_t>(mode)]; }

  std::array<T, 2> items = {};
};

inline constexpr std::array kDerivativeModes = {DerivativeMode::kForward, DerivativeMode::kReverse};

// What a call to a function means to the derivative of its caller.
struct DerivativeTraits {
  enum class Kind : uint8_t {
    kDifferentiable,  // Its body is differentiated.
    kConstant,        // Its results have no derivative, and the user meant that.
    kOpaque,          // They have none; `problem` is reported if one is needed.
    kCustom,          // In `mode`, `rule` is its derivative. Otherwise it is kDifferentiable.
    // Markers. Each gives back its first argument, if it has one.
    kLoses,      // `problem` is reported if the argument has a derivative.
    kPasses,     // The derivative passes through too.
    kLoopBound,  // Starts the body of the loop at its location, which promises `bound` trips.
    kPairsWith,  // The second argument is the differential of the first, a pointer type.
    kPartnerOf,  // Differentiation replaces it with what its argument was paired with.
  };
  enum class Preference : uint8_t { kNone, kRecompute, kCheckpoint };

  Kind kind = Kind::kDifferentiable;
  Preference preference = Preference::kNone;
  // A function with the same signature that is differentiated in this one's place.
  ByMode<FunctionId> instead = {};

  DerivativeMode mode = DerivativeMode::kForward;
  FunctionId rule = {};
  bool rule_is_forward = false;
  std::vector<bool> varies = {};  // For each parameter.

  std::string_view problem = {};  // A literal; $0 is the function's name.
  bool only_warns = false;

  uint32_t bound = 0;
  FunctionId on_overrun = {};  // Tells the host that the loop broke its promise.
};

// `function` has its signature, and awaits its body.
struct DerivativeRequest {
  FunctionId function;
  FunctionId primal;
  DerivativeMode mode;
  std::vector<bool> varies;
};

struct Derivatives {
  std::vector<DerivativeRequest> requests;
  absl::flat_hash_map<FunctionId, DerivativeTraits> traits;  // Where they are not the default.
};

// Whether a value of `type`, or what it points to, can have a derivative.
bool HoldsFloats(const TypeTable& types, TypeId type);

TypeId TupleOf(TypeTable& types, std::span<const TypeId> parts);

// A function with the signature of a derivative of `primal`, and no code.
Function DeclareDerivative(Module& module, const Function& primal, DerivativeMode mode,
                           const std::vector<bool>& varies);

}  // namespace argot::ir
