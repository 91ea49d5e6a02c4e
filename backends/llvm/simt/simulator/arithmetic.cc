#include "backends/llvm/simt/simulator/arithmetic.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>

namespace argot::simt::simulator {
namespace {

using llvm::Value;

// AMD's v_trig_preop_f64: the `segment`th 53 bits of 2/pi that matter to a multiple of x.
double TwoOverPiSegment(double x, double segment, double /*unused*/) {
  static const llvm::APInt kBits(
      1216,
      "a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abdebbc561b7246e3a424d"
      "d2e006492eea09d1921cfe1deb1cb129a73ee88235f52ebb4484e99c7026b45f7e413991d639"
      "835339f49c845f8bbdf9283b1ff897ffde05980fef2f118b5a0a6d1f6d367ecf27cb09b74f46"
      "3f669e5fea2d7527bac7ebe5f17b3d0739f78a5292ea6bfb5fb11f8d5d0856033046fc7b6bab",
      16);
  const auto exponent = static_cast<int>(std::bit_cast<uint64_t>(x) >> 52 & 0x7ff);
  const int shift = static_cast<int>(segment) * 53 + std::max(exponent - 1077, 0);
  const uint64_t digits = kBits.shl(std::min(shift, 1216)).getHiBits(53).getZExtValue();
  return std::ldexp(static_cast<double>(digits), (exponent >= 1968 ? 128 : 0) - 53 - shift);
}

struct Operation {
  std::string_view name;
  double (*compute)(double, double, double);
};

constexpr auto kOperations = std::to_array<Operation>({
    {"add", [](double a, double b, double) { return a + b; }},
    {"sub", [](double a, double b, double) { return a - b; }},
    {"mul", [](double a, double b, double) { return a * b; }},
    {"div", [](double a, double b, double) { return a / b; }},
    {"fma", [](double a, double b, double c) { return std::fma(a, b, c); }},
    {"fabs", [](double a, double, double) { return std::abs(a); }},
    {"rcp", [](double a, double, double) { return 1 / a; }},
    {"sqrt", [](double a, double, double) { return std::sqrt(a); }},
    {"rsq", [](double a, double, double) { return 1 / std::sqrt(a); }},
    {"rsqrt", [](double a, double, double) { return 1 / std::sqrt(a); }},
    {"ex2", [](double a, double, double) { return std::exp2(a); }},
    {"exp2", [](double a, double, double) { return std::exp2(a); }},
    {"lg2", [](double a, double, double) { return std::log2(a); }},
    {"log", [](double a, double, double) { return std::log2(a); }},
    {"sin", [](double a, double, double) { return std::sin(a); }},
    {"cos", [](double a, double, double) { return std::cos(a); }},
    {"round", [](double a, double, double) { return std::nearbyint(a); }},
    {"f2i", [](double a, double, double) { return std::nearbyint(a); }},
    {"d2i", [](double a, double, double) { return std::nearbyint(a); }},
    {"saturate", [](double a, double, double) { return a > 0 ? std::min(a, 1.0) : 0; }},
    {"trig", TwoOverPiSegment},
});

// Rounding twice in one direction is the same as rounding once.
double Compute(const Operation* operation, int rounding, int is_float, double a, double b,
               double c) {
  std::fesetround(rounding);
  volatile double result = operation->compute(a, b, c);
  if (is_float != 0) result = static_cast<float>(result);
  std::fesetround(FE_TONEAREST);
  return result;
}

Value* Join(llvm::IRBuilder<>& b, Value* low, Value* high) {
  const uint32_t width = low->getType()->getIntegerBitWidth();
  llvm::Type* wide = b.getIntNTy(2 * width);
  return b.CreateOr(b.CreateZExt(low, wide), b.CreateShl(b.CreateZExt(high, wide), width));
}

// libdevice reduces large angles with chains of carries that add, subtract, or multiply and add,
// to a result of two words.
Value* EmitDoubleWord(llvm::IRBuilder<>& b, llvm::StringRef text, const llvm::CallInst& call) {
  llvm::Type* word = call.getArgOperand(0)->getType();
  const uint32_t width = word->getIntegerBitWidth();
  const auto operand = [&](uint32_t i) { return call.getArgOperand(i); };
  const auto wide = [&](uint32_t i) { return b.CreateZExt(operand(i), b.getIntNTy(2 * width)); };
  Value* result = nullptr;
  if (text.contains("mad")) {
    result = b.CreateMul(wide(0), wide(1));
    if (call.arg_size() == 3) result = b.CreateAdd(result, wide(2));
  } else {
    result =
        b.CreateBinOp(text.contains("sub.cc") ? llvm::Instruction::Sub : llvm::Instruction::Add,
                      Join(b, operand(0), operand(1)), Join(b, operand(2), operand(3)));
  }
  Value* pair =
      b.CreateInsertValue(llvm::PoisonValue::get(call.getType()), b.CreateTrunc(result, word), 0);
  return b.CreateInsertValue(pair, b.CreateTrunc(b.CreateLShr(result, width), word), 1);
}

}  // namespace

Value* EmitArithmetic(llvm::IRBuilder<>& builder, std::string_view name,
                      const llvm::CallInst& call) {
  llvm::IRBuilder<>& b = builder;
  const llvm::StringRef text = name;
  llvm::Type* type = call.getType();
  if (text.contains(".cc.")) return EmitDoubleWord(b, text, call);
  if (text == "lohi.i2d")
    return b.CreateBitCast(Join(b, call.getArgOperand(0), call.getArgOperand(1)), type);
  if (text == "d2i.lo" || text == "d2i.hi") {
    Value* bits = b.CreateBitCast(call.getArgOperand(0), b.getInt64Ty());
    return b.CreateTrunc(b.CreateLShr(bits, text == "d2i.hi" ? 32 : 0), type);
  }

  const auto* operation =
      std::ranges::find(kOperations, name.substr(0, name.find('.')), &Operation::name);
  if (operation == kOperations.end()) return nullptr;
  const int rounding = text.contains(".rz")   ? FE_TOWARDZERO
                       : text.contains(".rm") ? FE_DOWNWARD
                       : text.contains(".rp") ? FE_UPWARD
                                              : FE_TONEAREST;
  const auto address = [&](auto* pointer) {
    return b.CreateIntToPtr(b.getInt64(std::bit_cast<uint64_t>(pointer)), b.getPtrTy());
  };
  llvm::Type* real = b.getDoubleTy();
  llvm::SmallVector<Value*, 6> arguments = {address(operation), b.getInt32(rounding),
                                            b.getInt32(type->isFloatTy() ? 1 : 0)};
  for (Value* operand : call.args()) {
    arguments.push_back(operand->getType()->isIntegerTy() ? b.CreateSIToFP(operand, real)
                                                          : b.CreateFPExt(operand, real));
  }
  arguments.resize(6, llvm::ConstantFP::get(real, 0));
  auto* signature = llvm::FunctionType::get(
      real, {b.getPtrTy(), b.getInt32Ty(), b.getInt32Ty(), real, real, real}, false);
  Value* result = b.CreateCall(signature, address(&Compute), arguments);
  return type->isIntegerTy() ? b.CreateIntrinsic(type, llvm::Intrinsic::fptosi_sat, {result})
                             : b.CreateFPTrunc(result, type);
}

}  // namespace argot::simt::simulator
