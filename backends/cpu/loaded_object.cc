#include "backends/cpu/loaded_object.h"

#include <cstring>
#include <utility>

#include "argot/backend.hpp"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/Core.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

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

}  // namespace

// The session runs its work on the calling thread, and starts no other.
struct LoadedObject::State {
  ~State() { llvm::consumeError(session.endSession()); }

  std::string problems;
  orc::ExecutionSession session{ThisProcess()};
  orc::ObjectLinkingLayer linker{session};
  orc::JITDylib& library = session.createBareJITDylib("kernels");
};

LoadedObject::LoadedObject(std::span<const std::byte> object) : state_(std::make_unique<State>()) {
  state_->session.setErrorReporter([state = state_.get()](llvm::Error error) {
    state->problems += llvm::toString(std::move(error));
  });
  const auto import = [&](const char* name, auto* function) {
    return orc::SymbolMap::value_type(
        state_->session.intern(name),
        orc::ExecutorSymbolDef::fromPtr(function, llvm::JITSymbolFlags::Callable));
  };
  orc::JITDylib& imports = state_->session.createBareJITDylib("imports");
  llvm::cantFail(imports.define(orc::absoluteSymbols(
      {import("memcpy", &memcpy), import("memmove", &memmove), import("memset", &memset)})));
  state_->library.addToLinkOrder(imports, orc::JITDylibLookupFlags::MatchAllSymbols);

  const llvm::StringRef bytes(reinterpret_cast<const char*>(object.data()), object.size());
  if (llvm::Error error =
          state_->linker.add(state_->library, llvm::MemoryBuffer::getMemBufferCopy(bytes))) {
    Fail(llvm::toString(std::move(error)));
  }
}

LoadedObject::~LoadedObject() = default;

const void* LoadedObject::Find(const std::string& symbol) {
  auto found = state_->session.lookup({&state_->library}, symbol);
  if (found) return found->getAddress().toPtr<const void*>();
  const std::string cause = llvm::toString(found.takeError());
  Fail(state_->problems.empty() ? cause : state_->problems);
}

}  // namespace argot::cpu
