#include <array>
#include <bit>
#include <cmath>
#include <string>
#include <thread>
#include <vector>

#include "backends/llvm/elementwise.h"
#include "backends/llvm/optimize.h"
#include "backends/llvm/unit.h"
#include "gtest/gtest.h"
#include "ir/evaluate.h"
#include "llvm-c/Core.h"
#include "llvm-c/LLJIT.h"
#include "llvm-c/Target.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "support/check.h"

namespace argot::llvmgen {
namespace {

using ir::Op;
using ir::TypeKind;

class LlvmTest : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  }

  LlvmTest() {
    c_host_.context = this;
    c_host_.diagnose = [](void* context, const ArgotDiagnostic* diagnostic) {
      static_cast<LlvmTest*>(context)->messages_ += backend::View(diagnostic->message);
    };
  }

  const Machine machine_ = {"x86_64-unknown-linux-gnu", "x86-64-v3", "", 1};
  ArgotHost c_host_ = {};
  backend::Host host_{c_host_};
  std::string messages_;
};

struct Case {
  Op op;
  TypeKind from;
  TypeKind to;
  uint32_t lanes;
};

std::vector<Case> AllCases() {
  std::vector<TypeKind> kinds;
  for (int k = 1; ir::IsScalar(TypeKind(k)); ++k) kinds.push_back(TypeKind(k));
  std::vector<Case> cases;
  for (const uint32_t lanes : {1, 4}) {
    for (const TypeKind kind : kinds) {
      for (const TypeKind to : kinds) cases.push_back({Op::kConvert, kind, to, lanes});
      for (const ir::OpInfo& info : ir::AllOps()) {
        using enum ir::Typing;
        const ir::Typing t = info.typing;
        const bool is_number = kind != TypeKind::kBool;
        const bool fits = ((t == kNumber || t == kOrder) && is_number) || t == kEquality ||
                          (t == kInteger && ir::IsInteger(kind)) ||
                          (t == kLogic && !ir::IsFloat(kind)) || (t == kFloat && ir::IsFloat(kind));
        if (!fits || NeedsMathsLibrary(info.op, kind)) continue;
        cases.push_back(
            {info.op, kind, t == kOrder || t == kEquality ? TypeKind::kBool : kind, lanes});
      }
    }
  }
  return cases;
}

std::vector<uint64_t> EdgeValues(TypeKind kind) {
  std::vector<uint64_t> values;
  if (ir::IsFloat(kind)) {
    for (const double x : {0.0, 0.5, 1.0, 2.5, 3.5, 127.9, 128.0, 255.5, 65504.0, 0x1p31, 0x1p32,
                           0x1p63, 0x1p64, 1 + 0x1p-11 + 0x1p-40, 1e-7, 1e-40, 1e300, HUGE_VAL}) {
      values.push_back(ir::FromDouble(kind, x));
      values.push_back(ir::FromDouble(kind, -x));
    }
    values.push_back(ir::FromDouble(kind, std::nan("")));
    return values;
  }
  const uint64_t top = uint64_t{1} << (ir::BitWidth(kind) - 1);
  for (const uint64_t x :
       std::to_array<uint64_t>({0, 1, 2, 7, 33, 64, 200, top, top - 1, top / 3})) {
    values.push_back(ir::Truncate(kind, x));
    values.push_back(ir::Truncate(kind, -x));
  }
  return values;
}

// Makes `void name(const u64 in[3][4], u64 out[4])`.
void EmitCase(Unit& unit, const Case& c, const std::string& name) {
  llvm::IRBuilder<> b(unit.context());
  auto* function = llvm::Function::Create(
      llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getPtrTy()}, false),
      llvm::Function::ExternalLinkage, name, unit.module());
  b.SetInsertPoint(llvm::BasicBlock::Create(unit.context(), "", function));
  llvm::Type* words = b.getInt64Ty();
  if (c.lanes > 1) words = llvm::FixedVectorType::get(words, c.lanes);
  std::vector<llvm::Value*> operands;
  for (int i = 0; i < ir::Info(c.op).operands; ++i) {
    llvm::Value* address = b.CreateConstGEP1_32(b.getInt64Ty(), function->getArg(0), 4 * i);
    llvm::Value* bits = b.CreateTrunc(b.CreateAlignedLoad(words, address, llvm::Align(8)),
                                      words->getWithNewBitWidth(ir::BitWidth(c.from)));
    operands.push_back(
        b.CreateBitCast(bits, words->getWithNewType(ScalarType(b.getContext(), c.from))));
  }
  llvm::Value* result = EmitElementwise(b, c.op, c.from, c.to, operands);
  result = b.CreateBitCast(result, words->getWithNewBitWidth(ir::BitWidth(c.to)));
  b.CreateAlignedStore(b.CreateZExt(result, words), function->getArg(1), llvm::Align(8));
  b.CreateRetVoid();
}

bool Agree(const Case& c, uint64_t got, uint64_t want) {
  if (got == want || !ir::IsFloat(c.to)) return got == want;
  const double x = ir::ToDouble(c.to, got);
  const double y = ir::ToDouble(c.to, want);
  const bool picks_either_zero = c.op == Op::kMin || c.op == Op::kMax;
  return (std::isnan(x) && std::isnan(y)) || (picks_either_zero && x == y);
}

