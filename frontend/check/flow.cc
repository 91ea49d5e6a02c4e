#include "frontend/check/flow.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"

namespace argot::frontend {
namespace {

class Flow {
 public:
  explicit Flow(absl::FunctionRef<bool(const Node*)> is_always_true)
      : is_always_true_(is_always_true) {}

  bool Passes(const Node* node) {
    if (node == nullptr) return true;
    switch (node->kind) {
      case NodeKind::kBlock:
        return std::ranges::all_of(node->operands, [&](const Node* part) { return Passes(part); });
      case NodeKind::kIf:
        return IsAlwaysTrue(node->operands[0]) ? Passes(node->operands[1])
                                               : PassesEither(node->operands[1], node->operands[2]);
      case NodeKind::kCatch:
        return PassesEither(node->operands[0], node->operands[1]);
      case NodeKind::kLabel:
        return Passes(node->operands[0]) || left_.contains(node);
      case NodeKind::kLoop: {
        const bool tests =
            Passes(node->operands[2]) || continued_.contains(node) || !node->tests_last;
        return (tests && !IsAlwaysTrue(node->operands[0])) || left_.contains(node);
      }
      case NodeKind::kSwitch:
        return PassesSwitch(*node);
      case NodeKind::kBreak:
      case NodeKind::kContinue:
        (node->Is(NodeKind::kBreak) ? left_ : continued_).insert(node->target);
        return false;
      default:
        return !node->Is(NodeKind::kReturn) && !node->Is(NodeKind::kThrow) &&
               !node->Is(NodeKind::kUnsupported);
    }
  }

 private:
  bool IsAlwaysTrue(const Node* condition) const {
    return condition == nullptr || is_always_true_(condition);
  }

  bool PassesEither(const Node* a, const Node* b) {
    const bool first = Passes(a);
    return Passes(b) || first;
  }

  bool PassesSwitch(const Node& node) {
    const Type selector = node.operands[0]->type;
    const auto labels = std::ranges::count(node.operands, NodeKind::kCase, &Node::kind);
    bool is_whole = selector->Is(DeclKind::kEnum) && labels >= std::ssize(selector->decl->members);
    bool is_reached = false;
    for (const Node* item : node.operands.subspan(1)) {
      is_whole |= item->Is(NodeKind::kCase) && item->term == nullptr;
      is_reached = item->Is(NodeKind::kCase) || (is_reached && Passes(item));
    }
    return is_reached || !is_whole || left_.contains(&node);
  }

  absl::FunctionRef<bool(const Node*)> is_always_true_;
  absl::flat_hash_set<const Node*> left_;
  absl::flat_hash_set<const Node*> continued_;
};

}  // namespace

bool MayRunOffEnd(const Node* statement, absl::FunctionRef<bool(const Node*)> is_always_true) {
  return Flow(is_always_true).Passes(statement);
}

bool HoldsReturn(const Node* statement) {
  if (statement == nullptr || statement->kind < NodeKind::kBlock) return false;
  return statement->Is(NodeKind::kReturn) || std::ranges::any_of(statement->operands, HoldsReturn);
}

}  // namespace argot::frontend
