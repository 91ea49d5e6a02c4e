#pragma once

#include <string>
#include <vector>

#include "compiler/report/report.h"
#include "passes/lanes/kernel_analysis.h"

// Puts an analysis into words, and picks out what is likely to cost time.
namespace argot::compiler {

bool IsSlow(const passes::Access& access);
bool IsSlow(const passes::Branch& branch);
bool IsSlow(const passes::LoopWork& loop);

std::string Describe(const passes::Access& access);
std::string Describe(const passes::Branch& branch);
std::string Describe(const passes::LoopWork& loop);

// Those in the deepest loops come first.
std::vector<Report::Finding> FindCosts(const Report::EntryPoint& entry);

}  // namespace argot::compiler
