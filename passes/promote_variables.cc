#include "passes/promote_variables.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "ir/rewriter.h"
#include "passes/variable_tree.h"
#include "support/work_counter.h"

namespace argot::passes {
namespace {

using ir::BlockId;
using ir::InstId;
using ir::Op;
using ir::Value;
using Fate = Place::Fate;

// For each construct, the leaves that are declared outside it and written inside. Finding them
// takes time in proportion to their number.
class Writes {
 public:
  Writes(const ir::Function& function, const VariableTree& tree)
      : function_(function),
        tree_(tree),
        touched_(tree.leaves().size()),
        ranges_(function.inst_count()) {
    Visit(function.body);
    for (const auto& [construct, leaf] : found_) ++ranges_[construct].count;
    uint32_t end = 0;
    for (Range& range : ranges_) range.start = end += range.count;
    CountWork<"variables merged">(end);
    leaves_.resize(end);
    for (const auto& [construct, leaf] : std::views::reverse(found_)) {
      leaves_[--ranges_[construct].start] = leaf;
    }
  }

  std::span<const uint32_t> In(InstId construct) const {
    return std::span(leaves_).subspan(ranges_[construct].start, ranges_[construct].count);
  }

 private:
  struct Open {
    InstId construct;
    uint32_t time;
  };
  struct Range {
    uint32_t start = 0;
    uint32_t count = 0;
  };

  void Visit(BlockId block) {
    for (const InstId id : function_[block].insts) {
      const Op op = function_[id].op;
      if (op == Op::kVar) Touch(id, false);
      if (op == Op::kStore) Touch(function_.operand(id, 0), true);
      if (!ir::IsConstruct(op)) continue;
      open_.push_back({id, ++time_});
      for (const BlockId child : function_.blocks(id)) Visit(child);
      open_.pop_back();
    }
  }

  // A construct that was open when the leaf was last touched declares it or has it already.
  void Touch(Value pointer, bool is_write) {
    const PlaceId place = tree_.TargetOf(pointer).place;
    if (!place) return;
    CountWork<"variable parts visited">(tree_[place].end_leaf - tree_[place].first_leaf);
    for (uint32_t leaf = tree_[place].first_leaf; leaf < tree_[place].end_leaf; ++leaf) {
      if (tree_[tree_.leaves()[leaf]].fate != Fate::kValue) continue;
      for (size_t i = open_.size(); is_write && i-- > 0 && open_[i].time > touched_[leaf];) {
        found_.emplace_back(open_[i].construct, leaf);
      }
      touched_[leaf] = time_;
    }
  }

  const ir::Function& function_;
  const VariableTree& tree_;
  std::vector<Open> open_;
  uint32_t time_ = 0;
  std::vector<uint32_t> touched_;
  std::vector<std::pair<InstId, uint32_t>> found_;
  IdVector<InstId, Range> ranges_;
  std::vector<uint32_t> leaves_;
};

// For each value, the `extract`s that read it, and whether anything else does.
class Readers {
 public:
  explicit Readers(const ir::Function& function) : nodes_(function.inst_count()) {
    ir::Walk(function, [&](InstId id) {
      for (const Value operand : function.operands(id)) {
        if (!operand.is_inst()) continue;
        Node& read = nodes_[operand.inst()];
        if (function[id].op == Op::kExtract) {
          nodes_[id].next = std::exchange(read.first, id);
        } else {
          read.is_read_whole = true;
        }
      }
    });
  }

  bool IsReadWhole(InstId id) const { return nodes_[id].is_read_whole; }
  InstId FirstExtract(InstId id) const { return nodes_[id].first; }
  InstId NextExtract(InstId extract) const { return nodes_[extract].next; }

 private:
  struct Node {
    InstId first;
    InstId next;
    bool is_read_whole = false;
  };

  IdVector<InstId, Node> nodes_;
};

class Promoter final : public ir::Rewriter {
 public:
  Promoter(const ir::Function& source, ir::Builder& builder, const VariableTree& tree)
      : Rewriter(source, builder),
        tree_(tree),
        writes_(source, tree),
        current_(tree.leaves().size()) {}

