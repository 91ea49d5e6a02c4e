#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace argot {
namespace {

absl::Status Failure(int error, std::string_view verb, const std::string& path) {
  return absl::ErrnoToStatus(error, absl::StrCat("cannot ", verb, " '", path, "'"));
}

// Returns the first error's number, or 0.
int WriteAll(int file, std::string_view bytes) {
  int error = 0;
  while (error == 0 && !bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  return error;
}

int Close(int file, int error) { return close(file) != 0 && error == 0 ? errno : error; }

// Makes a new file, with the permissions of `old` if there is one. It has no name until it is
// whole, so that a process that is killed leaves nothing, unless the file system can't do that.
int Create(const std::filesystem::path& path, std::string_view bytes, const struct stat* old) {
  const auto fill = [&](int file) {
    if (old != nullptr) fchmod(file, old->st_mode & 0777);
    return WriteAll(file, bytes);
  };
  const std::filesystem::path folder = path.parent_path() / ".";
  if (const int file = open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666); file >= 0) {
    const std::string self = absl::StrCat("/proc/self/fd/", file);
    const int error = fill(file);
    if (error != 0 ||
        linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0) {
      return Close(file, error);
    }
    close(file);
  }
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  return file < 0 ? errno : Close(file, fill(file));
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return Failure(errno, "read", path);
  // The size is only a hint: a pipe has none. One byte more finds the end without growing.
  struct stat about = {};
  fstat(file, &about);
  std::string bytes(about.st_size + 1, '\0');
  size_t size = 0;
  int error = 0;
  while (error == 0) {
    if (size == bytes.size()) bytes.resize(2 * size + 4096);
    const ssize_t count = read(file, bytes.data() + size, bytes.size() - size);
    if (count == 0) break;
    if (count > 0) {
      size += count;
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  close(file);
  if (error != 0) return Failure(error, "read", path);
  bytes.resize(size);
  return bytes;
}

absl::Status WriteFile(const std::string& path, std::string_view bytes) {
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) return Failure(errno, "write", path);
  // A file with no name, as behind /dev/stdout, can't be replaced any more than a pipe can.
  if (exists && (!S_ISREG(old.st_mode) || old.st_nlink == 0)) {
    const int file = open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC);
    const int error = file < 0 ? errno : Close(file, WriteAll(file, bytes));
    return error == 0 ? absl::OkStatus() : Failure(error, "write", path);
  }

  // Renaming onto a symbolic link would replace the link, not its file.
  std::filesystem::path target = path;
  for (std::error_code is_no_link; true;) {
    const std::filesystem::path next = std::filesystem::read_symlink(target, is_no_link);
    if (is_no_link) break;
    target = target.parent_path() / next;
  }
  static std::atomic<unsigned> serial;
  const std::string temporary =
      target.parent_path() / absl::StrCat(".argot-", getpid(), "-", serial++, ".tmp");
  int error = Create(temporary, bytes, exists ? &old : nullptr);
  if (error == 0 && rename(temporary.c_str(), target.c_str()) != 0) error = errno;
  if (error == 0) return absl::OkStatus();
  unlink(temporary.c_str());
  return Failure(error, "write", path);
}

}  // namespace argot
