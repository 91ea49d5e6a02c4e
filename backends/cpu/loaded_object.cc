#include "backends/cpu/loaded_object.h"

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "argot/backend.hpp"
#include "backends/cpu/link.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/Core.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"

namespace argot::cpu {
namespace {

namespace orc = llvm::orc;

[[noreturn]] void Fail(const std::string& cause) {
  throw backend::Error(ARGOT_STATUS_INVALID, "can't load the object: " + cause);
}

std::unique_ptr<orc::ExecutorProcessControl> ThisProcess() {
  auto process = orc::SelfExecutorProcessControl::Create();
  if (!process) Fail(llvm::toString(process.takeError()));
  return std::move(*process);
}

// perf sets this for the command that it runs.
bool IsUnderPerf() { return std::getenv("PERF_BUILDID_DIR") != nullptr; }

}  // namespace

// The session runs its work on the calling thread, and starts no other.
class LoadedObject::InMemory {
 public:
  InMemory() {
    session_.setErrorReporter(
        [this](llvm::Error error) { problems_ += llvm::toString(std::move(error)); });
    const auto import = [&](const char* name, auto* function) {
      return orc::SymbolMap::value_type(
          session_.intern(name),
          orc::ExecutorSymbolDef::fromPtr(function, llvm::JITSymbolFlags::Callable));
    };
    orc::JITDylib& imports = session_.createBareJITDylib("imports");
    llvm::cantFail(imports.define(orc::absoluteSymbols(
        {import("memcpy", &memcpy), import("memmove", &memmove), import("memset", &memset)})));
    library_.addToLinkOrder(imports, orc::JITDylibLookupFlags::MatchAllSymbols);
  }
  ~InMemory() { llvm::consumeError(session_.endSession()); }

  void Add(llvm::StringRef object) {
    if (llvm::Error error = linker_.add(library_, llvm::MemoryBuffer::getMemBufferCopy(object))) {
      Fail(llvm::toString(std::move(error)));
    }
  }

  const void* Find(const std::string& symbol) {
    const std::shared_lock lock = KeepLinkerOut();
    auto found = session_.lookup({&library_}, symbol);
    if (found) return found->getAddress().toPtr<const void*>();
    const std::string cause = llvm::toString(found.takeError());
    Fail(problems_.empty() ? cause : problems_);
  }

 private:
  std::string problems_;
  orc::ExecutionSession session_{ThisProcess()};
  orc::ObjectLinkingLayer linker_{session_};
  orc::JITDylib& library_ = session_.createBareJITDylib("kernels");
};

class LoadedObject::OnDisk {
 public:
  explicit OnDisk(llvm::StringRef object) {
    const std::string library = LinkSharedLibrary(object);
    int descriptor = -1;
    llvm::SmallString<128> path;
    std::error_code error = llvm::sys::fs::createTemporaryFile("argot", "so", descriptor, path);
    if (error) Fail("no temporary file: " + error.message());
    remover_.setFile(path);
    llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true);
    file << library;
    file.close();
    error = file.error();
    file.clear_error();
    if (error) Fail(std::string(path) + ": " + error.message());
    handle_ = dlopen(path.c_str(), RTLD_NOW);
    if (handle_ == nullptr) Fail(dlerror());
    // perf reads it after the process has ended.
    if (IsUnderPerf()) remover_.releaseFile();
  }
  ~OnDisk() { dlclose(handle_); }

  const void* Find(const std::string& symbol) const {
    const void* address = dlsym(handle_, symbol.c_str());
    if (address == nullptr) Fail("it has no " + symbol);
    return address;
  }

 private:
  llvm::FileRemover remover_;
  void* handle_ = nullptr;
};

LoadedObject::LoadedObject(std::span<const std::byte> object) {
  const llvm::StringRef bytes(reinterpret_cast<const char*>(object.data()), object.size());
  auto file = llvm::object::ObjectFile::createELFObjectFile(llvm::MemoryBufferRef(bytes, "object"));
  if (!file) Fail(llvm::toString(file.takeError()));
  if ((*file)->getArch() != llvm::Triple::x86_64)
    Fail("it is not for x86-64, which this processor is");
  if (IsUnderPerf() || (*file)->hasDebugInfo()) {
    on_disk_ = std::make_unique<OnDisk>(bytes);
  } else {
    in_memory_ = std::make_unique<InMemory>();
    in_memory_->Add(bytes);
  }
}

LoadedObject::~LoadedObject() = default;

const void* LoadedObject::Find(const std::string& symbol) {
  return on_disk_ != nullptr ? on_disk_->Find(symbol) : in_memory_->Find(symbol);
}

}  // namespace argot::cpu
