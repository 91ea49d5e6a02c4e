#include "bench/workloads.h"

#include <array>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "support/files.h"
#include "support/status_macros.h"

namespace argot::bench {
namespace {

using Sources = std::vector<Source>;

// `pattern` for each index: $0 is the index, $1 the next, $2 a float literal of its own, so that
// no two pieces can be merged, and $3 a small positive integer.
std::string Repeat(uint32_t count, std::string_view pattern) {
  std::string text;
  for (uint32_t i = 0; i < count; ++i) {
    absl::SubstituteAndAppend(&text, pattern, i, i + 1, absl::StrCat(i % 7, ".", i + 1, "5"),
                              i % 29 + 2);
  }
  return text;
}

// A program whose kernel runs `body`, which adds to `sum` from `x` and `id`. All three come from
// memory or the launch, so nothing folds away.
Sources Kernel(std::string_view declarations, std::string_view body) {
  return {{"main.slang", absl::StrCat(declarations, R"(
RWStructuredBuffer<float> data;

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
  float x = data[id];
  float sum = data[id + 1];
)",
                                      body, "  data[id] = sum;\n}\n")}};
}

Sources Minimal(uint32_t /*size*/) {
  return {{"main.slang", R"(RWStructuredBuffer<float> data;

[shader("compute")]
[numthreads(1, 1, 1)]
void main() { data[0] = 1.0; }
)"}};
}

Sources Specialization(uint32_t size) {
  return Kernel(absl::StrCat(R"(interface ICurve { float at(float t); }

struct Mirrored<C : ICurve> {
  C curve;
  float at(float t) { return curve.at(t) + curve.at(-t); }
}
)",
                             Repeat(size, R"(
struct Curve$0 : ICurve {
  float at(float t) { return t * $2 + $3.0; }
}
)")),
                Repeat(size, "  Mirrored<Curve$0> m$0;\n  sum += m$0.at(x);\n"));
}

Sources Parse(uint32_t size) {
  return Kernel(Repeat(size, R"(
// Moves `value` toward `goal` in a few steps.
float approach$0(float value, float goal, int steps) {
  float gap = (goal - value) * $2;
  for (int i = 0; i < steps + $3; ++i) {
    if (gap > 1.0 && (i & 1) == 0) {
      value += gap / (value * value + 1.0);
    } else {
      value -= gap < 0.0 ? -gap : gap * 0.5;
    }
  }
  return value;
}
)"),
                "  sum += approach0(x, sum, 2);\n");
}

Sources Overloads(uint32_t size) {
  std::string overloads;
  for (const char* type : {"int", "uint", "float", "double"}) {
    absl::SubstituteAndAppend(&overloads, R"(float weigh($0 a) { return float(a); }
float weigh($0 a, $0 b) { return float(a - b); }
float weigh(vector<$0, 2> a) { return float(a.y); }
float weigh(vector<$0, 3> a) { return float(a.z); }
float weigh(vector<$0, 4> a) { return float(a.w); }
)",
                              type);
  }
  return Kernel(absl::StrCat(overloads, Repeat(size, R"(
float caller$0(float f, int i, uint3 u) {
  return weigh(f, $2) + weigh(i + $3) + weigh(u) + weigh(u.xy) + max(f, $2) + weigh(min(i, $3), i);
}
)")),
                "  sum += caller0(x, int(id), uint3(id));\n");
}

Sources Conversions(uint32_t size) {
  return Kernel(Repeat(size, R"(
float mixed$0(float f, int i, uint u, bool b) {
  float3 spread = f * float(i) + float3(u, i, $3);
  int64_t wide = i + int64_t(u) * $3;
  double fine = double(f * $2) + double(wide) * i;
  float4 all = float4(spread * $3, f) + uint(i);
  return all.x * all.w + float(fine) + (b ? u : $3);
}
)"),
                "  sum += mixed0(x, int(id), id, x > 0.0);\n");
}

Sources Conformances(uint32_t size) {
  return Kernel(absl::StrCat(R"(interface ISolid {
  associatedtype Extent;
  Extent extent();
  float volume();
  [mutating] void grow(float by);
}
)",
                             Repeat(size, R"(
struct Solid$0 : ISolid {
  typealias Extent = float3;
  float side;
  float3 extent() { return float3(side, side, $2); }
  float volume() { return side * side * $2; }
  [mutating] void grow(float by) { side += by; }
}
)")),
                "  Solid0 solid = {x};\n  solid.grow(sum);\n  sum += solid.volume();\n");
}

// Written out as a tree, the last type would have 2^size leaves.
Sources NestedGenerics(uint32_t size) {
  return Kernel(absl::StrCat(R"(interface ICounted { static float leaves(); }

struct Pair<A : ICounted, B : ICounted> : ICounted {
  A first;
  B second;
  static float leaves() { return A.leaves() + B.leaves(); }
}

struct Level0 : ICounted {
  float value;
  static float leaves() { return 1.0; }
}
)",
                             Repeat(size, R"(
typealias Level$1 = Pair<Level$0, Level$0>;
Level$0 descend$0(Level$1 pair) { return pair.second; }
)")),
                absl::StrCat("  sum += x * Level", size, ".leaves();\n"));
}

Sources InterfaceDepth(uint32_t size) {
  return Kernel(absl::StrCat("interface ILayer0 { float root(); }\n",
                             Repeat(size, "interface ILayer$1 : ILayer$0 { float layer$1(); }\n"),
                             "\nstruct Stack : ILayer", size,
                             " {\n  float value;\n  float root() { return value; }\n",
                             Repeat(size, "  float layer$1() { return value * $2; }\n"),
                             absl::Substitute(R"(}

float bottom<T : ILayer0>(T stack) { return stack.root(); }
float ends<T : ILayer$0>(T stack) { return bottom(stack) + stack.layer$0(); }
)",
                                              size)),
                "  Stack stack = {x};\n  sum += ends(stack);\n");
}

