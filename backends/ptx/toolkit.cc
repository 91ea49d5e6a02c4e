#include "backends/ptx/toolkit.h"

#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "argot/backend.hpp"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

namespace argot::ptx {
namespace {

void Require(std::error_code code) {
  if (!code) return;
  throw backend::Error(ARGOT_STATUS_UNAVAILABLE, "cannot run the CUDA toolkit: " + code.message());
}

class TemporaryFile {
 public:
  TemporaryFile() { Require(llvm::sys::fs::createTemporaryFile("argot", "", path_)); }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { std::ignore = llvm::sys::fs::remove(path_); }

  llvm::StringRef path() const { return path_; }

  void Write(std::string_view bytes) const {
    std::error_code code;
    llvm::raw_fd_ostream file(path_, code);
    Require(code);
    file << bytes;
    file.close();
    code = file.error();
    file.clear_error();
    Require(code);
  }

  std::string Read() const {
    const auto contents = llvm::MemoryBuffer::getFile(path_);
    Require(contents.getError());
    return (*contents)->getBuffer().str();
  }

 private:
  llvm::SmallString<64> path_;
};

}  // namespace

std::optional<std::string> FindTool(std::string_view name) {
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  return path ? std::optional(*path) : std::nullopt;
}

std::string Fingerprint(const std::string& program) {
  llvm::sys::fs::file_status file;
  Require(llvm::sys::fs::status(program, file));
  return absl::StrCat(program, " ", file.getSize(), " ",
                      file.getLastModificationTime().time_since_epoch().count());
}

std::string RunTool(const std::string& program, std::string_view input,
                    const std::vector<std::string>& flags) {
  const TemporaryFile source, log;
  source.Write(input);
  std::vector<llvm::StringRef> arguments = {program};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  arguments.push_back(source.path());
  std::string reason;
  const int status = llvm::sys::ExecuteAndWait(program, arguments, std::nullopt,
                                               {"", log.path(), log.path()}, 0, 0, &reason);
  std::string printed = log.Read();
  if (status == 0) return printed;
  throw backend::Error(ARGOT_STATUS_UNSUPPORTED, absl::StrCat(program, " failed: ", reason,
                                                              absl::StripAsciiWhitespace(printed)));
}

Assembled Assemble(const std::string& ptxas, std::string_view ptx, std::string_view architecture,
                   std::vector<std::string> flags) {
  const TemporaryFile cubin;
  flags.insert(flags.end(), {"-arch", std::string(architecture), "-o", cubin.path().str()});
  std::string log = RunTool(ptxas, ptx, flags);
  return {cubin.Read(), std::move(log)};
}

}  // namespace argot::ptx
