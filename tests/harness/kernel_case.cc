#include "tests/harness/kernel_case.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <random>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace argot::tests {
namespace {

using Pair = std::pair<std::string, std::string>;

Pair SplitOnce(std::string_view text, char separator) {
  return absl::StrSplit(text, absl::MaxSplits(separator, 1));
}

std::string NestedList(std::span<const uint32_t> shape, absl::FunctionRef<std::string()> next) {
  if (shape.empty()) return next();
  std::string list = "[";
  for (uint32_t i = 0; i < shape.front(); ++i) {
    absl::StrAppend(&list, i == 0 ? "" : ",", NestedList(shape.subspan(1), next));
  }
  return list + "]";
}

// Turns iota: and random: into lists.
bool ExpandValue(std::string& value, size_t seed) {
  const std::vector<std::string> parts = absl::StrSplit(value, ':');
  const bool is_random = parts[0] == "random";
  if (!is_random && parts[0] != "iota") return true;
  if (parts.size() != (is_random ? 4 : 2)) return false;
  std::vector<uint32_t> shape;
  for (const std::string_view extent : absl::StrSplit(parts[1], 'x')) {
    if (!absl::SimpleAtoi(extent, &shape.emplace_back())) return false;
  }
  double low = 0, high = 0;
  if (is_random && !(absl::SimpleAtod(parts[2], &low) && absl::SimpleAtod(parts[3], &high))) {
    return false;
  }
  const bool is_real = value.find('.') != std::string::npos;
  std::mt19937 random(seed);
  uint32_t count = 0;
  value = NestedList(shape, [&] {
    if (!is_random) return absl::StrCat(count++);
    const double unit = std::ldexp(static_cast<double>(random()), -32);
    if (is_real) return absl::StrCat(low + unit * (high - low));
    return absl::StrCat(static_cast<int64_t>(std::floor(low + unit * (high - low + 1))));
  });
  return true;
}

bool ParseDispatch(std::string_view text, std::array<uint32_t, 3>& counts) {
  size_t axis = 0;
  return std::ranges::all_of(
      std::vector<std::string_view>(absl::StrSplit(text, ',')),
      [&](std::string_view count) { return axis < 3 && absl::SimpleAtoi(count, &counts[axis++]); });
}

bool Apply(std::string_view key, const std::string& value, KernelCase& test) {
  if (key == "dispatch") return ParseDispatch(value, test.dispatch);
  if (key == "tolerance") return absl::SimpleAtod(value, &test.tolerance);
  if (key == "wave-size") return absl::SimpleAtoi(value, &test.options.wave_size);
  if (key == "bind") {
    Pair& bind = test.binds.emplace_back(SplitOnce(value, '='));
    return ExpandValue(bind.second, test.binds.size());
  }
  if (key == "entry") {
    test.entry = value;
    test.options.frontend.entry_points = {value};
  } else if (key == "expect") {
    test.expectations.push_back(SplitOnce(value, '='));
  } else if (key == "ignore") {
    test.ignored.push_back(value);
  } else if (key == "fp-mode" && (value == "default" || value == "fast")) {
    test.options.fp_mode = value == "fast" ? ARGOT_FP_FAST : ARGOT_FP_DEFAULT;
  } else if (key == "conformance") {
    test.options.frontend.conformances.emplace_back(value);
  } else if (key == "unchecked") {
    test.options.unchecked = true;
  } else if (key == "column-major") {
    test.options.matrix_order = ir::MatrixOrder::kColumnMajor;
  } else if (key == "skip" || key == "error") {
    return !(key == "skip" ? test.skips : test.errors)
                .emplace_back(SplitOnce(value, ' '))
                .second.empty();
  } else {
    return false;
  }
  return true;
}

}  // namespace

absl::StatusOr<std::vector<KernelCase>> ParseKernelCases(const std::string& path,
                                                         std::string_view text) {
  KernelCase shared{.name = std::filesystem::path(path).stem(), .path = path};
  std::vector<KernelCase> cases;
  size_t number = 0;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    std::string_view directive = absl::StripAsciiWhitespace(line);
    if (absl::ConsumePrefix(&directive, "//!")) {
      const auto [key, value] = SplitOnce(absl::StripAsciiWhitespace(directive), ' ');
      if (key == "case") {
        KernelCase& test = cases.emplace_back(shared);
        absl::StrAppend(&test.name, ".", value);
        test.source.append(number - 1 - std::ranges::count(test.source, '\n'), '\n');
      } else if (!Apply(key, value, cases.empty() ? shared : cases.back())) {
        return absl::InvalidArgumentError(absl::StrCat(path, ":", number, ": bad directive"));
      }
    }
    absl::StrAppend(&(cases.empty() ? shared : cases.back()).source, line, "\n");
  }
  if (cases.empty()) cases.push_back(std::move(shared));
  return cases;
}

}  // namespace argot::tests
