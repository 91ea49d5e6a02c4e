#pragma once

#include <utility>

#include "absl/status/status.h"

#define ARGOT_RETURN_IF_ERROR(expression)                                   \
  do {                                                                      \
    if (absl::Status status_ = (expression); !status_.ok()) return status_; \
  } while (false)

// Declares or assigns `target` from an absl::StatusOr. It expands to several statements.
#define ARGOT_ASSIGN_OR_RETURN(target, expression) \
  ARGOT_ASSIGN_OR_RETURN_AT(ARGOT_JOIN(status_or_, __LINE__), target, expression)

#define ARGOT_ASSIGN_OR_RETURN_AT(result, target, expression) \
  auto result = (expression);                                 \
  if (!result.ok()) return result.status();                   \
  target = *std::move(result)

#define ARGOT_JOIN(a, b) ARGOT_JOIN_EXPANDED(a, b)
#define ARGOT_JOIN_EXPANDED(a, b) a##b
