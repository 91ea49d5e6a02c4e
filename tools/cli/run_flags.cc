#include "tools/cli/run_flags.h"

#include <cmath>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace argot::tools {
namespace {

constexpr uint32_t kMaxThreads = 4096;

absl::Status ParseDispatch(const std::string& text, std::array<uint32_t, 3>& counts) {
  const std::vector<std::string_view> parts = absl::StrSplit(text, ',');
  counts = {1, 1, 1};
  for (size_t axis = 0; axis < parts.size(); ++axis) {
    if (axis >= counts.size() || !absl::SimpleAtoi(parts[axis], &counts[axis])) {
      return absl::InvalidArgumentError("expected one to three counts below 2^32, as in 64,1,1");
    }
  }
  return absl::OkStatus();
}

}  // namespace

CommandLine::Handler RunFlags::AppendTo(std::vector<Assignment>& list) {
  return [&list](const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
      return absl::InvalidArgumentError("expected a name, '=' and a value");
    }
    list.push_back({text.substr(0, equals), text.substr(equals + 1)});
    return absl::OkStatus();
  };
}

void RunFlags::AddTo(CommandLine& command_line) {
  command_line.Value("-target", "NAME", "A backend, or interpreter. The default is cpu.", target);
  command_line.Value("-dispatch", "X,Y,Z", "The number of groups. The default is 1,1,1.",
                     [this](const std::string& text) { return ParseDispatch(text, dispatch); });
  command_line.Value("-bind", "NAME=VALUE",
                     "Give a parameter a .npy, .bin or .png file, a number, [1,2,3] or zeros:N.",
                     AppendTo(binds));
  command_line.Number("-threads", "The threads that cpu uses. By default, all.", 1, kMaxThreads,
                      device.threads);
  command_line.Value("-option", "NAME=VALUE", "One of the target's own options, listed below.",
                     [this](const std::string& text) { return AddSetting(text, device.settings); });
  compile.AddTo(command_line);
}

compiler::Target RunFlags::TargetOf(const runtime::Device& opened) const {
  compiler::Target result = opened.target();
  result.settings.insert(result.settings.end(), device.settings.begin(), device.settings.end());
  return result;
}

void RunFlags::RequireOneKernel() const {
  compile.RequireSource();
  if (compile.options.frontend.entry_points.size() > 1) {
    throw UsageError("only one -entry can run");
  }
}

void AddToleranceFlag(CommandLine& command_line, double& tolerance) {
  command_line.Value(
      "-tolerance", "X",
      "How far kernels' floats may differ, as a share of a buffer's scale. The default is 1e-5.",
      [&tolerance](const std::string& text) {
        const bool is_valid =
            absl::SimpleAtod(text, &tolerance) && std::isfinite(tolerance) && tolerance >= 0;
        return is_valid ? absl::OkStatus() : absl::InvalidArgumentError("expected 0 or more");
      });
}

}  // namespace argot::tools