// Implementations of IFilter, and a function that chooses one at run time.
std::string Filters(uint32_t size) {
  return absl::StrCat("interface IFilter { float apply(float v); }\n", Repeat(size, R"(
struct Filter$0 : IFilter {
  float gain;
  float apply(float v) { return v * gain + $2; }
}
)"),
                      "\nIFilter choose(uint kind, float gain) {\n  switch (kind) {\n",
                      Repeat(size, "    case $1: return Filter$0(gain);\n"),
                      "    default: return Filter0(0.0);\n  }\n}\n");
}

Sources DynamicDispatch(uint32_t size) {
  return Kernel(Filters(size), "  IFilter filter = choose(id, sum);\n  sum += filter.apply(x);\n");
}

Sources DynamicField(uint32_t size) {
  return Kernel(absl::StrCat(Filters(size), R"(
struct Stage {
  IFilter filter;
  float mix;
}

float run(Stage stage, float v) { return lerp(v, stage.filter.apply(v), stage.mix); }
)"),
                R"(  Stage stage;
  stage.filter = choose(id, sum);
  stage.mix = x;
  sum += run(stage, x) + run(stage, sum);
)");
}

Sources Inlining(uint32_t size) {
  return Kernel(Repeat(size, R"(
[ForceInline]
float step$0(float a, float b) {
  float t = a * $2 + b;
  return t > $3.0 ? t - a : t * b;
}
)"),
                Repeat(size, "  sum = step$0(sum, x);\n"));
}

Sources Unrolling(uint32_t size) {
  return Kernel("", absl::Substitute(R"(  [ForceUnroll]
  for (int i = 0; i < $0; ++i) {
    sum = sum * x + data[id + i] * float(i + 1);
  }
)",
                                     size));
}

Sources ControlFlow(uint32_t size) {
  return Kernel("", absl::StrCat("  float low = x, high = sum;\n  uint bits = id;\n",
                                 Repeat(size, R"(  if (low < high * $2) {
    low += x;
    bits ^= $1;
  } else if ((bits & $3) != 0) {
    high -= low;
  }
  for (uint i$0 = 0; i$0 < (bits & 7); ++i$0) {
    if (sum > high) break;
    sum += low * $2;
  }
)"),
                                 "  sum += low + high + float(bits);\n"));
}

Sources StraightLine(uint32_t size) {
  return Kernel("",
                absl::StrCat("  float v0 = sum;\n", Repeat(size, "  float v$1 = v$0 * x + $2;\n"),
                             "  sum = v", size, ";\n"));
}

