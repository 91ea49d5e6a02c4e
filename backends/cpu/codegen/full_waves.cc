#include "backends/cpu/codegen/full_waves.h"

#include <optional>
#include <utility>

#include "backends/cpu/codegen/wave_builder.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/PatternMatch.h"

namespace argot::cpu {
namespace {

using llvm::ICmpInst;
using llvm::Value;
namespace pattern = llvm::PatternMatch;

// The most masks to look through for one test.
constexpr int kMaxParts = 48;

// Lanes that go evenly from one scalar to another, perhaps wrapping on the way.
struct Ramp {
  Value* low;
  Value* high;
};

class EndTester {
 public:
  explicit EndTester(llvm::BranchInst& branch)
      : b_(branch.getContext(), llvm::InstSimplifyFolder(branch.getDataLayout())) {
    b_.SetInsertPoint(&branch);
  }

  // A scalar that is true only if every lane of `mask` is `truth`. Null if it can't be had.
  Value* Every(Value* mask, bool truth) {
    if (Value* known = known_.lookup({mask, truth})) return known;
    if (--budget_ < 0) return nullptr;
    Value* test = Derive(mask, truth);
    return known_[{mask, truth}] = test;
  }

 private:
  Value* Both(Value* x, Value* y) {
    return x != nullptr && y != nullptr ? b_.CreateAnd(x, y) : nullptr;
  }
  Value* Either(Value* x, Value* y) {
    return x != nullptr && y != nullptr ? b_.CreateOr(x, y) : nullptr;
  }

  Value* Derive(Value* mask, bool truth) {
    if (Value* scalar = llvm::getSplatValue(mask)) return truth ? scalar : b_.CreateNot(scalar);
    if (auto* compare = llvm::dyn_cast<ICmpInst>(mask)) {
      return Compare(truth ? compare->getPredicate() : compare->getInversePredicate(),
                     compare->getOperand(0), compare->getOperand(1));
    }
    Value* x = nullptr;
    Value* y = nullptr;
    Value* z = nullptr;
    if (pattern::match(mask, pattern::m_Not(pattern::m_Value(x)))) return Every(x, !truth);
    const bool is_and =
        pattern::match(mask, pattern::m_LogicalAnd(pattern::m_Value(x), pattern::m_Value(y)));
    if (is_and ||
        pattern::match(mask, pattern::m_LogicalOr(pattern::m_Value(x), pattern::m_Value(y)))) {
      Value* first = Every(x, truth);
      Value* second = Every(y, truth);
      return is_and == truth ? Both(first, second) : Either(first, second);
    }
    if (pattern::match(mask, pattern::m_Select(pattern::m_Value(x), pattern::m_Value(y),
                                               pattern::m_Value(z))) &&
        x->getType()->isVectorTy()) {
      Value* chosen = Every(x, true);
      Value* then = Both(chosen, Every(y, truth));
      Value* passed = Every(x, false);
      return Either(then, Both(passed, Every(z, truth)));
    }
    return nullptr;
  }

  // Knows the form that WaveBuilder::Vector gives a strided value.
  std::optional<Ramp> RampOf(Value* vector) {
    Value* start = nullptr;
    llvm::Constant* steps = nullptr;
    if (pattern::match(vector,
                       pattern::m_Add(pattern::m_Value(start), pattern::m_Constant(steps)))) {
      start = llvm::getSplatValue(start);
    } else if (pattern::match(vector, pattern::m_Constant(steps))) {
      start = llvm::Constant::getNullValue(vector->getType()->getScalarType());
    }
    const auto* numbers = llvm::dyn_cast_if_present<llvm::ConstantDataVector>(steps);
    if (start == nullptr || numbers == nullptr) return std::nullopt;
    const uint32_t last = numbers->getNumElements() - 1;
    const llvm::APInt stride = numbers->getElementAsAPInt(1) - numbers->getElementAsAPInt(0);
    for (uint32_t i = 1; i < last; ++i) {
      if (numbers->getElementAsAPInt(i + 1) - numbers->getElementAsAPInt(i) != stride)
        return std::nullopt;
    }
    // Larger steps could wrap all the way round.
    if (stride.abs().getActiveBits() + llvm::Log2_32_Ceil(last + 1) >= stride.getBitWidth())
      return std::nullopt;
    Ramp ramp = {b_.CreateAdd(start, numbers->getElementAsConstant(0)),
                 b_.CreateAdd(start, numbers->getElementAsConstant(last))};
    if (stride.isNegative()) std::swap(ramp.low, ramp.high);
    return ramp;
  }

  Value* Compare(ICmpInst::Predicate predicate, Value* left, Value* right) {
    if (llvm::getSplatValue(left) != nullptr) {
      std::swap(left, right);
      predicate = ICmpInst::getSwappedPredicate(predicate);
    }
    Value* bound = llvm::getSplatValue(right);
    const std::optional<Ramp> ramp = bound != nullptr ? RampOf(left) : std::nullopt;
    if (!ramp) return nullptr;
    if (predicate == ICmpInst::ICMP_EQ) return b_.getFalse();
    if (predicate == ICmpInst::ICMP_NE) {
      Value* extent = b_.CreateSub(ramp->high, ramp->low);
      return b_.CreateICmpUGT(b_.CreateSub(bound, ramp->low), extent);
    }
    Value* never_wraps =
        b_.CreateICmp(ICmpInst::isSigned(predicate) ? ICmpInst::ICMP_SLE : ICmpInst::ICMP_ULE,
                      ramp->low, ramp->high);
    const bool is_ceiling = ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate);
    return Both(never_wraps, b_.CreateICmp(predicate, is_ceiling ? ramp->high : ramp->low, bound));
  }

  llvm::IRBuilder<llvm::InstSimplifyFolder> b_;
  llvm::DenseMap<std::pair<Value*, unsigned>, Value*> known_;
  int budget_ = kMaxParts;
};

}  // namespace

void TestFullWavesByEnds(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
    Value* mask = nullptr;
    if (branch == nullptr || !branch->hasMetadata(kFullWaveTag) ||
        !pattern::match(
            branch->getCondition(),
            pattern::m_ICmp(pattern::m_BitCast(pattern::m_Value(mask)), pattern::m_AllOnes()))) {
      continue;
    }
    if (Value* test = EndTester(*branch).Every(mask, true)) branch->setCondition(test);
  }
}

}  // namespace argot::cpu
