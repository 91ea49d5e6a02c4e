#include "frontend/preprocess/condition.h"

#include <cstdint>

#include "frontend/lex/literals.h"
#include "frontend/lex/operators.h"
#include "ir/evaluate.h"

namespace argot::frontend {
namespace {

constexpr int kMaxDepth = 256;

class Evaluator {
 public:
  Evaluator(std::span<const Token> tokens, SourceLoc directive, Diagnostics& diagnostics)
      : tokens_(tokens), diagnostics_(diagnostics) {
    end_.loc = tokens.empty() ? directive : tokens.back().loc;
  }

  bool Run() {
    const uint64_t value = Conditional(true);
    if (!Peek().Is(Tok::kEnd)) Fail("unexpected text after the condition");
    return value != 0 && !failed_;
  }

 private:
  const Token& Peek() const { return at_ < tokens_.size() && !failed_ ? tokens_[at_] : end_; }
  bool Accept(Tok kind) { return Peek().Is(kind) && ++at_ != 0; }

  uint64_t Fail(std::string_view message) {
    if (!failed_) diagnostics_.Error(Peek().loc, "$0", message);
    failed_ = true;
    return 0;
  }

  // Where `matters` is false the value is discarded, and dividing by zero is no error.
  uint64_t Conditional(bool matters) {
    const uint64_t condition = Binary(1, matters);
    if (!Accept(Tok::kQuestion)) return condition;
    ++depth_;
    const uint64_t then = Conditional(matters && condition != 0);
    if (!Accept(Tok::kColon)) return Fail("expected ':' in the condition");
    const uint64_t otherwise = Conditional(matters && condition == 0);
    --depth_;
    return condition != 0 ? then : otherwise;
  }

  uint64_t Binary(int least, bool matters) {
    uint64_t left = Unary(matters);
    while (Precedence(Peek().kind) >= least) {
      const Tok op = tokens_[at_++].kind;
      const bool is_logical = op == Tok::kAndAnd || op == Tok::kOrOr;
      const bool is_decided = is_logical && (left != 0) == (op == Tok::kOrOr);
      const uint64_t right = Binary(Precedence(op) + 1, matters && !is_decided);
      if ((op == Tok::kSlash || op == Tok::kPercent) && right == 0 && matters) {
        return Fail("the condition divides by zero");
      }
      const auto [opcode, swaps] = BinaryOpcode(op);
      left = is_logical ? static_cast<uint64_t>((is_decided ? left : right) != 0)
                        : ir::Evaluate(opcode, ir::TypeKind::kI64, swaps ? right : left,
                                       swaps ? left : right);
    }
    return left;
  }

  uint64_t Unary(bool matters) {
    if (depth_ > kMaxDepth) return Fail("the condition nests too deeply");
    ++depth_;
    const uint64_t value = Accept(Tok::kBang)    ? static_cast<uint64_t>(Unary(matters) == 0)
                           : Accept(Tok::kMinus) ? -Unary(matters)
                           : Accept(Tok::kTilde) ? ~Unary(matters)
                           : Accept(Tok::kPlus)  ? Unary(matters)
                                                 : Primary(matters);
    --depth_;
    return value;
  }

  uint64_t Primary(bool matters) {
    const Token& token = Peek();
    if (Accept(Tok::kLeftParen)) {
      const uint64_t value = Conditional(matters);
      return Accept(Tok::kRightParen) ? value : Fail("expected ')' in the condition");
    }
    if (Accept(Tok::kIdentifier)) {
      // A test such as `__has_feature(x)` names something that this compiler lacks.
      for (int open = Accept(Tok::kLeftParen) ? 1 : 0; open > 0 && !Peek().Is(Tok::kEnd); ++at_) {
        open += Peek().Is(Tok::kLeftParen) ? 1 : Peek().Is(Tok::kRightParen) ? -1 : 0;
      }
      return token.Is(Keyword::kTrue) ? 1 : 0;
    }
    if (!token.Is(Tok::kNumber) && !token.Is(Tok::kCharacter)) {
      return Fail("expected a value in the condition");
    }
    const std::optional<Number> number = ReadNumber(token, diagnostics_);
    failed_ = !number;
    if (!number || ir::IsFloat(number->kind)) return Fail("a condition takes only integers");
    ++at_;
    return number->bits;
  }

  std::span<const Token> tokens_;
  Diagnostics& diagnostics_;
  Token end_;
  size_t at_ = 0;
  int depth_ = 0;
  bool failed_ = false;
};

}  // namespace

bool EvaluateCondition(std::span<const Token> tokens, SourceLoc directive,
                       Diagnostics& diagnostics) {
  return Evaluator(tokens, directive, diagnostics).Run();
}

}  // namespace argot::frontend
