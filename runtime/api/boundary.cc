#include "runtime/api/boundary.h"

#include <cxxabi.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <filesystem>
#include <new>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "runtime/fork.h"
#include "runtime/interpreter_backend.h"
#include "support/version.h"

namespace argot::api {
namespace {

// Reporting this one must not need memory.
ArgotError out_of_memory{sizeof(ArgotError), ARGOT_STATUS_OUT_OF_MEMORY,
                         ARGOT_STRING("out of memory"), ARGOT_STRING("")};

struct OwnedError : ArgotError {
  explicit OwnedError(Failure given) : ArgotError{sizeof(ArgotError)}, failure(std::move(given)) {
    status = failure.status;
    message = ToC(failure.message);
    diagnostics = ToC(failure.diagnostics);
  }

  Failure failure;
};

ArgotStatus StatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kUnimplemented:
      return ARGOT_STATUS_UNSUPPORTED;
    case absl::StatusCode::kUnavailable:
      return ARGOT_STATUS_UNAVAILABLE;
    case absl::StatusCode::kResourceExhausted:
      return ARGOT_STATUS_OUT_OF_MEMORY;
    case absl::StatusCode::kAborted:
      return ARGOT_STATUS_DEVICE_FAULT;
    case absl::StatusCode::kInternal:
      return ARGOT_STATUS_INTERNAL;
    default:
      return ARGOT_STATUS_INVALID;
  }
}

ArgotError* Catch(absl::FunctionRef<void()> body) {
  try {
    body();
    return nullptr;
  } catch (Failure& failure) {
    return new OwnedError(std::move(failure));
  } catch (const std::bad_alloc&) {
    return &out_of_memory;
  } catch (const std::exception& error) {
    return new OwnedError({ARGOT_STATUS_INTERNAL, absl::StrCat("internal error: ", error.what())});
  } catch (const abi::__forced_unwind&) {
    throw;  // The caller's thread is being ended, which must not be stopped.
  } catch (...) {
    return new OwnedError({ARGOT_STATUS_INTERNAL, "a callback or a plugin threw an exception"});
  }
}

std::filesystem::path OwnFile() {
  Dl_info self = {};
  dladdr(&out_of_memory, &self);
  std::error_code error;
  return std::filesystem::canonical(self.dli_fname, error);
}

// Found at once: the path may be relative to a working directory that the program later leaves.
const auto* const own_file = new std::filesystem::path(OwnFile());

}  // namespace

void Refuse(std::string message, ArgotStatus status) { throw Failure{status, std::move(message)}; }

void Refuse(const absl::Status& status) {
  Refuse(std::string(status.message()), StatusOf(status.code()));
}

void RefuseNull(std::string_view name) { Refuse(absl::StrCat("'", name, "' is null")); }

ArgotError* Guard(absl::FunctionRef<void()> body) {
  try {
    return Catch(body);
  } catch (const std::bad_alloc&) {
    return &out_of_memory;
  }
}

std::string PathOf(ArgotString text, std::string_view name) {
  const std::string_view path = TextOf(text, name);
  if (path.find('\0') != path.npos) Refuse(absl::StrCat("'", name, "' has a zero byte in it"));
  return std::string(path);
}

Settings SettingsOf(const ArgotSetting* settings, uint64_t count, std::string_view name) {
  Settings all;
  for (const ArgotSetting& setting : ListOf(settings, count, name)) {
    all.emplace_back(TextOf(setting.name, name), TextOf(setting.value, name));
  }
  return all;
}

void CopyVersioned(const void* given, std::span<std::byte> own, std::string_view name) {
  uint32_t size = 0;
  std::memcpy(&size, given, sizeof(size));
  if (size < sizeof(size)) Refuse(absl::StrCat("the struct_size of '", name, "' is not set"));
  const std::span bytes(static_cast<const std::byte*>(given), size);
  const size_t known = std::min(bytes.size(), own.size());
  std::memcpy(own.data(), given, known);
  if (std::ranges::any_of(bytes.subspan(known), [](std::byte b) { return b != std::byte{0}; })) {
    Refuse(absl::StrCat("'", name, "' sets a field that is newer than Argot ", kVersion),
           ARGOT_STATUS_UNSUPPORTED);
  }
}

void CheckFlags(uint32_t flags, uint32_t known, std::string_view name) {
  if ((flags & ~known) == 0) return;
  Refuse(absl::StrCat("Argot ", kVersion, " knows no flag ", flags & ~known, " in '", name, "'"),
         ARGOT_STATUS_UNSUPPORTED);
}

void CheckConstant(uint32_t value, uint32_t last, std::string_view name) {
  if (value <= last) return;
  Refuse(absl::StrCat("Argot ", kVersion, " knows no value ", value, " of '", name, "'"),
         ARGOT_STATUS_UNSUPPORTED);
}

backend::Loader& Plugins() {
  // Never destroyed: handles may be released while the process exits.
  static backend::Loader* const loader = [] {
    auto* made = new backend::Loader(backend::Loader::DefaultSearchPath(*own_file));
    Require(made->Add(runtime::InterpreterBackend()));
    return made;
  }();
  return *loader;
}

const backend::Plugin& RequirePlugin(std::string_view target) {
  const absl::StatusOr<const backend::Plugin*> plugin = Plugins().Load(target);
  if (!plugin.ok()) Refuse(std::string(plugin.status().message()), ARGOT_STATUS_UNAVAILABLE);
  return **plugin;
}

}  // namespace argot::api

namespace api = argot::api;

ArgotString argot_version() { return ARGOT_STRING(argot::kVersion); }

void argot_error_release(ArgotError* error) {
  if (error != &api::out_of_memory) delete static_cast<api::OwnedError*>(error);
}

ArgotError* argot_load_plugin(ArgotString path) {
  return api::Guard([&] {
    const argot::runtime::DelayFork delay;
    api::Require(api::Plugins().LoadFile(api::PathOf(path, "path")));
  });
}
