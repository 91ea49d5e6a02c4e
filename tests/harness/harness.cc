#include "tests/harness/harness.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "backends/api/loader.h"
#include "compiler/compilation.h"
#include "runtime/device.h"
#include "runtime/interpreter_backend.h"
#include "runtime/kernel.h"
#include "support/check.h"
#include "support/half.h"
#include "support/status_macros.h"
#include "tools/run/bindings.h"

namespace argot::tests {
namespace {

using ir::TypeKind;

// Opening a device can take longer than a test, so each is opened once.
absl::StatusOr<std::shared_ptr<runtime::Device>> SharedDevice(std::string_view target) {
  ARGOT_ASSIGN_OR_RETURN(const backend::Plugin* plugin, SharedLoader().Load(target));
  // Never destroyed: at exit, a driver may already have gone.
  static auto& devices = *new std::map<const backend::Plugin*, std::shared_ptr<runtime::Device>>;
  std::shared_ptr<runtime::Device>& device = devices[plugin];
  if (device == nullptr) {
    ARGOT_ASSIGN_OR_RETURN(device, runtime::Device::Open(*plugin));
  }
  return device;
}

double FloatOf(uint64_t bits, TypeKind kind) {
  return kind == TypeKind::kF64   ? std::bit_cast<double>(bits)
         : kind == TypeKind::kF32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                  : HalfToDouble(static_cast<uint16_t>(bits));
}

bool Agree(uint64_t actual, uint64_t expected, TypeKind kind, double tolerance) {
  if (actual == expected || !ir::IsFloat(kind)) return actual == expected;
  const double a = FloatOf(actual, kind), e = FloatOf(expected, kind);
  if (!std::isfinite(a) || !std::isfinite(e)) return std::isnan(a) && std::isnan(e);
  return tolerance > 0 && std::abs(a - e) <= tolerance * std::max(1.0, std::abs(e));
}

std::string Show(uint64_t bits, TypeKind kind) {
  const uint32_t unused = 64 - ir::BitWidth(kind);
  const std::string number = ir::IsFloat(kind) ? absl::StrCat(FloatOf(bits, kind))
                             : ir::IsSigned(kind)
                                 ? absl::StrCat(static_cast<int64_t>(bits << unused) >> unused)
                                 : absl::StrCat(bits);
  return absl::StrCat(number, " (0x", absl::Hex(bits), ")");
}

// Compares as many elements as `expected` has.
absl::Status CompareBuffer(std::string_view name, const BufferContents& actual,
                           std::string_view expected, double tolerance) {
  constexpr int kMaxShown = 8;
  if (expected.size() > actual.bytes.size()) {
    return absl::OutOfRangeError(absl::StrCat("more is expected of '", name, "' than it holds"));
  }
  const runtime::Record& element = actual.element;
  std::string differences;
  int count = 0;
  for (uint64_t start = 0; start < expected.size(); start += element.stride) {
    for (const runtime::Record::Scalar scalar : element.scalars) {
      const size_t size = std::min<size_t>(scalar.size, expected.size() - start - scalar.offset);
      uint64_t got = 0, wanted = 0;
      std::memcpy(&got, &actual.bytes[start + scalar.offset], size);
      std::memcpy(&wanted, &expected[start + scalar.offset], size);
      if (Agree(got, wanted, scalar.kind, tolerance) || ++count > kMaxShown) continue;
      absl::StrAppend(&differences, "\n  ", name, "[", start / element.stride, "]",
                      element.scalars.size() > 1 ? absl::StrCat(" at byte ", scalar.offset) : "",
                      " is ", Show(got, scalar.kind), ", not ", Show(wanted, scalar.kind));
    }
  }
  if (count == 0) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(count, " numbers differ:", differences));
}

}  // namespace

backend::Loader& SharedLoader() {
  static backend::Loader& loader = []() -> backend::Loader& {
    static backend::Loader instance;
    ARGOT_CHECK(instance.Add(runtime::InterpreterBackend()).ok());
    return instance;
  }();
  return loader;
}

absl::StatusOr<compiler::Program> Compile(const KernelCase& test, const compiler::Target& target) {
  PhaseTimer timer;
  compiler::Compilation compilation(SharedLoader(), test.options, timer);
  if (test.path.ends_with(".ir") ? compilation.CheckIr(test.path, test.source)
                                 : compilation.CheckSource(test.path, test.source)) {
    std::optional<compiler::Program> program = std::move(compilation.Build({&target, 1})[0]);
    if (program) return *std::move(program);
  }
  const std::string messages = Render(compilation.diagnostics(), compilation.sources());
  return compilation.has_internal_error() ? absl::InternalError(messages)
                                          : absl::InvalidArgumentError(messages);
}

absl::StatusOr<Buffers> Run(const KernelCase& test, std::string_view target) {
  ARGOT_ASSIGN_OR_RETURN(const auto device, SharedDevice(target));
  ARGOT_ASSIGN_OR_RETURN(const compiler::Program program, Compile(test, device->target()));
  return Run(test, program);
}

absl::StatusOr<Buffers> Run(const KernelCase& test, const compiler::Program& program) {
  ARGOT_ASSIGN_OR_RETURN(const auto device, SharedDevice(program.target));
  ARGOT_ASSIGN_OR_RETURN(const auto kernel, runtime::Kernel::Load(device, program, test.entry));
  tools::Bindings bindings(*kernel);
  for (const auto& [name, value] : test.binds) ARGOT_RETURN_IF_ERROR(bindings.Bind(name, value));
  ARGOT_RETURN_IF_ERROR(kernel->Launch(test.dispatch));
  ARGOT_RETURN_IF_ERROR(device->Synchronize());

  Buffers buffers;
  for (const runtime::Slot& slot : bindings.Readable()) {
    const std::string& name = slot.name;
    ARGOT_ASSIGN_OR_RETURN(buffers[name].bytes, bindings.Read(name));
    buffers[name].element = slot.type ? runtime::RecordOf(kernel->types(), slot.type, slot.stride)
                                      : runtime::RecordOf(kernel->types(), ir::kU32, 4);
  }
  return buffers;
}

absl::Status CheckExpectations(const KernelCase& test, const Buffers& actual) {
  for (const auto& [name, list] : test.expectations) {
    const auto buffer = actual.find(name);
    const std::vector<std::string_view> words =
        absl::StrSplit(list, absl::ByAnyChar("[], "), absl::SkipEmpty());
    if (buffer == actual.end() || words.empty()) {
      return absl::InvalidArgumentError(absl::StrCat("bad expectation for '", name, "'"));
    }
    ARGOT_ASSIGN_OR_RETURN(const std::string expected,
                           runtime::ParseScalars(words, buffer->second.element));
    ARGOT_RETURN_IF_ERROR(CompareBuffer(name, buffer->second, expected, test.tolerance));
  }
  return absl::OkStatus();
}

absl::Status Compare(const KernelCase& test, const Buffers& actual, const Buffers& expected) {
  for (const auto& [name, contents] : expected) {
    if (std::ranges::count(test.ignored, name) != 0) continue;
    ARGOT_RETURN_IF_ERROR(CompareBuffer(name, actual.at(name), contents.bytes, test.tolerance));
  }
  return absl::OkStatus();
}

}  // namespace argot::tests
