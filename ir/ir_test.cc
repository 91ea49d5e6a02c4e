#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "gtest/gtest.h"
#include "ir/call_graph.h"
#include "ir/evaluate.h"
#include "ir/module.h"
#include "ir/text/parse.h"

namespace argot::ir {
namespace {

using K = TypeKind;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

int64_t OnIntegers(Op op, K kind, int64_t a, int64_t b = 0) {
  return Extend(kind, Evaluate(op, kind, Truncate(kind, a), Truncate(kind, b)));
}

uint64_t F32(double value) { return FromDouble(K::kF32, value); }

TEST(Evaluate, DivisionNeverTraps) {
  for (const K kind : {K::kI8, K::kI16, K::kI32, K::kI64}) {
    const int64_t least = Extend(kind, uint64_t{1} << (BitWidth(kind) - 1));
    EXPECT_EQ(OnIntegers(Op::kDiv, kind, 7, 0), -1);
    EXPECT_EQ(OnIntegers(Op::kRem, kind, -7, 0), -7);
    EXPECT_EQ(OnIntegers(Op::kDiv, kind, least, -1), least);
    EXPECT_EQ(OnIntegers(Op::kRem, kind, least, -1), 0);
    EXPECT_EQ(OnIntegers(Op::kDiv, kind, -7, 2), -3);
    EXPECT_EQ(OnIntegers(Op::kRem, kind, -7, 2), -1);
    EXPECT_EQ(OnIntegers(Op::kAbs, kind, least), least);
  }
  EXPECT_EQ(OnIntegers(Op::kDiv, K::kU16, 7, 0), 0xFFFF);
  EXPECT_EQ(OnIntegers(Op::kRem, K::kU8, 7, 255), 7);
}

TEST(Evaluate, ShiftsAndBitCountsFollowTheWidth) {
  EXPECT_EQ(OnIntegers(Op::kShl, K::kU32, 1, 33), 2);
  EXPECT_EQ(OnIntegers(Op::kShl, K::kI8, 1, -1), -128);
  EXPECT_EQ(OnIntegers(Op::kShr, K::kI16, -8, 17), -4);
  EXPECT_EQ(OnIntegers(Op::kShr, K::kU16, 0x8000, 15), 1);
  EXPECT_EQ(OnIntegers(Op::kLeadingZeros, K::kU16, 0), 16);
  EXPECT_EQ(OnIntegers(Op::kLeadingZeros, K::kI32, -1), 0);
  EXPECT_EQ(OnIntegers(Op::kTrailingZeros, K::kU8, 0), 8);
  EXPECT_EQ(OnIntegers(Op::kCountOnes, K::kI16, -1), 16);
  EXPECT_EQ(OnIntegers(Op::kReverseBits, K::kU8, 3), 0xC0);
  EXPECT_EQ(OnIntegers(Op::kNot, K::kBool, 1), 0);
}

TEST(Evaluate, NanLosesToNumbersAndEqualsNothing) {
  for (const Op op : {Op::kMin, Op::kMax}) {
    EXPECT_EQ(Evaluate(op, K::kF32, F32(kNan), F32(2)), F32(2));
    EXPECT_EQ(Evaluate(op, K::kF32, F32(2), F32(kNan)), F32(2));
  }
  for (const Op op : {Op::kEq, Op::kLt, Op::kLe, Op::kNe}) {
    EXPECT_EQ(Evaluate(op, K::kF32, F32(kNan), F32(kNan)), op == Op::kNe ? 1 : 0);
  }
}

TEST(Evaluate, FloatsRoundOnce) {
  EXPECT_EQ(Evaluate(Op::kRound, K::kF32, F32(2.5)), F32(2));
  EXPECT_EQ(Evaluate(Op::kRound, K::kF32, F32(-0.5)), F32(-0.0));
  EXPECT_EQ(Evaluate(Op::kNeg, K::kF32, F32(0)), F32(-0.0));
  EXPECT_EQ(Evaluate(Op::kRem, K::kF32, F32(-5.5), F32(2)), F32(-1.5));
  EXPECT_EQ(Evaluate(Op::kFma, K::kF32, F32(1 + 0x1p-23), F32(1 - 0x1p-23), F32(-1)),
            F32(-0x1p-46));
  EXPECT_EQ(Convert(K::kU64, K::kF32, (uint64_t{1} << 60) + (uint64_t{1} << 36) + 1),
            F32(0x1p60 + 0x1p37));
}

TEST(Evaluate, ConversionsSaturateFloatsAndWrapIntegers) {
  EXPECT_EQ(Convert(K::kF32, K::kI32, F32(3e9)), 0x7FFFFFFF);
  EXPECT_EQ(Convert(K::kF32, K::kI32, F32(-kInfinity)), 0x80000000);
  EXPECT_EQ(Convert(K::kF32, K::kI8, F32(-1.9)), 0xFF);
  EXPECT_EQ(Convert(K::kF32, K::kU32, F32(-1)), 0);
  EXPECT_EQ(Convert(K::kF32, K::kI64, F32(kNan)), 0);
  EXPECT_EQ(Convert(K::kF32, K::kU64, F32(0x1p63)), uint64_t{1} << 63);
  EXPECT_EQ(Convert(K::kF32, K::kU64, F32(0x1p64)), UINT64_MAX);
  EXPECT_EQ(Convert(K::kF32, K::kBool, F32(-0.0)), 0);
  EXPECT_EQ(Convert(K::kF32, K::kBool, F32(kNan)), 1);
  EXPECT_EQ(Convert(K::kI8, K::kU32, 0xFF), 0xFFFFFFFF);
  EXPECT_EQ(Convert(K::kU32, K::kI8, 0x1FF), 0xFF);
  EXPECT_EQ(Convert(K::kU32, K::kBool, 0x100), 1);
}

TEST(Evaluate, IdentitiesLeaveValuesAlone) {
  for (const K kind : {K::kI8, K::kU32, K::kI64, K::kF16, K::kF64}) {
    const int last = static_cast<int>(IsFloat(kind) ? Reduction::kMax : Reduction::kXor);
    for (int i = 0; i <= last; ++i) {
      const auto reduction = static_cast<Reduction>(i);
      for (const int64_t number : {-5, 5}) {
        const uint64_t value = Convert(K::kI64, kind, number);
        EXPECT_EQ(Evaluate(OpOf(reduction), kind, Identity(reduction, kind), value), value);
      }
    }
  }
}

TEST(Types, HaveCLayout) {
  TypeTable types;
  const TypeId id = types.Struct(
      "S", {{"a", kU8}, {"v", types.Vector(kF32, 3)}, {"d", kF64}, {"b", kBool}, {"h", kF16}});
  std::vector<uint64_t> offsets(types.PartCount(id));
  for (uint32_t i = 0; i < offsets.size(); ++i) offsets[i] = types.PartOffset(id, i);
  EXPECT_EQ(offsets, (std::vector<uint64_t>{0, 4, 16, 24, 28}));
  EXPECT_EQ(types[id].size, 32);
  EXPECT_EQ(types[types.Array(id, 1 << 28)].size, uint64_t{1} << 33);
  EXPECT_EQ(types[types.Struct("Empty", {})].size, 0);
}

TEST(Types, AreEqualOnlyIfAllAboutThemIs) {
  TypeTable types;
  const TypeId array = types.Array(types.Vector(kF32, 2), 2);
  EXPECT_EQ(types.Array(types.Vector(kF32, 2), 2), array);
  EXPECT_NE(types.Matrix(kF32, 2, 2), array);
  Type aligned = types[array];
  aligned.align = 16;
  EXPECT_NE(types.Intern(aligned), array);
  EXPECT_EQ(types.Vector(kF32, 1), kF32);
  const TypeId buffers = types.Array(types.Buffer(BufferKind::kRaw, kU32, false), 2);
  EXPECT_TRUE(types[types.Struct("S", {{"b", buffers}})].holds_resource);
}

TEST(Constants, HaveOneFormOfZero) {
  Module module;
  const TypeId pair = module.types.Vector(kF32, 2);
  EXPECT_EQ(module.Real(pair, 0), module.Zero(pair));
  EXPECT_NE(module.Real(pair, -0.0), module.Zero(pair));
  EXPECT_EQ(module.Part(module.Zero(pair), 1), module.Zero(kF32));
  EXPECT_EQ(module.AsInteger(module.Integer(kI8, 255)), -1);
  EXPECT_EQ(module.AsInteger(module.Real(kF32, 1)), std::nullopt);
}

TEST(CallGraph, FindsWhatAnEntryPointReaches) {
  const Module module = ParseOrThrow(R"(
    resource @a: raw_buffer  resource @b: raw_buffer  resource @c: raw_buffer
    global @own: ptr<private, u32>
    entry @main
    func @main() { %n = buffer_length @c  call @leaf()  call @middle() }
    func @middle() { call @leaf()  store @own, 1 }
    func @leaf() { %n = buffer_length @a }
    func @unused() { %n = buffer_length @b })");
  EXPECT_EQ(ReachableFunctions(module), (std::vector{FunctionId(2), FunctionId(1), FunctionId(0)}));
  EXPECT_EQ(UsedParameters(module, module.entry_points[0]),
            (std::vector{GlobalId(0), GlobalId(2)}));
}

}  // namespace
}  // namespace argot::ir
