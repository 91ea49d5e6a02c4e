#include "backends/llvm/link.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <future>
#include <system_error>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "argot/backend.hpp"
#include "lld/Common/Driver.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"
#include "support/check.h"

LLD_HAS_DRIVER(elf);

ARGOT_OMIT_LLVM_TARGET(ARM);
ARGOT_OMIT_LLVM_TARGET(AVR);
ARGOT_OMIT_LLVM_TARGET(BPF);
ARGOT_OMIT_LLVM_TARGET(Hexagon);
ARGOT_OMIT_LLVM_TARGET(Lanai);
ARGOT_OMIT_LLVM_TARGET(LoongArch);
ARGOT_OMIT_LLVM_TARGET(Mips);
ARGOT_OMIT_LLVM_TARGET(MSP430);
ARGOT_OMIT_LLVM_TARGET(PowerPC);
ARGOT_OMIT_LLVM_TARGET(RISCV);
ARGOT_OMIT_LLVM_TARGET(Sparc);
ARGOT_OMIT_LLVM_TARGET(SystemZ);
ARGOT_OMIT_LLVM_TARGET(VE);
ARGOT_OMIT_LLVM_TARGET(WebAssembly);
ARGOT_OMIT_LLVM_TARGET_WITHOUT_PARSER(NVPTX);
ARGOT_OMIT_LLVM_TARGET_WITHOUT_PARSER(SPIRV);
ARGOT_OMIT_LLVM_TARGET_WITHOUT_PARSER(XCore);

namespace argot::llvmgen {
namespace {

void Require(std::error_code code) {
  if (!code) return;
  throw backend::Error(ARGOT_STATUS_UNAVAILABLE,
                       "cannot make the linker's files: " + code.message());
}

std::string PathOf(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

void RunLinker(const std::string& input, const std::string& output,
               std::initializer_list<const char*> flags) {
  std::vector arguments = {"ld.lld", "-shared", "--threads=1", input.c_str(), "-o", output.c_str()};
  arguments.insert(arguments.end(), flags);
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  const lld::Result result = lld::lldMain(arguments, stream, stream, {{lld::Gnu, &lld::elf::link}});
  ARGOT_CHECK(result.retCode == 0 && result.canRunAgain, messages);
}

}  // namespace

// lld takes only paths. Its input is a file in memory, and its output a pipe: to write a regular
// file, it would take over the process's signals so as to clean up after a crash.
std::string LinkShared(std::string_view object, std::initializer_list<const char*> flags) {
  const int input = memfd_create("argot", MFD_CLOEXEC);
  if (input < 0) Require(llvm::errnoAsErrorCode());
  llvm::raw_fd_ostream file(input, /*shouldClose=*/true, /*unbuffered=*/true);
  file << object;
  const std::error_code written = file.error();
  file.clear_error();
  Require(written);

  std::array<int, 2> ends = {};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) Require(llvm::errnoAsErrorCode());
  const absl::Cleanup close_read_end = [&] { close(ends[0]); };
  llvm::SmallString<0> image;
  std::future<std::error_code> reader;
  {
    const absl::Cleanup close_write_end = [&] { close(ends[1]); };
    reader = std::async(std::launch::async, [&] {
      return llvm::errorToErrorCode(llvm::sys::fs::readNativeFileToEOF(ends[0], image));
    });
    RunLinker(PathOf(input), PathOf(ends[1]), flags);
  }
  Require(reader.get());
  return std::string(image.str());
}

}  // namespace argot::llvmgen
