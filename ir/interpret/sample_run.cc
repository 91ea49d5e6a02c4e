#include "ir/interpret/sample_run.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <random>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "ir/call_graph.h"
#include "ir/evaluate.h"
#include "ir/interpret/bytes.h"
#include "ir/verify/verify.h"
#include "support/check.h"

namespace argot::ir {
namespace {

constexpr uint32_t kBufferLength = 48;

void ForEachScalar(const TypeTable& types, TypeId type, uint64_t offset,
                   absl::FunctionRef<void(TypeKind, uint64_t)> visit) {
  if (IsScalar(types.kind(type))) return visit(types.kind(type), offset);
  for (uint32_t i = 0; i < types.PartCount(type); ++i) {
    ForEachScalar(types, types.PartType(type, i), offset + types.PartOffset(type, i), visit);
  }
}

std::string ScalarText(TypeKind kind, uint64_t bits) {
  if (!IsFloat(kind)) return IsSigned(kind) ? absl::StrCat(Extend(kind, bits)) : absl::StrCat(bits);
  const double value = ToDouble(kind, bits);
  if (std::isnan(value)) return "nan";
  char digits[32];
  return {digits, kind == TypeKind::kF64
                      ? std::to_chars(digits, std::end(digits), value).ptr
                      : std::to_chars(digits, std::end(digits), static_cast<float>(value)).ptr};
}

// One buffer or uniform block.
struct Sample {
  Sample(const TypeTable& types, std::string sample_name, const Type& type)
      : name(std::move(sample_name)),
        element(type.element),
        count(type.kind == TypeKind::kBuffer ? kBufferLength : 1),
        stride(type.kind == TypeKind::kBuffer ? type.stride : types[element].size),
        bytes(count * stride) {
    std::seed_seq seed(name.begin(), name.end());
    std::minstd_rand random(seed);
    for (uint32_t i = 0; i < count; ++i) {
      ForEachScalar(types, element, i * stride, [&](TypeKind kind, uint64_t offset) {
        const int64_t number = static_cast<int64_t>(random() / 256 % 12);
        interpret::PutScalar(kind, &bytes[offset],
                             IsFloat(kind) ? FromDouble(kind, static_cast<double>(number - 3) / 2)
                             : IsSigned(kind)          ? number - 2
                             : kind == TypeKind::kBool ? number % 2
                                                       : number);
      });
    }
    original = bytes;
  }

  std::string Writes(const TypeTable& types) const {
    std::string writes;
    for (uint32_t i = 0; i < count; ++i) {
      std::string scalars;
      bool changed = false;
      ForEachScalar(types, element, i * stride, [&](TypeKind kind, uint64_t offset) {
        const uint64_t bits = interpret::GetScalar(kind, &bytes[offset]);
        changed |= bits != interpret::GetScalar(kind, &original[offset]);
        absl::StrAppend(&scalars, scalars.empty() ? "" : ",", ScalarText(kind, bits));
      });
      if (changed) absl::StrAppend(&writes, " ", i, "=", scalars);
    }
    return writes;
  }

  std::string name;
  TypeId element;
  uint32_t count;
  uint64_t stride;
  std::vector<std::byte> bytes;
  std::vector<std::byte> original;
};

void AddSamples(const TypeTable& types, const std::string& name, const Type& type,
                std::deque<Sample>& samples, std::vector<std::span<std::byte>>& argument) {
  if (type.kind == TypeKind::kTexture || type.kind == TypeKind::kSampler) return;
  if (type.kind != TypeKind::kArray) {
    argument.emplace_back(samples.emplace_back(types, name, type).bytes);
    return;
  }
  for (uint32_t i = 0; i < type.count; ++i) {
    AddSamples(types, absl::StrCat(name, "[", i, "]"), types[type.element], samples, argument);
  }
}

}  // namespace

SampleRun RunOnSamples(const Module& module, const Launch& launch) {
  SampleRun run;
  for (const EntryPoint& entry : module.entry_points) {
    std::deque<Sample> samples;
    Launch bound = launch;
    for (const GlobalId id : UsedParameters(module, entry)) {
      const Global& global = module.globals[id];
      AddSamples(module.types, global.name, module.types[global.type], samples,
                 bound.arguments.emplace_back());
    }
    bound.is_mapped = [&](uint64_t address, uint64_t size) {
      return std::ranges::any_of(samples, [&](const Sample& sample) {
        const uint64_t offset = address - interpret::AddressOf(sample.bytes.data());
        return offset <= sample.bytes.size() && size <= sample.bytes.size() - offset;
      });
    };
    run.fault = Interpret(module, entry, bound);
    if (run.fault) break;
    for (const Sample& sample : samples) {
      const std::string writes = sample.Writes(module.types);
      if (!writes.empty()) run.writes[absl::StrCat(entry.name, " writes ", sample.name)] += writes;
    }
  }
  return run;
}

std::string Describe(const SampleRun& run) {
  if (run.fault) return absl::StrCat("fault: ", run.fault->message, "\n");
  std::string text;
  for (const auto& [name, writes] : run.writes) absl::StrAppend(&text, name, ":", writes, "\n");
  return text;
}

void BehaviorCheck::After(std::string_view pass, const Module& module) const {
  VerifyOrThrow(module, pass);
  if (faulted()) return;
  const SampleRun after = RunOnSamples(module);
  if (!after.fault && after.writes == before_.writes) return;
  throw InternalError(absl::StrCat(pass, " changed what the module does, from\n", Describe(before_),
                                   "to\n", Describe(after)));
}

}  // namespace argot::ir
