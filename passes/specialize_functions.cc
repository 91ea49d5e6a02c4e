#include "passes/specialize_functions.h"

#include <algorithm>
#include <compare>
#include <map>
#include <ranges>
#include <utility>

#include "ir/call_graph.h"
#include "ir/rewriter.h"
#include "passes/effects.h"
#include "passes/promote_variables.h"
#include "passes/simplify.h"
#include "passes/unroll_loops.h"

namespace argot::passes {
namespace {

using ir::ConstantId;
using ir::FunctionId;
using ir::InstId;
using ir::Op;

// A loop is taken to run this many times, and a nest of them no more than kMaxWeight.
constexpr int64_t kLoopWeight = 8;
constexpr int64_t kMaxWeight = 512;
// What unrolling saves beyond the instructions that fold: the loop's own tests and branches.
constexpr int64_t kUnrollBonus = 4 * kLoopWeight;
// Estimating takes a copy of the function, so only this many are tried for each clone allowed.
constexpr size_t kTriesPerClone = 4;

// Calls `visit(InstId, weight)` for each instruction.
template <typename Visit>
void WalkWeighted(const ir::Function& function, ir::BlockId block, int64_t weight, Visit& visit) {
  for (const InstId id : function[block].insts) {
    visit(id, weight);
    const bool is_loop = function[id].op == Op::kLoop;
    for (const ir::BlockId child : function.blocks(id)) {
      WalkWeighted(function, child, std::min(is_loop ? weight * kLoopWeight : weight, kMaxWeight),
                   visit);
    }
  }
}

struct Measure {
  explicit Measure(const ir::Function& function) {
    auto count = [&](InstId /*id*/, int64_t weight) {
      ++size;
      time += weight;
    };
    WalkWeighted(function, function.body, 1, count);
  }

  int64_t size = 0;
  int64_t time = 0;
};

struct Site {
  FunctionId caller;
  InstId call;
  int64_t weight;
};

// For each parameter, its constant or none.
using Arguments = std::vector<ConstantId>;

struct Candidate {
  Arguments arguments;
  std::vector<Site> sites;
  int64_t weight = 0;
};

// Orders constants of one type by value, since their ids depend on which was met first.
std::strong_ordering Compare(const ir::ConstantTable& constants, std::span<const ConstantId> a,
                             std::span<const ConstantId> b) {
  return std::lexicographical_compare_three_way(
      a.begin(), a.end(), b.begin(), b.end(), [&](ConstantId x, ConstantId y) {
        if (!x || !y || x == y) return x <=> y;
        const std::strong_ordering by_bits = constants[x].bits <=> constants[y].bits;
        return by_bits != 0 ? by_bits : Compare(constants, constants[x].parts, constants[y].parts);
      });
}

class Specializer {
 public:
  Specializer(ir::Module& module, const SpecializeOptions& options, uint32_t optimization,
              Remarks& remarks)
      : module_(module),
        options_(options),
        optimization_(optimization),
        remarks_(remarks),
        effects_(module),
        sites_(module.functions.size()) {}

  bool Run() {
    const size_t function_count = module_.functions.size();
    const std::vector<FunctionId> order = ir::ReachableFunctions(module_);
    for (const FunctionId id : order) effects_.Update(id);
    for (const ir::EntryPoint& entry : module_.entry_points) AddSitesIn(entry.function);
    for (const FunctionId id : std::views::reverse(order)) {
      if (Specialize(id) < sites_[id].size()) AddSitesIn(id);
    }
    return module_.functions.size() != function_count;
  }

 private:
  void AddSitesIn(FunctionId caller) {
    const ir::Function& function = module_[caller];
    auto add = [&](InstId id, int64_t weight) {
      if (function[id].op == Op::kCall)
        sites_[function[id].callee()].push_back({caller, id, weight});
    };
    WalkWeighted(function, function.body, 1, add);
  }

  // The most often called first.
  std::vector<Candidate> CandidatesFor(FunctionId id) const {
    const ir::Function& function = module_[id];
    IdVector<InstId, bool> is_used(function.inst_count());
    ir::Walk(function, [&](InstId user) {
      for (const ir::Value operand : function.operands(user)) {
        if (operand.is_inst()) is_used[operand.inst()] = true;
      }
    });
    std::map<Arguments, std::vector<Site>> groups;
    for (const Site& site : sites_[id]) {
      Arguments arguments(function.params().size());
      for (uint32_t i = 0; i < arguments.size(); ++i) {
        const ir::Value argument = module_[site.caller].operand(site.call, i);
        if (argument.is_constant() && is_used[function.params()[i]])
          arguments[i] = argument.constant();
      }
      groups[arguments].push_back(site);
    }
    groups.erase(Arguments(function.params().size()));

    std::vector<Candidate> candidates;
    for (auto& [arguments, sites] : groups) {
      Candidate& candidate = candidates.emplace_back(arguments, std::move(sites));
      for (const Site& site : candidate.sites) candidate.weight += site.weight;
    }
    std::ranges::sort(candidates, [&](const Candidate& a, const Candidate& b) {
      return a.weight != b.weight ? a.weight > b.weight
                                  : Compare(module_.constants, a.arguments, b.arguments) < 0;
    });
    return candidates;
  }