Sources Resources(uint32_t size) {
  return Kernel(Repeat(size, R"(
struct Table$0 {
  StructuredBuffer<float> values;
  StructuredBuffer<uint> order;
  float scale;
}
uniform Table$0 table$0;

float look$0(Table$0 table, uint i) { return table.values[table.order[i]] * table.scale + $2; }
)"),
                Repeat(size, "  sum += x * look$0(table$0, id);\n"));
}

// Each module also imports one that they all share, which must be checked only once.
Sources Modules(uint32_t size) {
  Sources sources =
      Kernel(Repeat(size, "import part$0;\n"), Repeat(size, "  sum += shape$0(x);\n"));
  sources.push_back({"common.slang", R"(module common;

public float soften(float v) { return v / (1.0 + abs(v)); }
)"});
  for (uint32_t i = 0; i < size; ++i) {
    sources.push_back({absl::StrCat("part", i, ".slang"), absl::Substitute(R"(module part$0;

import common;

float bias(float v) { return v + $0.5; }
public float shape$0(float v) { return soften(bias(v)) * v; }
)",
                                                                           i)});
  }
  return sources;
}

Sources Autodiff(uint32_t size) {
  return Kernel(Repeat(size, R"(
[Differentiable]
float energy$0(float p) { return sin(p * $2) * p + p * p; }
)"),
                Repeat(size, R"(  var p$0 = diffPair(x, 0.0);
  bwd_diff(energy$0)(p$0, 1.0);
  sum += p$0.d;
)"));
}

constexpr Workload kMinimal = {"minimal", "nothing", Minimal, 1, 1, 1};

constexpr std::array<Workload, 16> kGrowing = {{
    {"specialization", "instances of a generic struct", Specialization, 600, 75, 9600},
    {"parse", "functions", Parse, 1000, 500, 16000, true},
    {"overloads", "functions of overloaded calls", Overloads, 500, 250, 8000, true},
    {"conversions", "functions of mixed-type expressions", Conversions, 500, 250, 8000, true},
    {"conformances", "conforming structs", Conformances, 600, 300, 9600, true},
    {"nested-generics", "levels of a pair of pairs", NestedGenerics, 20, 5, 20, true},
    {"interface-depth", "inheriting interfaces", InterfaceDepth, 128, 16, 128, true},
    {"dynamic-dispatch", "implementations behind one value", DynamicDispatch, 200, 100, 3200},
    {"dynamic-field", "implementations behind one field", DynamicField, 200, 100, 3200},
    {"inlining", "forced-inline calls", Inlining, 400, 200, 6400},
    {"unrolling", "trips of a forced-unroll loop", Unrolling, 250, 125, 4000},
    {"control-flow", "branches and loops", ControlFlow, 200, 100, 3200},
    {"straight-line", "links of a dependency chain", StraightLine, 1500, 750, 24000},
    {"resources", "structs that hold buffers", Resources, 200, 100, 3200},
    {"modules", "imported modules", Modules, 100, 50, 1600},
    {"autodiff", "differentiable functions", Autodiff, 100, 50, 1600},
}};

}  // namespace

const Workload& MinimalWorkload() { return kMinimal; }

std::span<const Workload> GrowingWorkloads() { return kGrowing; }

absl::StatusOr<const Workload*> FindWorkload(std::string_view name) {
  if (name == kMinimal.name) return &kMinimal;
  std::string names(kMinimal.name);
  for (const Workload& workload : kGrowing) {
    if (workload.name == name) return &workload;
    absl::StrAppend(&names, ", ", workload.name);
  }
  return absl::NotFoundError(absl::StrCat("there is no workload '", name, "'; there are: ", names));
}

absl::StatusOr<std::string> WriteWorkload(const Workload& workload, uint32_t size,
                                          const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot create '", folder, "'"));
  const auto path = [&](const Source& source) -> std::string {
    return std::filesystem::path(folder) / source.name;
  };
  const Sources sources = workload.generate(size);
  for (const Source& source : sources) ARGOT_RETURN_IF_ERROR(WriteFile(path(source), source.text));
  return path(sources.front());
}

}  // namespace argot::bench
