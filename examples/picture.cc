#include "examples/picture.h"

#include <png.h>

#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"

namespace argot::examples {
namespace {

// Bazel runs programs and tests in a folder of its own, and says where their files should go.
std::filesystem::path OutputFolder() {
  for (const char* variable : {"BUILD_WORKING_DIRECTORY", "TEST_UNDECLARED_OUTPUTS_DIR"}) {
    if (const char* folder = std::getenv(variable)) return folder;
  }
  return {};
}

}  // namespace

absl::StatusOr<std::string> WritePicture(std::string_view name, uint32_t width,
                                         std::span<const uint8_t> pixels) {
  std::string path = OutputFolder() / name;
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = width,
                  .height = static_cast<uint32_t>(pixels.size() / 3 / width),
                  .format = PNG_FORMAT_RGB};
  if (png_image_write_to_file(&image, path.c_str(), 0, pixels.data(), 0, nullptr) != 0) return path;
  return absl::UnavailableError(absl::StrCat("cannot write ", path, ": ", image.message));
}

}  // namespace argot::examples
