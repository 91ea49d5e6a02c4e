#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ir/builder.h"
#include "support/diagnostics.h"
#include "support/source.h"

namespace argot::frontend {

// By their hashes.
using Strings = std::map<uint32_t, std::string>;

// Lowers `printf` and `assert` to writes to a buffer that ir/kernel_output.h describes. A program
// with neither has no such parameter.
class OutputBuffer {
 public:
  struct Argument {
    ir::Value value;  // A scalar or a vector.
    bool is_string;
  };

  OutputBuffer(ir::Module& module, Diagnostics& diagnostics)
      : module_(module), diagnostics_(diagnostics) {}

  // An assertion needs them, to say where it is.
  void set_sources(const SourceManager* sources) { sources_ = sources; }

  // The value of a string.
  ir::Value Intern(std::string_view text, SourceLoc loc);
  void Print(ir::Builder& b, SourceLoc loc, ir::Value format, std::span<const Argument> arguments);
  void Assert(ir::Builder& b, SourceLoc loc, ir::Value condition, ir::Value reason);

  // Once every other parameter has its binding. Gives what the host needs to read the buffer.
  Strings Finish();

 private:
  ir::GlobalId Buffer();
  ir::Value Length(ir::Builder& b);
  ir::Value Word(ir::Builder& b, ir::Value index) { return b.BufferElement(Buffer(), index); }
  ir::FunctionId Claim();
  void CheckFormat(SourceLoc loc, std::string_view format, std::span<const ir::TypeKind> kinds);

  ir::Module& module_;
  Diagnostics& diagnostics_;
  const SourceManager* sources_ = nullptr;
  ir::GlobalId buffer_;
  ir::FunctionId claim_;
  Strings strings_;
  std::optional<Diagnostic> collision_;
};

}  // namespace argot::frontend
