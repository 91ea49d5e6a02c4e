#include "compiler/archive.h"

#include <llvm-c/blake3.h>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace argot::compiler {
namespace {

// After the magic: the version, the size of the contents, and their digest.
constexpr size_t kHeaderSize = sizeof(uint32_t) + sizeof(uint64_t) + sizeof(Digest);

}  // namespace

Digest Hash(std::string_view bytes) {
  llvm_blake3_hasher hasher;
  llvm_blake3_hasher_init(&hasher);
  llvm_blake3_hasher_update(&hasher, bytes.data(), bytes.size());
  Digest digest;
  llvm_blake3_hasher_finalize(&hasher, digest.data(), digest.size());
  return digest;
}

std::string Envelope::Seal(std::string_view contents) const {
  Writer header;
  header(version, uint64_t{contents.size()}, Hash(contents));
  return absl::StrCat(magic, header.bytes(), contents);
}

absl::StatusOr<std::string_view> Envelope::Open(std::string_view file) const {
  if (file.empty()) return absl::DataLossError("is empty");
  if (!magic.starts_with(file.substr(0, magic.size()))) {
    return absl::InvalidArgumentError(absl::StrCat("is not ", description));
  }
  if (file.size() < magic.size() + kHeaderSize) {
    return absl::DataLossError("is truncated: it ends inside its header");
  }
  uint32_t written_version = 0;
  uint64_t size = 0;
  Digest digest = {};
  Reader(file.substr(magic.size()))(written_version, size, digest);
  if (written_version == 0 || written_version > version) {
    return absl::UnimplementedError(absl::StrCat("has version ", written_version,
                                                 " of its format, and this Argot's is ", version));
  }
  const std::string_view contents = file.substr(magic.size() + kHeaderSize);
  if (contents.size() < size) {
    return absl::DataLossError(
        absl::StrCat("is truncated: it lacks ", size - contents.size(), " bytes"));
  }
  if (contents.size() != size || Hash(contents) != digest) {
    return absl::DataLossError("is damaged: its contents don't match their checksum");
  }
  return contents;
}

}  // namespace argot::compiler
