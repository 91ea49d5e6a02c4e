// What backward derivatives store, as the report says it, and what the compiler warns of.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "compiler/compilation.h"
#include "tests/harness/harness.h"

namespace argot::tests {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// `functions` start on line 1, and declare `float f(float x, int n)`.
std::string Program(std::string_view functions) {
  return absl::StrCat(functions, R"(
RWStructuredBuffer<float> o;
StructuredBuffer<float> table;
uniform int count;
[numthreads(1, 1, 1)] void main() { var x = diffPair(o[0]); bwd_diff(f)(x, count, 1); o[0] = x.d; }
//! bind o=[2, 0]
//! bind table=[1]
//! bind count=3
)");
}

// The diagnostics, then each remark on derivatives after its line.
std::string Explain(std::string_view functions) {
  PhaseTimer timer;
  compiler::Compilation compilation(SharedLoader(), {.report = ARGOT_WANT_REMARKS}, timer);
  const compiler::Target target{"interpreter"};
  compilation.CheckSource("k.slang", Program(functions));
  const std::optional<compiler::Program> program = std::move(compilation.Build({&target, 1})[0]);
  std::string text = Render(compilation.diagnostics(), compilation.sources());
  if (!program) return text;
  for (const backend::Report::Remark& remark : program->report.remarks) {
    if (remark.topic != "derivative") continue;
    absl::StrAppend(&text, compilation.sources().Resolve(remark.loc).line, ": ", remark.message,
                    "\n");
  }
  return text;
}

auto Stores(int bytes) {
  return HasSubstr(absl::StrCat("'bwd_diff(f)' stores ", bytes, " bytes for its loops"));
}

TEST(Storage, NothingForLoopsThatOnlySum) {
  for (
      const std::string_view loop : {
          "for (int i = 0; i < n; ++i) sum += sin(x * table[i]);",
          R"(for (int i = 0; i < n; ++i) { assert(table[i] > x); printf("%d", i); sum += x * i; })",
          "for (int i = 0; i < 100; ++i) if (table[i] > 0) sum -= exp(x * i);",
          "for (int i = 0; i < n; ++i) { if (table[i] > x) break; sum += x * x * i; }",
          "for (int i = 0; i < 2 * count; i += count / 8) if (sin(x * i) > 0) sum += x; else sum "
          "-= x * x;",
          "for (int i = 0; i < n; ++i) for (int j = i; j < n; ++j) sum += cos(x + i * j);",
          "for (int i = 0; i < 50; ++i) { float s = 0; for (int j = 0; j < n; ++j) s += x * "
          "table[j]; sum += s * s; }",
          "for (uint i = 0, r = 1; i < n; ++i) { r = r * 69069 + 1; sum += sin(x * r); }",
      }) {
    EXPECT_THAT(Explain(absl::StrCat("[Differentiable] float f(float x, int n) { float sum = 0; ",
                                     loop, " return sum * sum; }")),
                Stores(0))
        << loop;
  }
}

TEST(Storage, NamesWhatARecurrenceCarries) {
  EXPECT_THAT(Explain(R"([Differentiable] float f(float x, int n) {
                float3 y = 1;
                [MaxIters(10)] for (int i = 0; i < n; ++i)
                  y = y * x + i;
                return y.x + y.y; })"),
              AllOf(Stores(120), HasSubstr("4: 'bwd_diff(f)' stores 120 bytes (10 x 12): the value "
                                           "that the loop carries from here")));
}

TEST(Storage, GrowsWithTheRootOfALongLoop) {
  EXPECT_THAT(Explain(R"([Differentiable] float f(float x, int n) {
                float y = x;
                for (int i = 0; i < 10000; ++i) y = sin(y);
                return y; })"),
              Stores(2 * 100 * 4));
}

TEST(Storage, OneValueForEachNeuronOfALayer) {
  EXPECT_THAT(Explain(R"(
      struct Row : IDifferentiable { float v[32]; [Differentiable] float at(int i) { return v[i]; } }
      [Differentiable] float f(float x, int n) {
        Row a, b;
        for (int i = 0; i < 32; ++i) a.v[i] = x * i;
        for (int j = 0; j < 32; ++j) {
          float sum = 0;
          for (int i = 0; i < 32; ++i) sum += table[32 * j + i] * a.at(i);
          b.v[j] = max(sum, 0);
        }
        return b.at(n); })"),
              Stores(32 * 4));
}

