#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "argot/argot.h"
#include "runtime/api/handles.h"
#include "runtime/fork.h"
#include "runtime/kernel.h"

namespace argot::api {

// A kernel that any thread may launch, because each launch brings all of its arguments. Once their
// names have been seen, a launch with buffers and uniforms allocates nothing. Methods throw
// Failure.
class Function {
 public:
  Function(const ArgotContext& context, std::unique_ptr<runtime::Kernel> kernel);

  const runtime::Device& device() const { return kernel_->device(); }
  const ArgotFunctionInfo& info() const { return info_; }

  uint32_t Find(std::string_view name);
  const std::string& TypeOf(uint32_t slot);
  // Fails as Launch would, but runs nothing.
  void Check(const ArgotDispatch& dispatch);
  void Launch(const ArgotDispatch& dispatch, ArgotStream stream);

 private:
  class Turn;

  uint32_t SlotNamed(std::string_view name);
  const runtime::Slot& SlotAt(uint32_t number) const;
  void Bind(const ArgotValue& value);
  void BindAll(const ArgotDispatch& dispatch);

  std::unique_ptr<runtime::Kernel> kernel_;
  decltype(ArgotContextOptions::print) print_;
  void* print_data_;
  ArgotFunctionInfo info_;

  runtime::ForkSafeMutex mutex_;
  bool has_arguments_ = false;
  std::vector<runtime::Slot> slots_;  // Slot number 1 is the first.
  absl::flat_hash_map<std::string, uint32_t> slot_numbers_;
  std::map<uint32_t, std::string> slot_types_;  // Those that were asked for.
};

}  // namespace argot::api

// Sequences share the function.
struct ArgotFunction {
  std::shared_ptr<argot::api::Function> function;
};
