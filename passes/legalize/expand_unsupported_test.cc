#include "passes/legalize/expand_unsupported.h"

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "ir/builder.h"
#include "ir/evaluate.h"
#include "ir/text/parse.h"
#include "ir/verify/verify.h"

namespace argot::passes {
namespace {

using ir::Op;
using ir::TypeKind;

// Expands `op` on constants, so that the builder folds the expansion down to its result.
uint64_t ResultOfExpansion(Op op, TypeKind kind, uint64_t a, uint64_t b, Handles handles) {
  ir::Module module;
  ir::Function& function = module[module.AddFunction({})];
  const ir::TypeId type = ir::ScalarType(kind);
  function.result = op == Op::kNe || op == Op::kLe ? ir::kBool : type;
  const std::array<ir::Value, 2> operands = {module.constants.Scalar(type, a),
                                             module.constants.Scalar(type, b)};
  ir::Builder builder(module, function);
  builder.Return(
      builder.Append(op, function.result, std::span(operands).first(ir::Info(op).operands)));
  Diagnostics diagnostics;
  EXPECT_TRUE(ExpandUnsupported(module, handles, nullptr, diagnostics));
  EXPECT_FALSE(diagnostics.has_errors());
  const ir::Constant& result =
      module.constants[function.operand(function[function.body].terminator(), 0).constant()];
  EXPECT_EQ(result.type, function.result);
  return result.bits;
}

TEST(ExpandUnsupported, IntegerExpansionsAreExact) {
  for (const Op op : {Op::kNeg, Op::kNot, Op::kAbs, Op::kMin, Op::kMax, Op::kNe, Op::kLe, Op::kRem,
                      Op::kCountOnes, Op::kLeadingZeros, Op::kTrailingZeros, Op::kReverseBits}) {
    for (int k = static_cast<int>(TypeKind::kI8); ir::IsInteger(TypeKind(k)); ++k) {
      const auto kind = TypeKind(k);
      const uint64_t top = uint64_t{1} << (ir::BitWidth(kind) - 1);
      const auto values =
          std::to_array<uint64_t>({0, 1, 6, top, top >> 3, ir::Truncate(kind, ~uint64_t{0}),
                                   ir::Truncate(kind, 0x9e3779b97f4a7c14)});
      for (const bool has_words : {false, kind != TypeKind::kU32}) {
        const auto handles = [&](Op o, TypeKind t) {
          return o != op || (has_words && t == TypeKind::kU32);
        };
        for (const uint64_t a : values) {
          for (const uint64_t b : values) {
            ASSERT_EQ(ResultOfExpansion(op, kind, a, b, handles), ir::Evaluate(op, kind, a, b))
                << ir::Name(op) << " " << ir::Name(kind) << " " << a << " " << b;
          }
        }
      }
    }
  }
}

TEST(ExpandUnsupported, FloatExpansionsAreExact) {
  const auto values = {0.0, -0.0, -0.5, 2.5, -7.0, HUGE_VAL, std::nan("")};
  for (const Op op : {Op::kNeg, Op::kAbs, Op::kMin, Op::kMax, Op::kNe, Op::kCeil, Op::kTrunc}) {
    for (const TypeKind kind : {TypeKind::kF16, TypeKind::kF32, TypeKind::kF64}) {
      for (const double x : values) {
        for (const double y : values) {
          const uint64_t a = ir::FromDouble(kind, x);
          const uint64_t b = ir::FromDouble(kind, y);
          const auto handles = [&](Op o, TypeKind) { return o != op; };
          ASSERT_EQ(ResultOfExpansion(op, kind, a, b, handles), ir::Evaluate(op, kind, a, b))
              << ir::Name(op) << " " << ir::Name(kind) << " " << x << " " << y;
        }
      }
    }
  }
}

TEST(ExpandUnsupported, AnAtomicStoreBecomesALoopThatExchanges) {
  ir::Module module = ir::ParseOrThrow(
      "global @g: ptr<group, i64>\nfunc @f(%x: i64) { atomic_store.release @g, %x }");
  Diagnostics diagnostics;
  ExpandUnsupported(
      module, [](Op op, TypeKind) { return op != Op::kAtomicStore; }, nullptr, diagnostics);
  EXPECT_FALSE(diagnostics.has_errors());
  ir::VerifyOrThrow(module, "the expansion");
  EXPECT_FALSE(module.functions[0].MayHave(Op::kAtomicStore));
  EXPECT_TRUE(module.functions[0].MayHave(Op::kAtomicCompareExchange));
}

// Its `__expand_tan` uses `sin`, its `__expand_sin` uses `sqrt`, and it has nothing else.
class TinyLibrary : public ir::Library {
 public:
  ir::FunctionId Instantiate(ir::Module& module, std::string_view name,
                             std::span<const ir::TypeId> parameters) override {
    requests +=
        std::string(name) + "(" + std::string(ir::Name(module.types.kind(parameters[0]))) + ") ";
    if (name != "__expand_tan" && name != "__expand_sin") return {};
    const ir::FunctionId id = module.AddFunction({});
    ir::Function& function = module[id];
    function.result = parameters[0];
    ir::Builder builder(module, function);
    const ir::Value x = function.AddParam(function.body, parameters[0]);
    builder.Return(builder.Unary(name == "__expand_tan" ? Op::kSin : Op::kSqrt, x));
    return id;
  }

  std::string requests;
};

constexpr std::string_view kTangents = R"(
func @f(%v: f32x2, %h: f16) {
  %a = tan %v
  %b = tan %h
})";

TEST(ExpandUnsupported, CallsOneCopyOfALibraryFunctionForEachComponent) {
  ir::Module module = ir::ParseOrThrow(kTangents);
  TinyLibrary library;
  Diagnostics diagnostics;
  ExpandUnsupported(
      module, [](Op op, TypeKind) { return op != Op::kTan && op != Op::kSin; }, &library,
      diagnostics);
  EXPECT_FALSE(diagnostics.has_errors());
  ir::VerifyOrThrow(module, "the expansion");
  EXPECT_EQ(library.requests, "__expand_tan(f32) __expand_sin(f32) ");
  int calls = 0;
  const ir::Function& f = module.functions[0];
  ir::Walk(f, [&](ir::InstId id) { calls += f[id].op == Op::kCall ? 1 : 0; });
  EXPECT_EQ(calls, 3);
}

TEST(ExpandUnsupported, WhatALibraryFunctionLacksIsReportedAtItsFirstUse) {
  ir::Module module = ir::ParseOrThrow(kTangents);
  const ir::Function& f = module.functions[0];
  const SourceLoc first_use = f[f[f.body].insts[0]].loc;
  TinyLibrary library;
  Diagnostics diagnostics;
  ExpandUnsupported(
      module, [](Op op, TypeKind) { return op != Op::kTan && op != Op::kSin && op != Op::kSqrt; },
      &library, diagnostics);
  ASSERT_EQ(diagnostics.all().size(), 1U);
  EXPECT_EQ(diagnostics.all()[0].message, "this target does not support 'sqrt' on f32");
  EXPECT_TRUE(first_use);
  EXPECT_EQ(diagnostics.all()[0].loc, first_use);
}

}  // namespace
}  // namespace argot::passes
