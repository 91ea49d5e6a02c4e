#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace argot::frontend {

// A file that is given as text. It hides any file on disk that the same name would find.
struct GivenFile {
  std::string name;
  std::string text;
  // A module that joins the program though nothing imports it, so that what it exports defines
  // what others declare `extern`.
  bool is_linked = false;
};

// What the frontend learnt from the disk about one path. While each of these holds, it would do the
// same again.
struct FileLookup {
  // The same for every path to one file, and empty if there is no file at `path`.
  static std::string IdentityOf(const std::string& path);

  std::string path;
  std::string identity;
  std::optional<std::string_view> text = {};  // If it was read.
};

}  // namespace argot::frontend