  // Gives the number of calls that went to clones.
  size_t Specialize(FunctionId id) {
    if (sites_[id].empty()) return 0;
    const std::vector<Candidate> candidates = CandidatesFor(id);
    const size_t tried = std::min(candidates.size(), kTriesPerClone * options_.max_clones);
    std::vector<ir::Function> clones;
    std::vector<CloneEstimate> estimates(tried);
    for (size_t i = 0; i < tried; ++i) clones.push_back(Clone(id, candidates[i], estimates[i]));

    std::vector<bool> is_made(tried);
    size_t redirected = 0;
    for (const size_t i : SelectClones(estimates, options_)) {
      const FunctionId clone = module_.AddFunction(std::move(clones[i]));
      for (const Site& site : candidates[i].sites) Redirect(site, candidates[i].arguments, clone);
      AddSitesIn(clone);
      redirected += candidates[i].sites.size();
      is_made[i] = true;
    }
    for (size_t i = 0; i < candidates.size(); ++i) {
      Explain(id, candidates[i], i < tried ? &estimates[i] : nullptr, i < tried && is_made[i]);
    }
    return redirected;
  }

  ir::Function Clone(FunctionId id, const Candidate& candidate, CloneEstimate& estimate) {
    const ir::Function& original = module_[id];
    ir::Function clone = original.EmptyCopy();
    ir::Builder builder(module_, clone);
    ir::Rewriter rewriter(original, builder);
    for (size_t i = 0; i < candidate.arguments.size(); ++i) {
      const InstId param = original.params()[i];
      const ConstantId constant = candidate.arguments[i];
      rewriter.Bind(
          param, constant ? ir::Value(constant) : clone.AddParam(clone.body, original[param].type));
    }
    rewriter.RewriteInstructions(original.body);
    Simplify(module_, clone, effects_);

    // A long loop's iterations look slower than the loop did, which they aren't.
    int64_t time = Measure(clone).time;
    if (Remarks unwanted; UnrollLoops(module_, clone, effects_, optimization_, unwanted)) {
      if (PromoteVariables(module_, clone)) Simplify(module_, clone, effects_);
      time = std::min(time - kUnrollBonus, Measure(clone).time);
    }
    const Measure before(original);
    const bool replaces_it = candidate.sites.size() == sites_[id].size();
    estimate = {.bonus = candidate.weight * (before.time - time),
                .cost = Measure(clone).size - (replaces_it ? before.size : 0)};
    return clone;
  }

  void Redirect(const Site& site, const Arguments& arguments, FunctionId clone) {
    ir::Function& caller = module_[site.caller];
    ir::Values rest;
    for (uint32_t i = 0; i < arguments.size(); ++i) {
      if (!arguments[i]) rest.push_back(caller.operand(site.call, i));
    }
    caller.SetOperands(site.call, rest);
    caller[site.call].imm = clone.index;
  }

  void Explain(FunctionId id, const Candidate& candidate, const CloneEstimate* estimate,
               bool is_made) {
    const SourceLoc loc = module_[candidate.sites[0].caller][candidate.sites[0].call].loc;
    const std::string& name = module_[id].name;
    if (estimate == nullptr) {
      remarks_.Add(RemarkKind::kMissed, loc, "specialize",
                   "did not specialize '$0': other constants are passed to it at least as often",
                   name);
      return;
    }
    remarks_.Add(is_made ? RemarkKind::kDone : RemarkKind::kMissed, loc, "specialize",
                 "$0 '$1' (calls $2, bonus $3, cost $4, gain $5)$6",
                 is_made ? "specialized" : "did not specialize", name, candidate.sites.size(),
                 estimate->bonus, estimate->cost, estimate->gain(),
                 is_made                                ? ""
                 : estimate->gain() < options_.min_gain ? ": the gain is too small"
                                                        : ": it has enough clones");
  }

  ir::Module& module_;
  const SpecializeOptions& options_;
  const uint32_t optimization_;
  Remarks& remarks_;
  Effects effects_;
  IdVector<FunctionId, std::vector<Site>> sites_;  // By callee.
};

}  // namespace

std::vector<size_t> SelectClones(std::span<const CloneEstimate> estimates,
                                 const SpecializeOptions& options) {
  std::vector<size_t> chosen;
  for (size_t i = 0; i < estimates.size(); ++i) {
    if (estimates[i].gain() >= options.min_gain) chosen.push_back(i);
  }
  std::ranges::stable_sort(chosen, std::greater(), [&](size_t i) { return estimates[i].gain(); });
  chosen.resize(std::min<size_t>(chosen.size(), options.max_clones));
  return chosen;
}

bool SpecializeFunctions(ir::Module& module, const SpecializeOptions& options,
                         uint32_t optimization, Remarks& remarks) {
  if (options.max_clones == 0 || module.functions.size() <= module.entry_points.size())
    return false;
  return Specializer(module, options, optimization, remarks).Run();
}

}  // namespace argot::passes