 private:
  Value Rewrite(InstId old) override {
    if (!ir::IsConstruct(source()[old].op)) return RewriteSimple(old);
    const size_t saved = saved_.size();
    const InstId construct = BeginConstruct(old);
    for (uint32_t i = 0; i < source().blocks(old).size(); ++i) {
      const ir::InBlock inside(builder(), construct, i);
      BeginBlock(old, saved);
      RewriteInstructions(source().blocks(old)[i]);
    }
    saved_.resize(saved);
    TakeLast(old, builder().function().results(construct));
    return construct;
  }

  ir::TypeId TypeOf(uint32_t leaf) const { return tree_[tree_.leaves()[leaf]].type; }

  // The functions around the recursion stay out of line to keep its frames small.
  [[gnu::noinline]] InstId BeginConstruct(InstId old) {
    ir::Function& function = builder().function();
    const std::span<const uint32_t> written = writes_.In(old);
    const bool is_loop = source()[old].op == Op::kLoop;
    ir::Values operands = MapOperands(old);
    for (const uint32_t leaf : written) {
      is_loop ? operands.push_back(current_[leaf]) : saved_.push_back(current_[leaf]);
    }
    const InstId construct =
        builder().Append(source()[old].op, ir::kVoid, operands, source()[old].imm);
    Bind(old, construct);
    for (const BlockId from : source().blocks(old)) {
      const BlockId to = function.AddBlockTo(construct);
      function[to].cases = source()[from].cases;
      for (const InstId param : source()[from].params) {
        Bind(param, function.AddParam(to, source()[param].type));
      }
      if (!is_loop) continue;
      for (const uint32_t leaf : written) function.AddParam(to, TypeOf(leaf));
    }
    for (const InstId result : source().results(old)) {
      Bind(result, function.AddResult(construct, source()[result].type));
    }
    for (const uint32_t leaf : written) function.AddResult(construct, TypeOf(leaf));
    return construct;
  }

  [[gnu::noinline]] void BeginBlock(InstId old, size_t saved) {
    if (source()[old].op == Op::kLoop) {
      return TakeLast(old, builder().function()[builder().block()].params);
    }
    for (const uint32_t leaf : writes_.In(old)) current_[leaf] = saved_[saved++];
  }

  // Sets the leaves that `old` writes to the last of `values`.
  void TakeLast(InstId old, std::span<const InstId> values) {
    size_t next = values.size() - writes_.In(old).size();
    for (const uint32_t leaf : writes_.In(old)) current_[leaf] = values[next++];
  }

  [[gnu::noinline]] Value RewriteSimple(InstId old) {
    const Op op = source()[old].op;
    switch (op) {
      case Op::kVar:
        return Declare(tree_.TargetOf(old).place);
      case Op::kFieldPtr:
      case Op::kElementPtr: {
        const auto [place, is_whole] = tree_.TargetOf(old);
        if (!place) break;
        if (tree_[place].fate != Fate::kMemory) return {};
        return is_whole ? current_[tree_[place].first_leaf] : Copy(old);
      }
      case Op::kLoad:
        if (const auto [place, is_whole] = tree_.TargetOf(source().operand(old, 0)); is_whole) {
          return LoadForReaders(old, place);
        }
        if (IsPromoted(source().operand(old, 0))) return Load(source().operand(old, 0));
        break;
      case Op::kExtract:
        if (!MapOperand(old, 0)) return {};  // LoadForReaders has bound it.
        break;
      case Op::kStore:
        if (!IsPromoted(source().operand(old, 0))) break;
        Store(source().operand(old, 0), MapOperand(old, 1));
        return {};
      case Op::kExit:
      case Op::kContinue:
      case Op::kRepeat:
        return Jump(old);
      default:
        break;
    }
    return Copy(old);
  }

  bool IsPromoted(Value pointer) const {
    const PlaceId place = tree_.TargetOf(pointer).place;
    return place && tree_[place].fate != Fate::kMemory;
  }

  Value Declare(PlaceId id) {
    const Place& variable = tree_[id];
    for (uint32_t leaf = variable.first_leaf; leaf < variable.end_leaf; ++leaf) {
      const Place& place = tree_[tree_.leaves()[leaf]];
      current_[leaf] =
          place.fate == Fate::kMemory ? builder().Var(place.type) : module().Zero(place.type);
    }
    return variable.fate == Fate::kMemory ? current_[variable.first_leaf] : Value();
  }

