#include "backends/spirv/raise/whole_arguments.h"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "ir/rewriter.h"

namespace argot::spirv {
namespace {

using ir::Function;
using ir::FunctionId;
using ir::InstId;
using ir::Op;
using ir::Value;

constexpr uint32_t kElementStep = ~uint32_t{0};

// How a parameter is reached from what is passed.
struct Path {
  friend auto operator<=>(const Path&, const Path&) = default;

  ir::TypeId root;
  std::vector<uint32_t> steps;  // Fields, or kElementStep for an index that is passed too.
};

bool IsPartOfVariable(const ir::Module& module, const Function& function, Value value) {
  if (!value.is_inst()) return false;
  const ir::Inst& inst = function[value.inst()];
  return (inst.op == Op::kFieldPtr || inst.op == Op::kElementPtr) &&
         module.types[inst.type].space == ir::AddressSpace::kFunction;
}

struct Versions {
  struct Job {
    FunctionId source;
    FunctionId destination;
    std::vector<Path> paths;
  };

  std::map<std::pair<FunctionId, std::vector<Path>>, FunctionId> known;
  std::deque<Job> jobs;
};

class CallRewriter final : public ir::Rewriter {
 public:
  CallRewriter(const Function& source, ir::Builder& builder, Versions& versions)
      : Rewriter(source, builder), versions_(versions) {}

  void Run(const std::vector<Path>& paths) {
    Function& function = builder().function();
    for (size_t i = 0; i < paths.size(); ++i) {
      Value value = function.AddParam(function.body, paths[i].root);
      for (const uint32_t step : paths[i].steps) {
        value = step == kElementStep
                    ? builder().ElementPtr(value, function.AddParam(function.body, ir::kU32))
                    : builder().PartPtr(value, step);
      }
      Bind(source().params()[i], value);
    }
    RewriteInstructions(source().body);
  }

 private:
  Value Rewrite(InstId old) override {
    if (source()[old].op != Op::kCall) return Copy(old);
    ir::Values arguments;
    std::vector<Path> paths;
    for (const Value argument : MapOperands(old)) Pass(argument, paths.emplace_back(), arguments);
    FunctionId callee = source()[old].callee();
    if (!std::ranges::all_of(paths, [](const Path& path) { return path.steps.empty(); })) {
      const auto [entry, is_new] = versions_.known.try_emplace({callee, paths});
      if (is_new) {
        entry->second = module().AddFunction({});
        versions_.jobs.push_back({callee, entry->second, std::move(paths)});
      }
      callee = entry->second;
    }
    return builder().Append(Op::kCall, source()[old].type, arguments, callee.index);
  }

  void Pass(Value value, Path& path, ir::Values& arguments) {
    const Function& function = builder().function();
    if (!IsPartOfVariable(module(), function, value)) {
      path.root = builder().TypeOf(value);
      arguments.push_back(value);
      return;
    }
    Pass(function.operand(value.inst(), 0), path, arguments);
    if (builder().IsOp(value, Op::kFieldPtr)) {
      path.steps.push_back(function[value.inst()].imm);
    } else {
      path.steps.push_back(kElementStep);
      arguments.push_back(builder().Convert(ir::kU32, function.operand(value.inst(), 1)));
    }
  }

  Versions& versions_;
};

bool PassesParts(const ir::Module& module, const Function& function) {
  if (!function.MayHave(Op::kCall)) return false;
  bool found = false;
  ir::Walk(function, [&](InstId id) {
    if (function[id].op != Op::kCall) return;
    for (const Value argument : function.operands(id)) {
      found |= IsPartOfVariable(module, function, argument);
    }
  });
  return found;
}

}  // namespace

void PassWholeVariables(ir::Module& module) {
  Versions versions;
  for (size_t i = 0; i < module.functions.size(); ++i) {
    const Function& function = module.functions[i];
    if (!PassesParts(module, function)) continue;
    std::vector<Path> paths;
    for (const InstId param : function.params()) paths.push_back({function[param].type, {}});
    versions.jobs.push_back({FunctionId(i), FunctionId(i), std::move(paths)});
  }
  // The old bodies stay until the end, since any may be the source of one more version.
  std::deque<Function> results;
  while (results.size() < versions.jobs.size()) {
    const Versions::Job& job = versions.jobs[results.size()];
    ir::Builder builder(module, results.emplace_back(module[job.source].EmptyCopy()));
    CallRewriter(module[job.source], builder, versions).Run(job.paths);
  }
  for (size_t i = 0; i < results.size(); ++i) {
    module[versions.jobs[i].destination] = std::move(results[i]);
  }
}

}  // namespace argot::spirv
