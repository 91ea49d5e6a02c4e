#include "support/blame.h"

#include <exception>
#include <new>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "support/check.h"

namespace argot {
namespace {

class BlamedError : public InternalError {
 public:
  using InternalError::InternalError;
};

thread_local std::string_view current_step;

}  // namespace

void BlameFailuresOn(std::string_view step, absl::FunctionRef<void()> work) {
  const absl::Cleanup restore = [outer = std::exchange(current_step, step)] {
    current_step = outer;
  };
  try {
    work();
  } catch (const BlamedError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw BlamedError(absl::StrCat("in '", step, "': ", error.what()));
  }
}

std::string_view StepToBlame() { return current_step; }

}  // namespace argot
