#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "argot/backend.h"
#include "backends/api/call.h"
#include "backends/api/loader.h"
#include "compiler/options.h"
#include "compiler/program.h"
#include "passes/pipeline.h"
#include "support/diagnostics.h"

namespace argot::compiler {

// A plugin, set up for one target. What goes wrong is added to `diagnostics`; if the plugin is to
// blame, InternalError is thrown instead.
class CodeGenerator {
 public:
  CodeGenerator(const backend::Plugin& plugin, backend::Call::Options call_options,
                Diagnostics& diagnostics)
      : plugin_(plugin), call_options_(call_options), diagnostics_(diagnostics) {}
  CodeGenerator(const CodeGenerator&) = delete;
  CodeGenerator& operator=(const CodeGenerator&) = delete;
  ~CodeGenerator();

  // The other methods need this to have succeeded.
  bool SetUp(const Target& target, const Options& options);

  std::string_view architecture() const {
    return {info_.architecture.data, info_.architecture.size};
  }
  std::string_view fingerprint() const { return {info_.fingerprint.data, info_.fingerprint.size}; }
  // How to legalize a module for this plugin.
  passes::TargetOptions Needs(const Target& target, const Options& options) const;
  // Fills in the program's artifact and adds to its report. It may run on another thread than SetUp
  // did, with that thread's timer.
  bool Compile(std::span<const uint32_t> portable_ir, PhaseTimer& timer, Program& program);

 private:
  bool Finish(backend::Call& call, ArgotStatus status);

  const backend::Plugin& plugin_;
  backend::Call::Options call_options_;
  Diagnostics& diagnostics_;
  std::string_view format_;
  ArgotTarget* target_ = nullptr;
  ArgotTargetInfo info_ = {};
};

}  // namespace argot::compiler
