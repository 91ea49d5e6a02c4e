#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"

namespace CLI {
class App;
}

namespace argot::tools {

// Flags with slangc's single dash. Handlers run in the order of the arguments. This keeps CLI11,
// which is slow to compile, in one file.
class CommandLine {
 public:
  using Handler = std::function<absl::Status(const std::string& value)>;

  CommandLine(const std::string& program, const std::string& description);
  ~CommandLine();

  void Positional(const std::string& name, const std::string& help, std::string& value);
  // Takes all the arguments that are left.
  void Positional(const std::string& name, const std::string& help,
                  std::vector<std::string>& values);
  void Switch(const std::string& flag, const std::string& help, std::function<void()> handler);
  void Switch(const std::string& flag, const std::string& help, bool& value);
  void Value(const std::string& flag, const std::string& placeholder, const std::string& help,
             Handler handler);
  void Value(const std::string& flag, const std::string& placeholder, const std::string& help,
             std::string& value);
  void TwoValues(const std::string& flag, const std::string& placeholder, const std::string& help,
                 std::function<absl::Status(const std::string&, const std::string&)> handler);
  void Number(const std::string& flag, const std::string& help, uint32_t least, uint32_t most,
              uint32_t& value);

  // Ends the help with text that is made only if the help is printed.
  void Footer(std::function<std::string()> text) { footer_ = std::move(text); }

  // Returns false if it printed the help or the version, after which there is no more to do. Throws
  // UsageError.
  bool Parse(int argc, const char* const* argv);
  // Likewise, with no program's name in front.
  bool Parse(std::vector<std::string> arguments);

 private:
  std::unique_ptr<CLI::App> app_;
  std::function<std::string()> footer_;
  std::vector<std::string> doubled_;  // Flags that CLI11 knows with a second dash.
};

}  // namespace argot::tools
