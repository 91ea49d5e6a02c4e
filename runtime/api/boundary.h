#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "argot/argot.h"
#include "backends/api/loader.h"

// What every function of the C interface does at its edge: check what comes in, and turn whatever
// goes wrong into an ArgotError.
namespace argot::api {

// Ends a call with this error.
struct Failure {
  ArgotStatus status;
  std::string message;
  std::string diagnostics = {};
};

[[noreturn]] void Refuse(std::string message, ArgotStatus status = ARGOT_STATUS_INVALID);
[[noreturn]] void Refuse(const absl::Status& status);

inline void Require(const absl::Status& status) {
  if (!status.ok()) Refuse(status);
}
template <typename T>
T Require(absl::StatusOr<T> result) {
  Require(result.status());
  return *std::move(result);
}

// Runs the body of a function that can fail.
ArgotError* Guard(absl::FunctionRef<void()> body);

[[noreturn]] void RefuseNull(std::string_view name);

template <typename T>
T& NotNull(T* pointer, std::string_view name) {
  if (pointer == nullptr) RefuseNull(name);
  return *pointer;
}

template <typename T>
std::span<T> ListOf(T* items, uint64_t count, std::string_view name) {
  if (items == nullptr && count != 0) RefuseNull(name);
  return {items, count};
}

inline std::string_view TextOf(ArgotString text, std::string_view name) {
  const std::span characters = ListOf(text.data, text.size, name);
  return {characters.data(), characters.size()};
}
// The system would take a path with a zero in it for a shorter one.
std::string PathOf(ArgotString text, std::string_view name);

using Settings = std::vector<std::pair<std::string, std::string>>;
Settings SettingsOf(const ArgotSetting* settings, uint64_t count, std::string_view name);

inline ArgotString ToC(const std::string& text) { return {text.data(), text.size()}; }

void CopyVersioned(const void* given, std::span<std::byte> own, std::string_view name);

// A struct that begins with its size, as this version knows it. The fields that an older caller
// lacks are zero, and a newer one's must be zero.
template <typename T>
T Versioned(const T* given, std::string_view name) {
  T own = {};
  CopyVersioned(&NotNull(given, name), std::as_writable_bytes(std::span(&own, 1)), name);
  return own;
}

void CheckFlags(uint32_t flags, uint32_t known, std::string_view name);
void CheckConstant(uint32_t value, uint32_t last, std::string_view name);

// The one loader of the process. Use it under a runtime::DelayFork.
backend::Loader& Plugins();
const backend::Plugin& RequirePlugin(std::string_view target);

}  // namespace argot::api