TEST_F(LlvmTest, ElementwiseOpcodesAgreeWithTheEvaluator) {
  const std::vector<Case> cases = AllCases();
  Unit unit(host_, machine_);
  for (size_t i = 0; i < cases.size(); ++i) EmitCase(unit, cases[i], "f" + std::to_string(i));
  Optimize(unit, {.level = 1});
  const std::string object = unit.Emit(FileType::kObject);

  LLVMOrcLLJITRef jit = nullptr;
  ASSERT_EQ(LLVMOrcCreateLLJIT(&jit, nullptr), nullptr);
  ASSERT_EQ(LLVMOrcLLJITAddObjectFile(
                jit, LLVMOrcLLJITGetMainJITDylib(jit),
                LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), "cases")),
            nullptr);
  for (size_t i = 0; i < cases.size(); ++i) {
    const Case& c = cases[i];
    LLVMOrcExecutorAddress address = 0;
    ASSERT_EQ(LLVMOrcLLJITLookup(jit, &address, ("f" + std::to_string(i)).c_str()), nullptr);
    const auto run = std::bit_cast<void (*)(const uint64_t*, uint64_t*)>(address);
    const std::vector<uint64_t> values = EdgeValues(c.from);
    for (size_t n = 0; n < values.size() * values.size(); ++n) {
      const uint64_t x = values[n / values.size()];
      const uint64_t y = values[n % values.size()];
      const uint64_t z = values[n * 5 % values.size()];
      const std::array<uint64_t, 12> in = {x, x, x, x, y, y, y, y, z, z, z, z};
      std::array<uint64_t, 4> out = {};
      run(in.data(), out.data());
      const uint64_t want =
          c.op == Op::kConvert ? ir::Convert(c.from, c.to, x) : ir::Evaluate(c.op, c.from, x, y, z);
      if (Agree(c, out[c.lanes - 1], want)) continue;
      ADD_FAILURE() << ir::Name(c.op) << " " << ir::Name(c.from) << " to " << ir::Name(c.to) << " x"
                    << c.lanes << std::hex << " of " << x << ", " << y << " gave "
                    << out[c.lanes - 1] << ", not " << want;
      break;
    }
  }
  EXPECT_EQ(LLVMOrcDisposeLLJIT(jit), nullptr);
}

llvm::Function* StartFunction(Unit& unit, llvm::IRBuilder<>& b) {
  auto* function =
      llvm::Function::Create(llvm::FunctionType::get(b.getInt32Ty(), {b.getInt32Ty()}, false),
                             llvm::Function::ExternalLinkage, "f", unit.module());
  b.SetInsertPoint(llvm::BasicBlock::Create(unit.context(), "", function));
  return function;
}

TEST_F(LlvmTest, ConstantDivisorsAndShiftsNeedNoGuard) {
  Unit unit(host_, machine_);
  llvm::IRBuilder<> b(unit.context());
  llvm::Function* function = StartFunction(unit, b);
  llvm::Value* x = EmitBinary(b, Op::kRem, TypeKind::kI32, function->getArg(0), b.getInt32(7));
  x = EmitBinary(b, Op::kDiv, TypeKind::kU32, x, b.getInt32(3));
  b.CreateRet(EmitBinary(b, Op::kShl, TypeKind::kU32, x, b.getInt32(33)));
  EXPECT_EQ(function->getInstructionCount(), 4U) << unit.Print();
}

TEST_F(LlvmTest, ErrorsGoToTheHost) {
  Unit unit(host_, machine_);
  unit.context().emitError("no such register");
  EXPECT_TRUE(host_.has_errors());
  EXPECT_EQ(messages_, "no such register");
}

TEST_F(LlvmTest, AFatalErrorIsThrownAndLeavesLlvmUsable) {
  const auto compile = [&](llvm::Intrinsic::ID intrinsic) {
    Unit unit(host_, machine_);
    llvm::IRBuilder<> b(unit.context());
    llvm::Function* function = StartFunction(unit, b);
    b.CreateRet(intrinsic == 0 ? llvm::cast<llvm::Value>(function->getArg(0))
                               : b.CreateIntrinsic(b.getInt32Ty(), intrinsic, {}));
    return unit.Emit(FileType::kAssembly);
  };
  EXPECT_THROW(compile(llvm::Intrinsic::lookupIntrinsicID("llvm.nvvm.read.ptx.sreg.tid.x")),
               backend::Error);
  EXPECT_NE(compile(0).find("retq"), std::string::npos);
}

TEST_F(LlvmTest, RefusesAMalformedModuleAndAnUnknownProcessor) {
  Unit unit(host_, machine_);
  llvm::IRBuilder<> b(unit.context());
  StartFunction(unit, b);
  EXPECT_THROW(Optimize(unit, {}), InternalError);
  EXPECT_THROW(Unit(host_, {machine_.triple, "abacus"}), backend::Error);
}

TEST_F(LlvmTest, ThreadsCompileAtOnceToTheSameBytes) {
  std::array<std::string, 4> objects;
  {
    std::vector<std::jthread> threads;
    for (std::string& object : objects) {
      threads.emplace_back([&] {
        Unit unit(host_, machine_);
        EmitCase(unit, {Op::kDiv, TypeKind::kI32, TypeKind::kI32, 4}, "f");
        Optimize(unit, {});
        object = unit.Emit(FileType::kObject);
      });
    }
  }
  EXPECT_FALSE(objects[0].empty());
  for (const std::string& object : objects) EXPECT_EQ(object, objects[0]);
}

}  // namespace
}  // namespace argot::llvmgen