TEST(Storage, FollowsThePreferences) {
  const auto with = [](std::string_view attribute, std::string_view value) {
    return Explain(
        absl::StrCat(attribute, "[Differentiable] float g(float x) { return ", value, R"(; }
      [Differentiable] float f(float x, int n) {
        float cells[20];
        for (int i = 0; i < 20; ++i) { let y = g(x + i); cells[i] = y * y; }
        return cells[n]; })"));
  };
  EXPECT_THAT(with("", "exp(x)"), Stores(80));
  EXPECT_THAT(with("[PreferRecompute]", "exp(x)"), Stores(0));
  EXPECT_THAT(with("[PreferRecompute]", "exp(saturate(x))"), Stores(0));
  EXPECT_THAT(with("", "x * 3"), Stores(0));
  EXPECT_THAT(with("[PreferCheckpoint]", "x * 3"), Stores(80));
}

TEST(Overrun, FailsTheLaunchIfTheLoopCannotRunAgain) {
  const KernelCase test =
      ParseKernelCases("k.slang", Program(R"([Differentiable] float f(float x, int n) {
      float sum = 0;
      [MaxIters(2)] for (int i = 0; i < n; ++i) sum += x * o[1]++;
      return sum; })"))
          .value()[0];
  EXPECT_THAT(std::string(tests::Run(test, "interpreter").status().message()),
              AllOf(HasSubstr("k.slang:3"), HasSubstr("ran more than its [MaxIters(2)]")));
}

std::string ExplainBody(std::string_view declarations, std::string_view body) {
  return Explain(
      absl::StrCat(declarations, "\n[Differentiable] float f(float x, int n) { ", body, " }"));
}

TEST(Warnings, NameWhatSlangDropsQuietly) {
  EXPECT_THAT(ExplainBody("struct S { float v; }", "S s = {x}; return s.v;"),
              HasSubstr("k.slang:2:46: warning: a derivative is lost in a struct"));
  EXPECT_THAT(
      ExplainBody(
          "interface I { [Differentiable] float get(); }"
          "struct S : I, IDifferentiable { float v; [Differentiable] float get() { return v; } }",
          "I value = S(x); return value.get();"),
      HasSubstr("warning: a derivative is lost, since the interface"));
  EXPECT_THAT(ExplainBody("void put(float v) { o[1] = v; }", "put(x); return o[1];"),
              HasSubstr("warning: a derivative is lost in whatever 'put' writes"));
  EXPECT_THAT(ExplainBody("void put(float v) { o[1] = v; }", "no_diff put(x); return x;"),
              Not(HasSubstr("warning")));
  EXPECT_THAT(ExplainBody("struct S { float v; __init(float x) { v = x; } }", "return S(x).v;"),
              HasSubstr("warning: a derivative is lost in a struct"));
  EXPECT_THAT(ExplainBody("float g(float v) { return v; }", "o[1] = g(x); return o[1];"),
              HasSubstr("warning: a derivative is lost in the call to 'g'"));
}

auto IsQuiet() { return AllOf(HasSubstr("'bwd_diff(f)' stores"), Not(HasSubstr("warning"))); }

TEST(Warnings, FollowTheBitsOfAFloat) {
  constexpr std::string_view kDeclarations =
      "RWStructuredBuffer<uint> words; uint pack(float v) { return asuint(v); }"
      "float unpack(uint u) { return asfloat(u); } int cell(float v) { return int(v); }";
  for (const std::string_view body : {
           "return asfloat(asuint(x) & 0x7fffffff);",
           "return float(asuint(x)) * 1.19e-7 - 126.9;",
           "words[0] = asuint(x); return asfloat(words[0]);",
           "return unpack(pack(x));",
           "return unpackHalf2x16ToFloat(packHalf2x16(float2(x))).y;",
           "uint u[4] = {}; for (int i = 0; i < n; ++i) u[i] = asuint(x); return asfloat(u[n]);",
       }) {
    EXPECT_THAT(ExplainBody(kDeclarations, body),
                HasSubstr("warning: a derivative is lost, since a float's bits"))
        << body;
  }
  for (const std::string_view body : {
           "return x * asfloat(asuint(detach(x)) & 0x7fffffff);",
           "return asint(x) < 0 ? -x : x;",
           "return x * table[asuint(x) >> 31];",
           "words[0] = cell(x); return x * int(x) * cell(x);",
           R"(printf("%f %f", x, unpack(n)); return x;)",
           "int e; return copysign(x, -x) + frexp(x, e) + nextafter(x, 1.0) + e;",
       }) {
    EXPECT_THAT(ExplainBody(kDeclarations, body), IsQuiet()) << body;
  }
}

TEST(Warnings, NameAFunctionThatHidesAnAccessor) {
  constexpr std::string_view kDeclarations =
      "[BackwardDerivative(add)] float weight(int i) { return table[i]; }"
      "void add(int i, float d) { o[i] += d; }"
      "float hides(int i) { return weight(i); } float plain(int i) { return table[i]; }";
  EXPECT_THAT(ExplainBody(kDeclarations, "return x * hides(n);"),
              HasSubstr("warning: a derivative is lost in the call to 'hides'"));
  EXPECT_THAT(ExplainBody(kDeclarations, "return x * plain(n) * no_diff hides(n);"), IsQuiet());
}

TEST(Warnings, SayThatAForwardRuleRunsLate) {
  const auto scaled = [](std::string_view effect, std::string_view body) {
    return ExplainBody(
        absl::StrCat("static float scale = 1; [ForwardDerivative(rule)] float g(float x) {", effect,
                     R"( return x * scale; }
        DifferentialPair<float> rule(DifferentialPair<float> x) {
          return diffPair(g(x.p), x.d * scale); })"),
        body);
  };
  EXPECT_THAT(scaled("scale += 1;", "return g(x);"), HasSubstr("side effects a second time"));
  EXPECT_THAT(scaled("", "let y = g(x); scale = 5; return y;"), HasSubstr("may have changed"));
  EXPECT_THAT(scaled("", "return g(x);"), IsQuiet());
}

}  // namespace
}  // namespace argot::tests
