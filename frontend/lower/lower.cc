#include "frontend/lower/lower.h"

#include "absl/strings/match.h"
#include "frontend/lower/function_lowering.h"
#include "frontend/lower/program.h"
#include "support/check.h"

namespace argot::frontend {
namespace {

// Each round makes the Discoveries in the code that those of the last one led to.
constexpr int kMaxRounds = 64;

bool HasSystemValue(Checker& checker, Decl& variable, Args args) {
  if (variable.semantic != nullptr)
    return absl::StartsWithIgnoreCase(variable.semantic->text, "SV_");
  const Type type = checker.Substitute(checker.TypeOf(variable), args);
  return type->is_plain_struct() &&
         std::ranges::any_of(checker.StorageOf(*type->decl).fields, [&](Decl* field) {
           return HasSystemValue(checker, *field, checker.ArgsOf(type));
         });
}

void ReadSizes(Program& program, const EntryRequest& request, ir::EntryPoint& entry) {
  Checker& checker = program.checker();
  Diagnostics& diagnostics = program.diagnostics();
  constexpr int64_t kMaxSize = 1 << 16;
  for (const Attribute& attribute : request.function->attributes) {
    const bool is_group = absl::EqualsIgnoreCase(attribute.name, "numthreads");
    if (!is_group && attribute.name != "WaveSize") continue;
    for (size_t i = 0; i < attribute.arguments.size() && (is_group || i == 0); ++i) {
      const Term* size = checker.Substitute(
          checker.AttributeConstant(*request.function, *attribute.arguments[i]), request.args);
      const Decl* constant =
          checker.SpecializationConstantIn(*request.function, *attribute.arguments[i]);
      if (constant != nullptr && is_group) {
        entry.group_size_ids[i] = program.parameters().IdOf(*constant);
        if (const std::optional<int64_t> given = program.parameters().GivenValue(*constant))
          size = checker.terms().Constant(*given);
      }
      if (size->value < 1 || size->value > kMaxSize) {
        diagnostics.Error(attribute.arguments[i]->loc, "this size must be from 1 to $0, not $1",
                          kMaxSize, checker.Describe(size));
      }
      (is_group ? entry.group_size[i] : entry.wave_size) = size->value;
    }
  }
}

void LowerRound(Program& program, const LowerRequest& request) {
  ir::Module& module = program.module();
  program.parameters().AddFileScope(request.units, request.parameters);
  std::vector<ir::FunctionId> bodies;
  for (const EntryRequest& entry : request.entry_points) {
    Decl& decl = *entry.function;
    std::vector<Decl*> uniforms;
    for (Decl* parameter : decl.parameters) {
      if (parameter->Has(kUniform) || !HasSystemValue(program.checker(), *parameter, entry.args))
        uniforms.push_back(parameter);
    }
    program.parameters().AddEntryPoint(decl.name->text, uniforms, entry.args);
    ir::Function body;
    body.name = decl.name->text;
    body.loc = decl.loc;
    body.inlining = ir::Inlining::kAlways;
    FunctionLowering(program, body, entry.args, decl.loc).LowerEntryPoint(decl, uniforms);
    bodies.push_back(module.AddFunction(std::move(body)));
  }
  program.parameters().AssignBindings();
  program.Drain();
  if (program.diagnostics().has_errors() || !program.CheckCallGraph()) return;

  for (size_t i = 0; i < bodies.size(); ++i) {
    ir::EntryPoint entry{module[bodies[i]].name, bodies[i]};
    ReadSizes(program, request.entry_points[i], entry);
    if (const auto initializers = program.InitializersFor(bodies[i]); !initializers.empty()) {
      ir::Function outer = module[bodies[i]].EmptyCopy();
      ir::Builder builder(module, outer);
      builder.set_loc(outer.loc);
      for (const auto& [global, initializer] : initializers)
        builder.Store(global, builder.Call(initializer, {}));
      builder.Call(bodies[i], {});
      builder.Return();
      entry.function = module.AddFunction(std::move(outer));
    }
    module[entry.function].inlining = ir::Inlining::kDefault;
    module.entry_points.push_back(std::move(entry));
  }
}

Type TypeFor(Checker& checker, const ir::TypeTable& types, ir::TypeId id) {
  if (types.kind(id) == ir::TypeKind::kBuffer)
    return checker.CoreType(types[id].writable ? "RWByteAddressBuffer" : "ByteAddressBuffer");
  const uint32_t count = types.Components(id);
  return checker.Reshape({nullptr, count == 1 ? nullptr : checker.terms().Constant(count)},
                         checker.Scalar(types.ScalarKind(id)));
}

}  // namespace

std::optional<ir::Module> Lower(Checker& checker, const LowerRequest& request,
                                Diagnostics& diagnostics, Strings& strings,
                                ir::Derivatives& derivatives) {
  Discoveries discoveries;
  for (const bool is_numbered : {true, false}) {
    for (const auto& [type, interface, tag] : request.conformances) {
      if (tag.has_value() == is_numbered) discoveries.conformers[interface].Add(type, tag);
    }
  }
  for (int round = 0; round < kMaxRounds; ++round) {
    ir::Module module;
    Diagnostics of_round;
    Program program(checker, module, discoveries, of_round);
    try {
      program.output().set_sources(request.sources);
      LowerRound(program, request);
      strings = program.output().Finish();
      derivatives = std::move(program.derivatives()).Finish();
    } catch (const Refusal& refusal) {
      // What was just refused may be of a type that is refused too.
      if (!of_round.has_errors() || of_round.all().back().loc != refusal.loc)
        of_round.Error(refusal.loc, "$0", refusal.message);
    }
    if (std::exchange(discoveries.has_grown, false) && !diagnostics.has_errors()) continue;
    // Many instances may share one mistake.
    absl::flat_hash_set<std::pair<uint32_t, std::string>> seen;
    for (const Diagnostic& diagnostic : of_round.all()) {
      if (seen.emplace(diagnostic.loc.raw, diagnostic.message).second) diagnostics.Add(diagnostic);
    }
    return diagnostics.has_errors() ? std::nullopt : std::optional(std::move(module));
  }
  diagnostics.Error(
      request.entry_points[0].function->loc,
      "the program keeps putting new types into interfaces, or passing an address on");
  return std::nullopt;
}

ir::FunctionId LowerCoreFunction(Checker& checker, ir::Module& module, std::string_view name,
                                 std::span<const ir::TypeId> parameters) {
  Terms types;
  for (const ir::TypeId id : parameters) types.push_back(TypeFor(checker, module.types, id));
  Instance instance{};
  instance.decl = checker.ResolveCoreCall(checker.names().Intern(name), types, instance.args);
  if (instance.decl == nullptr) return {};
  for (const Type type : types) instance.inputs.push_back({type});
  if (instance.decl->info->is_elementwise) instance.lanes = module.types.Components(parameters[0]);
  Discoveries discoveries;
  Diagnostics diagnostics;
  Program program(checker, module, discoveries, diagnostics);
  const ir::FunctionId function = program.Request(instance, {});
  program.Drain();
  ARGOT_CHECK(!diagnostics.has_errors(), diagnostics.all()[0].message);
  return function;
}

}  // namespace argot::frontend
