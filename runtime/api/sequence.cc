// The functions of argot/argot.h for recorded launches.

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/api/boundary.h"
#include "runtime/api/function.h"
#include "runtime/api/handles.h"

namespace argot::api {
namespace {

// A launch that owns all that its values point to.
class Step {
 public:
  Step(std::shared_ptr<Function> function, const ArgotDispatch& dispatch)
      : function_(std::move(function)), dispatch_(dispatch) {
    function_->Check(dispatch);
    values_.assign(dispatch.values, dispatch.values + dispatch.value_count);
    for (ArgotValue& value : values_) {
      if (value.slot == 0) value.slot = function_->Find(TextOf(value.name, "name"));
      value.name = {};
      value.data = Keep(value);
    }
    dispatch_.values = values_.data();
  }
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;

  void Launch(ArgotStream stream) const { function_->Launch(dispatch_, stream); }

 private:
  template <typename T>
  const T& Own(T object) {
    return *static_cast<const T*>(
        owned_.emplace_back(std::make_shared<T>(std::move(object))).get());
  }

  const void* Keep(const ArgotValue& value) {
    switch (value.kind) {
      case ARGOT_VALUE_BYTES: {
        const auto* bytes = static_cast<const std::byte*>(value.data);
        return Own(std::vector(bytes, bytes + value.size)).data();
      }
      case ARGOT_VALUE_BUFFER:
      case ARGOT_VALUE_RANGE:
        return &Own(*static_cast<const ArgotBuffer*>(value.data));
      case ARGOT_VALUE_IMAGE:
        return &Own(*static_cast<const ArgotImage*>(value.data));
      case ARGOT_VALUE_SAMPLER:
        return &Own(Versioned(static_cast<const ArgotSampler*>(value.data), "data"));
      default:
        return nullptr;
    }
  }

  std::shared_ptr<Function> function_;
  ArgotDispatch dispatch_;
  std::vector<ArgotValue> values_;
  std::vector<std::shared_ptr<void>> owned_;
};

}  // namespace
}  // namespace argot::api

namespace api = argot::api;

struct ArgotSequence {
  std::shared_ptr<argot::runtime::Device> device;
  argot::runtime::ForkSafeMutex mutex = {};
  // A step never changes or moves, so a replay holds no lock while it runs.
  std::vector<std::unique_ptr<const api::Step>> steps = {};
};

ArgotError* argot_sequence_create(ArgotContext* context, ArgotSequence** sequence) {
  return api::Guard([&] {
    ArgotSequence*& result = api::NotNull(sequence, "sequence");
    result = new ArgotSequence{api::NotNull(context, "context").device};
  });
}

void argot_sequence_release(ArgotSequence* sequence) {
  const argot::runtime::DelayFork delay;
  delete sequence;
}

ArgotError* argot_sequence_record(ArgotSequence* sequence, ArgotFunction* function,
                                  const ArgotDispatch* dispatch) {
  return api::Guard([&] {
    const std::shared_ptr<api::Function>& shared = api::NotNull(function, "function").function;
    if (&shared->device() != api::NotNull(sequence, "sequence").device.get()) {
      api::Refuse("the function is of another context than the sequence");
    }
    auto step = std::make_unique<api::Step>(shared, api::Versioned(dispatch, "dispatch"));
    const argot::runtime::DelayFork delay;
    const std::scoped_lock lock(sequence->mutex);
    sequence->steps.push_back(std::move(step));
  });
}

ArgotError* argot_sequence_replay(ArgotSequence* sequence, ArgotStream stream, uint64_t count) {
  return api::Guard([&] {
    std::vector<const api::Step*> steps;
    {
      const std::scoped_lock lock(api::NotNull(sequence, "sequence").mutex);
      for (const auto& step : sequence->steps) steps.push_back(step.get());
    }
    for (uint64_t round = 0; round < count && !steps.empty(); ++round) {
      for (const api::Step* step : steps) step->Launch(stream);
    }
  });
}
