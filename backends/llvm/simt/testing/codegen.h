#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/harness/harness.h"

// For tests of the code that the GPU plugins generate. Each function throws if it fails.
namespace argot::simt::testing {

// The kernels in testdata/, or one of them.
const std::vector<tests::KernelCase>& AllCases();
tests::KernelCase Case(std::string_view name);
tests::KernelCase FromText(std::string ir);
tests::KernelCase FromSlang(std::string source);

std::string Generate(const tests::KernelCase& test, const compiler::Target& target);
// The diagnostics, which there must be.
std::string Refusal(const tests::KernelCase& test, const compiler::Target& target);

// Runs a shell command with `input` in the file $IN and a scratch path in $OUT, and gives all that
// it prints.
std::string RunTool(std::string_view command, std::string_view input);

int Count(std::string_view text, std::string_view part);
// The number in each match of `pattern`, which has one group.
std::vector<uint64_t> Numbers(const std::string& text, const std::string& pattern);

}  // namespace argot::simt::testing
