#include "passes/specialize_functions.h"

#include <algorithm>
#include <compare>
#include <map>
#include <ranges>
#include <string>
#include <utility>

#include "absl/strings/substitute.h"
#include "ir/call_graph.h"
#include "passes/effects.h"
#include "passes/specialize/clone.h"
#include "passes/specialize/sensitivity.h"
#include "support/trace_span.h"
#include "support/work_counter.h"

namespace argot::passes {
namespace {

using ir::ConstantId;
using ir::FunctionId;
using ir::InstId;
using Known = Sensitivity::Known;

// Estimating takes a copy of the function, so only this many are tried for each clone allowed.
constexpr size_t kTriesPerClone = 4;
// Keeps a bonus, which is a product of two of these, in range.
constexpr int64_t kMaxFactor = int64_t{1} << 31;

struct Site {
  FunctionId caller;
  InstId call;
  int64_t weight;
};

// Calls that could share a clone.
struct Candidate {
  Known known;  // What they all pass.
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
        sensitivities_(module.functions.size()),
        sites_(module.functions.size()) {}

  // A function's turn comes after its callers', when all calls to it are known. Clones get no turn,
  // and call only functions that are still to come.
  bool Run() {
    const size_t function_count = module_.functions.size();
    const std::vector<FunctionId> order = ir::ReachableFunctions(module_);
    for (const FunctionId id : order) {
      effects_.Update(id);
      sensitivities_[id.index] = Sensitivity(module_[id], sensitivities_);
    }
    for (const ir::EntryPoint& entry : module_.entry_points) AddSitesIn(entry.function);
    for (const FunctionId id : std::views::reverse(order)) {
      if (Specialize(id) < sites_[id].size()) AddSitesIn(id);
    }
    return module_.functions.size() != function_count;
  }

 private:
  void AddSitesIn(FunctionId caller) {
    const ir::Function& function = module_[caller];
    if (!function.MayHave(ir::Op::kCall)) return;
    WalkWeighted(function, function.body, 1, [&](InstId id, int64_t weight) {
      if (function[id].op != ir::Op::kCall) return;
      sites_[function[id].callee()].push_back({caller, id, weight});
    });
  }

  // Calls go together if they agree on the constants that decide something. The most promising
  // come first.
  std::vector<Candidate> CandidatesFor(FunctionId id) const {
    const Sensitivity& sensitivity = sensitivities_[id.index];
    std::map<Known, Candidate> groups;
    for (const Site& site : sites_[id]) {
      const Known known = sensitivity.KnownAt(module_, module_[site.caller], site.call);
      Candidate& group = groups[sensitivity.Deciding(known)];
      if (group.sites.empty()) group.known = known;
      for (size_t i = 0; i < known.size(); ++i) {
        if (group.known[i] != known[i]) group.known[i] = {};
      }
      group.sites.push_back(site);
      group.weight = std::min(group.weight + site.weight, kMaxFactor);
    }
    std::vector<Candidate> candidates;
    for (Candidate& group : std::views::values(groups)) {
      if (std::ranges::any_of(group.known, [](ConstantId c) { return static_cast<bool>(c); })) {
        candidates.push_back(std::move(group));
      }
    }
    const auto promise = [&](const Candidate& candidate) {
      return candidate.weight * (1 + sensitivity.Saving(candidate.known));
    };
    std::ranges::sort(candidates, [&](const Candidate& a, const Candidate& b) {
      const std::strong_ordering order = promise(b) <=> promise(a);
      return (order != 0 ? order : Compare(module_.constants, a.known, b.known)) < 0;
    });
    return candidates;
  }

  // Gives the number of calls that went to clones.
  size_t Specialize(FunctionId id) {
    const std::vector<Candidate> candidates = CandidatesFor(id);
    if (candidates.empty()) return 0;
    const TraceSpan span("function", [&] { return std::string_view(module_[id].name); });
    const size_t tried = std::min(candidates.size(), kTriesPerClone * options_.max_clones);
    CountWork<"clones tried">(tried);
    const Cloner cloner(module_, id, sensitivities_, effects_, optimization_);
    std::vector<Clone> clones;
    std::vector<CloneEstimate> estimates;
    for (const Candidate& candidate : std::span(candidates).first(tried)) {
      const Clone& clone = clones.emplace_back(cloner.Make(candidate.known));
      const bool replaces_it = candidate.sites.size() == sites_[id].size();
      estimates.push_back({.bonus = candidate.weight * std::min(clone.saving, kMaxFactor),
                           .cost = clone.size - (replaces_it ? cloner.original_size() : 0)});
    }

    std::vector<bool> is_made(tried);
    size_t redirected = 0;
    for (const size_t i : SelectClones(estimates, options_)) {
      const FunctionId clone = module_.AddFunction(std::move(clones[i].function));
      for (const Site& site : candidates[i].sites) Redirect(site, candidates[i].known, clone);
      AddSitesIn(clone);
      redirected += candidates[i].sites.size();
      is_made[i] = true;
    }
    for (size_t i = 0; i < candidates.size() && remarks_.wanted(); ++i) {
      if (i < tried) {
        Explain(id, candidates[i], estimates[i], is_made[i]);
        continue;
      }
      remarks_.Add(RemarkKind::kMissed, FirstCall(candidates[i]), "specialize",
                   "did not specialize '$0' (calls $1, weight $2): $3 other sets of constants "
                   "promise at least as much",
                   module_[id].name, candidates[i].sites.size(), candidates[i].weight, tried);
    }
    return redirected;
  }

  // The first inputs are the parameters.
  void Redirect(const Site& site, const Known& known, FunctionId clone) {
    ir::Function& caller = module_[site.caller];
    ir::Values rest;
    for (uint32_t i = 0; i < caller[site.call].operand_count; ++i) {
      if (i >= known.size() || !known[i]) rest.push_back(caller.operand(site.call, i));
    }
    caller.SetOperands(site.call, rest);
    caller[site.call].imm = clone.index;
    caller.is_simplified = false;
  }

  SourceLoc FirstCall(const Candidate& candidate) const {
    SourceLoc first;
    for (const Site& site : candidate.sites) {
      const SourceLoc loc = module_[site.caller][site.call].loc;
      if (loc && (!first || loc.raw < first.raw)) first = loc;
    }
    return first;
  }

  void Explain(FunctionId id, const Candidate& candidate, const CloneEstimate& estimate,
               bool is_made) {
    std::string reason;
    if (estimate.gain() < options_.min_gain) {
      reason = absl::Substitute(": the gain is under $0", options_.min_gain);
    } else if (!is_made) {
      reason = absl::Substitute(": others gain at least as much, and the limit is $0",
                                options_.max_clones);
    }
    remarks_.Add(is_made ? RemarkKind::kDone : RemarkKind::kMissed, FirstCall(candidate),
                 "specialize", "$0 '$1' (calls $2, bonus $3, cost $4, gain $5)$6",
                 is_made ? "specialized" : "did not specialize", module_[id].name,
                 candidate.sites.size(), estimate.bonus, estimate.cost, estimate.gain(), reason);
  }

  ir::Module& module_;
  const SpecializeOptions& options_;
  const uint32_t optimization_;
  Remarks& remarks_;
  Effects effects_;
  std::vector<Sensitivity> sensitivities_;         // By function.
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
