#pragma once

#include <stdexcept>
#include <string_view>

namespace argot {

// A broken invariant of Argot's own. It is thrown, not fatal, because the compiler is embedded in
// programs that must outlive it; tools and plugins catch it at their boundary.
class InternalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void FailCheck(const char* file, int line, std::string_view what,
                            std::string_view detail = {});

}  // namespace argot

// The optional second argument, a string, is evaluated only on failure.
#define ARGOT_CHECK(condition, ...)                  \
  (__builtin_expect(static_cast<bool>(condition), 1) \
       ? void(0)                                     \
       : ::argot::FailCheck(__FILE__, __LINE__, #condition __VA_OPT__(, ) __VA_ARGS__))

#define ARGOT_UNREACHABLE(...) \
  ::argot::FailCheck(__FILE__, __LINE__, "unreachable" __VA_OPT__(, ) __VA_ARGS__)