  Value Jump(InstId old) {
    const ir::Inst& inst = source()[old];
    ir::Values written;
    for (const uint32_t leaf : writes_.In(inst.target())) written.push_back(current_[leaf]);
    ir::Values operands = MapOperands(old);
    if (inst.op == Op::kRepeat) {
      operands.insert(operands.begin() + 1 + source()[inst.target()].operand_count, written.begin(),
                      written.end());
    }
    operands.insert(operands.end(), written.begin(), written.end());
    return builder().Append(inst.op, ir::kVoid, operands, Map(inst.target()).inst().index);
  }

  Value Load(Value pointer) {
    const auto [place, is_whole] = tree_.TargetOf(pointer);
    if (is_whole) return LoadPlace(place);
    const Value whole = Load(source().operand(pointer.inst(), 0));
    const ir::Inst& inst = source()[pointer.inst()];
    return inst.op == Op::kFieldPtr ? builder().Extract(whole, inst.imm)
                                    : builder().ExtractAt(whole, MapOperand(pointer.inst(), 1));
  }

  // Putting a large struct together for each use of one field would take quadratic time.
  Value LoadForReaders(InstId old, PlaceId id) {
    if (tree_[id].fate != Fate::kSplit) return LoadPlace(id);
    if (!readers_) readers_.emplace(source());
    if (readers_->IsReadWhole(old)) return LoadPlace(id);
    for (InstId part = readers_->FirstExtract(old); part; part = readers_->NextExtract(part)) {
      Bind(part, LoadForReaders(part, tree_.PartOf(id, source()[part].imm)));
    }
    return {};
  }

  Value LoadPlace(PlaceId id) {
    const Place& place = tree_[id];
    if (place.fate == Fate::kValue) return current_[place.first_leaf];
    if (place.fate == Fate::kMemory) return builder().Load(current_[place.first_leaf]);
    ir::Values parts(types().PartCount(place.type));
    for (uint32_t i = 0; i < parts.size(); ++i) parts[i] = LoadPlace(tree_.PartOf(id, i));
    return builder().Construct(place.type, parts);
  }

  // Of the places that are values, only a vector is ever written in part.
  void Store(Value pointer, Value value) {
    const auto [place, is_whole] = tree_.TargetOf(pointer);
    StorePlace(place, is_whole
                          ? value
                          : WithComponent(LoadPlace(place), MapOperand(pointer.inst(), 1), value));
  }

  Value WithComponent(Value vector, Value index, Value component) {
    const ir::TypeId type = builder().TypeOf(vector);
    const uint32_t count = types()[type].count;
    if (const auto known = module().AsInteger(index)) {
      return builder().Insert(vector, std::min<uint64_t>(*known, count - 1), component);
    }
    const ir::TypeId index_type = builder().TypeOf(index);
    const ir::TypeId indices = types().Vector(index_type, count);
    ir::Values positions;
    for (uint32_t i = 0; i < count; ++i) positions.push_back(module().Integer(index_type, i));
    const Value spread = builder().Splat(indices, index);
    const Value is_chosen =
        builder().Binary(Op::kEq, spread, builder().Construct(indices, positions));
    return builder().Select(is_chosen, builder().Splat(type, component), vector);
  }

  void StorePlace(PlaceId id, Value value) {
    const Place& place = tree_[id];
    if (place.fate == Fate::kMemory) return builder().Store(current_[place.first_leaf], value);
    if (place.fate == Fate::kValue) {
      current_[place.first_leaf] = value;
      return;
    }
    for (uint32_t i = 0; i < types().PartCount(place.type); ++i) {
      StorePlace(tree_.PartOf(id, i), builder().Extract(value, i));
    }
  }

  const VariableTree& tree_;
  const Writes writes_;
  std::optional<Readers> readers_;
  std::vector<Value> current_;  // Of each leaf: its value, or its variable.
  std::vector<Value> saved_;    // What the open constructs' leaves were on entry.
};

}  // namespace

bool PromoteVariables(ir::Module& module, ir::Function& function) {
  if (!function.MayHave(Op::kVar)) return false;
  const VariableTree tree(module, function);
  if (!tree.changes_something()) return false;
  ir::RewriteInPlace<Promoter>(module, function, tree);
  return true;
}

}  // namespace argot::passes
