#include "backends/llvm/simt/simulator/scheduler.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <new>
#include <span>
#include <vector>

#include "backends/llvm/simt/simulator/fiber.h"

namespace argot::simt::simulator {
namespace {

// Room for the most that either machine gives an invocation.
constexpr size_t kStackBytes = 1 << 20;
constexpr size_t kStaggerBytes = 320;
// What a shuffle from a lane that is not taking part gives.
constexpr uint64_t kGarbage = 0xdeadbeef;

struct Lane {
  enum State : uint8_t { kReady, kWaiting, kEnded };

  Fiber fiber = nullptr;
  State state = kReady;
  std::array<uint32_t, 3> local_id = {};
  uint32_t number = 0;  // In its wave.
  Request request = Request::kYield;
  uint32_t position = 0;
  uint64_t mask = 0, a = 0, b = 0, answer = 0;
};

using Party = std::vector<Lane*>;

bool AtBarrier(const Lane* lane) { return lane->request >= Request::kBarrier; }

uint32_t Combine(Request request, uint32_t x, uint32_t y) {
  switch (request) {
    case Request::kAdd:
      return x + y;
    case Request::kMin:
      return std::min<int32_t>(x, y);
    case Request::kMax:
      return std::max<int32_t>(x, y);
    case Request::kUnsignedMin:
      return std::min(x, y);
    case Request::kUnsignedMax:
      return std::max(x, y);
    case Request::kAnd:
      return x & y;
    case Request::kOr:
      return x | y;
    case Request::kXor:
      return x ^ y;
    default:
      return x;
  }
}

class Scheduler {
 public:
  explicit Scheduler(const Dispatch& dispatch)
      : d_(dispatch),
        lanes_(d_.group_size[0] * d_.group_size[1] * d_.group_size[2]),
        stacks_(mmap(nullptr, lanes_.size() * kStackBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (stacks_ == MAP_FAILED) throw std::bad_alloc();
    running = this;
  }
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler() { munmap(stacks_, lanes_.size() * kStackBytes); }

  std::string RunGroup(std::array<uint32_t, 3> id) {
    group_id_ = id;
    Start();
    while (RunReadyLanes() && fault_.empty()) {
      if (!Release() && fault_.empty()) fault_ = "the lanes are deadlocked";
    }
    return fault_;
  }

  uint64_t Ask(Request request, uint32_t position, uint64_t mask, uint64_t a, uint64_t b) {
    Lane& lane = *current_;
    const uint64_t below = (uint64_t{1} << lane.number) - 1;
    switch (request) {
      case Request::kLocalId:
        return lane.local_id[a];
      case Request::kGroupId:
        return group_id_[a];
      case Request::kGroupCount:
        return d_.group_count[a];
      case Request::kGroupCounts:
        return std::bit_cast<uint64_t>(d_.group_count.data());
      case Request::kLane:
        return lane.number;
      case Request::kCountLow:
        return b + std::popcount(a & below);
      case Request::kCountHigh:
        return b + std::popcount(a & below >> 32);
      case Request::kMisaligned:
        fault_ = "an address is less aligned than its access says";
        break;
      default:
        break;
    }
    lane.state = Lane::kWaiting;
    lane.request = request;
    lane.position = position;
    lane.mask = mask;
    lane.a = a;
    lane.b = b;
    SwitchFiber(&lane.fiber, fiber_);
    return lane.answer;
  }

  static inline thread_local Scheduler* running = nullptr;

 private:
  void Start() {
    const std::array<uint32_t, 3> size = d_.group_size;
    for (uint32_t i = 0; i < lanes_.size(); ++i) {
      Lane& lane = lanes_[i];
      lane.state = Lane::kReady;
      lane.local_id = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
      lane.number = i % d_.wave_size;
      // Tops that are a power of two apart would all fall in one set of the cache.
      char* top = static_cast<char*>(stacks_) + (i + 1) * kStackBytes - i % 128 * kStaggerBytes;
      lane.fiber = MakeFiber(top, [] {
        running->d_.kernel(running->d_.arguments);
        running->current_->state = Lane::kEnded;
        SwitchFiber(&running->current_->fiber, running->fiber_);
      });
    }
  }

  // Gives whether any has yet to end.
  bool RunReadyLanes() {
    bool is_any_live = false;
    for (Lane& lane : lanes_) {
      current_ = &lane;
      if (lane.state == Lane::kReady) SwitchFiber(&fiber_, lane.fiber);
      is_any_live = is_any_live || lane.state != Lane::kEnded;
    }
    return is_any_live;
  }

  // Gives whether any lane can go on.
  bool Release() {
    Party at_barrier;
    bool is_any_elsewhere = false;
    for (size_t first = 0; first < lanes_.size(); first += d_.wave_size) {
      const std::span<Lane> wave =
          std::span(lanes_).subspan(first, std::min<size_t>(d_.wave_size, lanes_.size() - first));
      Party live;
      for (Lane& lane : wave) {
        if (lane.state != Lane::kEnded) live.push_back(&lane);
      }
      if (live.empty()) continue;
      if (d_.scheduling == Scheduling::kLockstep) {
        const uint32_t earliest = std::ranges::min(live, {}, &Lane::position)->position;
        std::erase_if(live, [&](const Lane* lane) { return lane->position != earliest; });
        if (!AtBarrier(live[0])) Answer(live);
      } else {
        ReleaseIndependently(live, wave.size());
      }
      std::ranges::copy_if(live, std::back_inserter(at_barrier), AtBarrier);
      is_any_elsewhere = is_any_elsewhere || !std::ranges::all_of(live, AtBarrier);
    }
    if (!is_any_elsewhere) {
      for (Lane* lane : at_barrier) lane->state = Lane::kReady;
    }
    return std::ranges::count(lanes_, Lane::kReady, &Lane::state) != 0;
  }

  void ReleaseIndependently(const Party& live, size_t wave_size) {
    for (Lane* lane : live) {
      if (lane->request == Request::kYield) lane->state = Lane::kReady;
      if (lane->request == Request::kAlignedBarrier) {
        const auto is_here = [&](const Lane* other) { return other->position == lane->position; };
        const bool has_split =
            std::ranges::all_of(live, AtBarrier) && !std::ranges::all_of(live, is_here);
        if (has_split || live.size() != wave_size)
          fault_ = "part of a wave misses an aligned barrier";
      }
      if (lane->state == Lane::kReady || AtBarrier(lane)) continue;
      const auto is_named = [&](const Lane* other) {
        return (lane->mask >> other->number & 1) != 0;
      };
      if (!is_named(lane)) fault_ = "a lane is not in its own mask";
      Party party;
      std::ranges::copy_if(live, std::back_inserter(party), is_named);
      const bool have_all_come = std::ranges::all_of(party, [&](const Lane* other) {
        return other->state == Lane::kWaiting && other->position == lane->position &&
               other->mask == lane->mask;
      });
      if (have_all_come && !party.empty()) Answer(party);
    }
  }

  void Answer(const Party& party) const {
    const Request request = party[0]->request;
    uint64_t votes = 0;
    uint32_t total = party[0]->a;
    std::array<uint64_t, 64> offered;
    offered.fill(kGarbage);
    for (const Lane* lane : party) {
      votes |= (lane->a & 1) << lane->number;
      offered[lane->number] = lane->a;
      if (lane != party[0]) total = Combine(request, total, lane->a);
    }
    for (Lane* lane : party) {
      lane->state = Lane::kReady;
      lane->answer = total;
      if (request == Request::kBallot) lane->answer = votes;
      if (request == Request::kFirst) lane->answer = party[0]->a;
      if (request == Request::kShuffle) lane->answer = offered[lane->b % d_.wave_size];
      if (request == Request::kShiftUp && lane->b > lane->number) lane->answer = lane->a;
      if (request == Request::kShiftUp && lane->b <= lane->number)
        lane->answer = offered[lane->number - lane->b];
      if (request == Request::kExchange) lane->answer = offered[lane->number ^ lane->b];
    }
  }

  const Dispatch& d_;
  std::vector<Lane> lanes_;
  void* stacks_;
  Fiber fiber_ = nullptr;
  Lane* current_ = nullptr;
  std::array<uint32_t, 3> group_id_ = {};
  std::string fault_;
};

}  // namespace

uint64_t Ask(Request request, uint32_t position, uint64_t mask, uint64_t a, uint64_t b) {
  return Scheduler::running->Ask(request, position, mask, a, b);
}

std::string Run(const Dispatch& dispatch) {
  Scheduler scheduler(dispatch);
  for (uint32_t z = 0; z < dispatch.group_count[2]; ++z) {
    for (uint32_t y = 0; y < dispatch.group_count[1]; ++y) {
      for (uint32_t x = 0; x < dispatch.group_count[0]; ++x) {
        if (std::string fault = scheduler.RunGroup({x, y, z}); !fault.empty()) return fault;
      }
    }
  }
  return {};
}

}  // namespace argot::simt::simulator
