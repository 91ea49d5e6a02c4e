#include "runtime/api/function.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "compiler/json.h"
#include "runtime/api/boundary.h"

namespace argot::api {
namespace {

std::unique_ptr<runtime::Kernel> LoadKernel(const ArgotContext& context,
                                            const ArgotProgram& program, std::string_view entry) {
  const runtime::DelayFork delay;
  absl::Status refused;
  for (const compiler::Program& code : program.targets) {
    if (code.target != context.target.name) continue;
    auto kernel = runtime::Kernel::Load(context.device, code, entry);
    if (kernel.ok()) return *std::move(kernel);
    refused.Update(kernel.status());
  }
  Require(refused);
  const auto name = [](std::string* out, const compiler::Program& code) { *out += code.target; };
  Refuse(absl::StrCat("the program has no code for '", context.target.name,
                      "', only for: ", absl::StrJoin(program.targets, ", ", name)));
}

ArgotSampler SamplerOf(const void* data, std::string_view name) {
  const ArgotSampler sampler = Versioned(static_cast<const ArgotSampler*>(data), name);
  CheckConstant(sampler.compares, 1, "compares");
  CheckConstant(sampler.filter, ARGOT_FILTER_LINEAR, "filter");
  CheckConstant(sampler.level_filter, ARGOT_FILTER_LINEAR, "level_filter");
  CheckConstant(std::ranges::max(sampler.address), ARGOT_ADDRESS_BORDER, "address");
  CheckFlags(sampler.comparison, ARGOT_COMPARE_LESS | ARGOT_COMPARE_EQUAL | ARGOT_COMPARE_GREATER,
             "comparison");
  return sampler;
}

}  // namespace

// One thread's use of the kernel, which it finds and leaves with nothing bound.
class Function::Turn {
 public:
  explicit Turn(Function& function) : function_(function), lock_(function.mutex_) {
    // In the child of a fork, the thread that was launching is gone.
    if (std::exchange(function_.has_arguments_, true)) function_.kernel_->Reset();
  }
  ~Turn() {
    function_.kernel_->Reset();
    function_.has_arguments_ = false;
  }

