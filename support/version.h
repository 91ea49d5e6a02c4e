#pragma once

namespace argot {

inline constexpr char kVersion[] = "0.1.0";

}  // namespace argot