 private:
  Function& function_;
  std::scoped_lock<runtime::ForkSafeMutex> lock_;
};

Function::Function(const ArgotContext& context, std::unique_ptr<runtime::Kernel> kernel)
    : kernel_(std::move(kernel)),
      print_(context.options.print),
      print_data_(context.options.print_data),
      info_{.struct_size = sizeof(ArgotFunctionInfo), .name = ToC(kernel_->name())} {
  std::ranges::copy(kernel_->group_size(), info_.group_size);
}

uint32_t Function::Find(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  return SlotNamed(name);
}

uint32_t Function::SlotNamed(std::string_view name) {
  if (const auto known = slot_numbers_.find(name); known != slot_numbers_.end()) {
    return known->second;
  }
  const runtime::DelayFork delay;
  slots_.push_back(Require(kernel_->Find(name)));
  return slot_numbers_.emplace(name, slots_.size()).first->second;
}

const runtime::Slot& Function::SlotAt(uint32_t number) const {
  if (number == 0 || number > slots_.size()) {
    Refuse(absl::StrCat("slot ", number, " is not one of '", kernel_->name(), "'"));
  }
  return slots_[number - 1];
}

const std::string& Function::TypeOf(uint32_t number) {
  const std::scoped_lock lock(mutex_);
  const runtime::DelayFork delay;
  const runtime::Slot& slot = SlotAt(number);
  const ir::TypeTable& types = kernel_->types();
  std::string& json = slot_types_[number];
  if (!json.empty()) return json;
  if (slot.kind == runtime::Slot::Kind::kPointer) {
    return json = compiler::PointerJson(types, {slot.type, slot.stride});
  }
  const bool is_uniform = slot.kind == runtime::Slot::Kind::kUniform;
  return json = compiler::TypeJson(types, is_uniform ? slot.type : slot.handle);
}

void Function::Bind(const ArgotValue& value) {
  const runtime::Slot& slot =
      SlotAt(value.slot != 0 ? value.slot : SlotNamed(TextOf(value.name, "name")));
  const auto bind_view = [&](const absl::StatusOr<runtime::MemoryView>& view) {
    if (view.ok()) return Require(kernel_->Bind(slot, *view));
    Refuse(
        {view.status().code(), absl::StrCat("for '", slot.name, "', ", view.status().message())});
  };
  CheckConstant(value.kind, ARGOT_VALUE_SAMPLER, "kind");
  switch (value.kind) {
    case ARGOT_VALUE_BYTES:
      return Require(kernel_->Bind(
          slot, ListOf(static_cast<const std::byte*>(value.data), value.size, slot.name)));
    case ARGOT_VALUE_BUFFER:
    case ARGOT_VALUE_RANGE: {
      const runtime::Buffer& buffer =
          *NotNull(static_cast<const ArgotBuffer*>(value.data), slot.name).buffer;
      return bind_view(value.kind == ARGOT_VALUE_RANGE ? buffer.View(value.offset, value.size)
                                                       : buffer.View(0, buffer.size()));
    }
    case ARGOT_VALUE_MEMORY:
      return bind_view(kernel_->device().View(value.offset, value.size));
    case ARGOT_VALUE_IMAGE:
      return Require(kernel_->Bind(
          slot, NotNull(static_cast<const ArgotImage*>(value.data), slot.name).texture));
    case ARGOT_VALUE_SAMPLER:
      return Require(kernel_->Bind(slot, SamplerOf(value.data, slot.name)));
  }
}

void Function::BindAll(const ArgotDispatch& dispatch) {
  for (const ArgotValue& value : ListOf(dispatch.values, dispatch.value_count, "values")) {
    Bind(value);
  }
  if (const std::vector<std::string> unbound = kernel_->Unbound(); !unbound.empty()) {
    Refuse(
        absl::StrCat("'", kernel_->name(), "' needs a value for: ", absl::StrJoin(unbound, ", ")));
  }
}

void Function::Check(const ArgotDispatch& dispatch) {
  const Turn turn(*this);
  BindAll(dispatch);
  Require(kernel_->CheckGroupCount(std::to_array(dispatch.group_count)));
}

void Function::Launch(const ArgotDispatch& dispatch, ArgotStream stream) {
  absl::Status status;
  std::string printed;
  {
    const Turn turn(*this);
    BindAll(dispatch);
    status = kernel_->Launch(std::to_array(dispatch.group_count), stream);
    if (print_ != nullptr) printed = kernel_->output();
  }
  if (!printed.empty()) print_(print_data_, ToC(printed));
  Require(status);
}

}  // namespace argot::api

namespace api = argot::api;

ArgotError* argot_function_load(ArgotContext* context, ArgotProgram* program,
                                ArgotString entry_point, ArgotFunction** function) {
  return api::Guard([&] {
    ArgotFunction*& result = api::NotNull(function, "function");
    auto kernel =
        api::LoadKernel(api::NotNull(context, "context"), api::NotNull(program, "program"),
                        api::TextOf(entry_point, "entry_point"));
    result = new ArgotFunction{std::make_shared<api::Function>(*context, std::move(kernel))};
  });
}

void argot_function_release(ArgotFunction* function) {
  const argot::runtime::DelayFork delay;
  delete function;
}

const ArgotFunctionInfo* argot_function_info(ArgotFunction* function) {
  return function != nullptr ? &function->function->info() : nullptr;
}

ArgotError* argot_function_find(ArgotFunction* function, ArgotString name, uint32_t* slot) {
  return api::Guard([&] {
    api::NotNull(slot, "slot") =
        api::NotNull(function, "function").function->Find(api::TextOf(name, "name"));
  });
}

ArgotError* argot_function_slot_type(ArgotFunction* function, uint32_t slot, ArgotString* type) {
  return api::Guard([&] {
    api::NotNull(type, "type") =
        api::ToC(api::NotNull(function, "function").function->TypeOf(slot));
  });
}

ArgotError* argot_function_launch(ArgotFunction* function, ArgotStream stream,
                                  const ArgotDispatch* dispatch) {
  return api::Guard([&] {
    api::NotNull(function, "function")
        .function->Launch(api::Versioned(dispatch, "dispatch"), stream);
  });
}
