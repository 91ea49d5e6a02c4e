// Where an invocation is, and what the lanes of a wave compute together.

[__intrinsic("group_size", 0)] uint __group_size_x();
[__intrinsic("group_size", 1)] uint __group_size_y();
[__intrinsic("group_size", 2)] uint __group_size_z();
uint3 WorkgroupSize() { return uint3(__group_size_x(), __group_size_y(), __group_size_z()); }
[__intrinsic("group_count", 0)] uint __group_count_x();
[__intrinsic("group_count", 1)] uint __group_count_y();
[__intrinsic("group_count", 2)] uint __group_count_z();
uint3 WorkgroupCount() { return uint3(__group_count_x(), __group_count_y(), __group_count_z()); }

[__intrinsic("lane_index")] uint WaveGetLaneIndex();
[__intrinsic("lane_count")] uint WaveGetLaneCount();
[__intrinsic("wave_index")] uint WaveGetWaveIndex();
[__intrinsic("wave_count")] uint WaveGetNumWaves();
[__intrinsic("wave_ballot")] uint4 WaveActiveBallot(bool condition);
[__intrinsic("wave_first")] T WaveReadLaneFirst<T>(T value);
[__intrinsic("wave_shuffle")] T WaveReadLaneAt<T>(T value, uint lane);
[__intrinsic("wave_shuffle")] T WaveBroadcastLaneAt<T>(T value, uint lane);
[__intrinsic("wave_shuffle")] T WaveShuffle<T>(T value, uint lane);
[__intrinsic("wave_reduce", 4)] bool WaveActiveAllTrue(bool condition);
[__intrinsic("wave_reduce", 5)] bool WaveActiveAnyTrue(bool condition);
[__intrinsic("wave_reduce", 0)] T WaveActiveSum<T : __Numbers>(T value);
[__intrinsic("wave_prefix", 0)] T WavePrefixSum<T : __Numbers>(T value);
[__intrinsic("wave_reduce", 1)] T WaveActiveProduct<T : __Numbers>(T value);
[__intrinsic("wave_prefix", 1)] T WavePrefixProduct<T : __Numbers>(T value);
[__intrinsic("wave_reduce", 2)] T WaveActiveMin<T : __Numbers>(T value);
[__intrinsic("wave_prefix", 2)] T WavePrefixMin<T : __Numbers>(T value);
[__intrinsic("wave_reduce", 3)] T WaveActiveMax<T : __Numbers>(T value);
[__intrinsic("wave_prefix", 3)] T WavePrefixMax<T : __Numbers>(T value);
[__intrinsic("wave_reduce", 4)] T WaveActiveBitAnd<T : __Bits>(T value);
[__intrinsic("wave_prefix", 4)] T WavePrefixBitAnd<T : __Bits>(T value);
[__intrinsic("wave_reduce", 5)] T WaveActiveBitOr<T : __Bits>(T value);
[__intrinsic("wave_prefix", 5)] T WavePrefixBitOr<T : __Bits>(T value);
[__intrinsic("wave_reduce", 6)] T WaveActiveBitXor<T : __Bits>(T value);
[__intrinsic("wave_prefix", 6)] T WavePrefixBitXor<T : __Bits>(T value);

uint WaveActiveCountBits(bool condition) { return _WaveCountBits(WaveActiveBallot(condition)); }
uint WavePrefixCountBits(bool condition) { return _WaveCountBits(WaveActiveBallot(condition) & WaveGetLaneLtMask()); }
uint _WaveCountBits(uint4 mask) { return dot(countbits(mask), uint4(1)); }
bool WaveIsFirstLane() { return WaveReadLaneFirst(WaveGetLaneIndex()) == WaveGetLaneIndex(); }
bool WaveActiveAllEqual<T : IComparable>(T value) { return WaveActiveAllTrue(value.equals(WaveReadLaneFirst(value))); }
uint4 WaveGetActiveMulti() { return WaveActiveBallot(true); }
uint4 WaveGetConvergedMulti() { return WaveActiveBallot(true); }

uint4 __lanes_below(uint lane)
{
    let count = int(lane) - int4(0, 32, 64, 96);
    return select(count >= 32, ~0u, (1u << uint4(max(count, 0))) - 1u);
}

uint4 WaveGetLaneLtMask() { return __lanes_below(WaveGetLaneIndex()); }
uint4 WaveGetLaneLeMask() { return __lanes_below(WaveGetLaneIndex() + 1); }
uint4 WaveGetLaneEqMask() { return WaveGetLaneLeMask() ^ WaveGetLaneLtMask(); }
uint4 WaveGetLaneGeMask() { return __lanes_below(WaveGetLaneCount()) ^ WaveGetLaneLtMask(); }
uint4 WaveGetLaneGtMask() { return __lanes_below(WaveGetLaneCount()) ^ WaveGetLaneLeMask(); }

T WaveClusteredRotate<T>(T value, uint delta, uint size)
{
    let lane = WaveGetLaneIndex();
    return WaveReadLaneAt(value, lane & ~(size - 1) | lane + delta & size - 1);
}

T WaveRotate<T>(T value, uint delta) { return WaveClusteredRotate(value, delta, WaveGetLaneCount()); }
T QuadReadLaneAt<T>(T value, uint lane) { return WaveReadLaneAt(value, WaveGetLaneIndex() & ~3u | lane); }
T QuadReadAcrossX<T>(T value) { return WaveReadLaneAt(value, WaveGetLaneIndex() ^ 1); }
T QuadReadAcrossY<T>(T value) { return WaveReadLaneAt(value, WaveGetLaneIndex() ^ 2); }
T QuadReadAcrossDiagonal<T>(T value) { return WaveReadLaneAt(value, WaveGetLaneIndex() ^ 3); }
bool QuadAny(bool condition) { return (WaveActiveBallot(condition)[WaveGetLaneIndex() / 32] >> (WaveGetLaneIndex() & 28) & 15) != 0; }
bool QuadAll(bool condition) { return !QuadAny(!condition); }

// Runs `work` once for each set of lanes that agree on `key`, with only those active.
R __by_partition<R, K : IComparable>(K key, IFunc<R> work)
{
    R result;
    for (bool is_done = false; !is_done;)
    {
        // The first lane is done even if its key is NaN.
        is_done = key.equals(WaveReadLaneFirst(key)) | WaveIsFirstLane();
        if (is_done)
            result = work();
    }
    return result;
}

uint4 WaveMatch<T : IComparable>(T value) { return __by_partition(value, () => WaveActiveBallot(true)); }
uint WaveMultiPrefixCountBits(bool condition, uint4 mask) { return _WaveCountBits(WaveActiveBallot(condition) & mask & WaveGetLaneLtMask()); }

T WaveMultiSum<T : __Numbers>(T value, uint4 mask) { return __by_partition(mask, () => WaveActiveSum(value)); }
T WaveMultiPrefixExclusiveSum<T : __Numbers>(T value, uint4 mask) { return __by_partition(mask, () => WavePrefixSum(value)); }
T WaveMultiPrefixInclusiveSum<T : __Numbers>(T value, uint4 mask) { return value + WaveMultiPrefixExclusiveSum(value, mask); }
T WaveMultiPrefixSum<T : __Numbers>(T value, uint4 mask) { return WaveMultiPrefixExclusiveSum(value, mask); }
T WaveMultiProduct<T : __Numbers>(T value, uint4 mask) { return __by_partition(mask, () => WaveActiveProduct(value)); }
T WaveMultiPrefixExclusiveProduct<T : __Numbers>(T value, uint4 mask) { return __by_partition(mask, () => WavePrefixProduct(value)); }
T WaveMultiPrefixInclusiveProduct<T : __Numbers>(T value, uint4 mask) { return value * WaveMultiPrefixExclusiveProduct(value, mask); }
T WaveMultiPrefixProduct<T : __Numbers>(T value, uint4 mask) { return WaveMultiPrefixExclusiveProduct(value, mask); }
T WaveMultiMin<T : __Numbers>(T value, uint4 mask) { return __by_partition(mask, () => WaveActiveMin(value)); }
T WaveMultiPrefixExclusiveMin<T : __Numbers>(T value, uint4 mask) { return __by_partition(mask, () => WavePrefixMin(value)); }
T WaveMultiPrefixInclusiveMin<T : __Numbers>(T value, uint4 mask) { return min(value, WaveMultiPrefixExclusiveMin(value, mask)); }
T WaveMultiMax<T : __Numbers>(T value, uint4 mask) { return __by_partition(mask, () => WaveActiveMax(value)); }
T WaveMultiPrefixExclusiveMax<T : __Numbers>(T value, uint4 mask) { return __by_partition(mask, () => WavePrefixMax(value)); }
T WaveMultiPrefixInclusiveMax<T : __Numbers>(T value, uint4 mask) { return max(value, WaveMultiPrefixExclusiveMax(value, mask)); }
T WaveMultiBitAnd<T : __Bits>(T value, uint4 mask) { return __by_partition(mask, () => WaveActiveBitAnd(value)); }
T WaveMultiPrefixExclusiveBitAnd<T : __Bits>(T value, uint4 mask) { return __by_partition(mask, () => WavePrefixBitAnd(value)); }
T WaveMultiPrefixInclusiveBitAnd<T : __Bits>(T value, uint4 mask) { return value & WaveMultiPrefixExclusiveBitAnd(value, mask); }
T WaveMultiPrefixBitAnd<T : __Bits>(T value, uint4 mask) { return WaveMultiPrefixExclusiveBitAnd(value, mask); }
T WaveMultiBitOr<T : __Bits>(T value, uint4 mask) { return __by_partition(mask, () => WaveActiveBitOr(value)); }
T WaveMultiPrefixExclusiveBitOr<T : __Bits>(T value, uint4 mask) { return __by_partition(mask, () => WavePrefixBitOr(value)); }
T WaveMultiPrefixInclusiveBitOr<T : __Bits>(T value, uint4 mask) { return value | WaveMultiPrefixExclusiveBitOr(value, mask); }
T WaveMultiPrefixBitOr<T : __Bits>(T value, uint4 mask) { return WaveMultiPrefixExclusiveBitOr(value, mask); }
T WaveMultiBitXor<T : __Bits>(T value, uint4 mask) { return __by_partition(mask, () => WaveActiveBitXor(value)); }
T WaveMultiPrefixExclusiveBitXor<T : __Bits>(T value, uint4 mask) { return __by_partition(mask, () => WavePrefixBitXor(value)); }
T WaveMultiPrefixInclusiveBitXor<T : __Bits>(T value, uint4 mask) { return value ^ WaveMultiPrefixExclusiveBitXor(value, mask); }
T WaveMultiPrefixBitXor<T : __Bits>(T value, uint4 mask) { return WaveMultiPrefixExclusiveBitXor(value, mask); }

// The forms that take a mask of the first 32 lanes. It must be that of the active lanes.
typealias WaveMask = uint;
WaveMask WaveGetActiveMask() { return WaveActiveBallot(true).x; }
WaveMask WaveGetConvergedMask() { return WaveActiveBallot(true).x; }
WaveMask WaveMaskBallot(WaveMask mask, bool condition) { return WaveActiveBallot(condition).x & mask; }
WaveMask WaveMaskMatch<T : IComparable>(WaveMask mask, T value) { return WaveMatch(value).x & mask; }
uint WaveMaskCountBits(WaveMask mask, bool condition) { return countbits(WaveMaskBallot(mask, condition)); }
uint WaveMaskPrefixCountBits(WaveMask mask, bool condition) { return WavePrefixCountBits(condition); }
bool WaveMaskIsFirstLane(WaveMask mask) { return WaveIsFirstLane(); }
bool WaveMaskAllTrue(WaveMask mask, bool condition) { return WaveActiveAllTrue(condition); }
bool WaveMaskAnyTrue(WaveMask mask, bool condition) { return WaveActiveAnyTrue(condition); }
bool WaveMaskAllEqual<T : IComparable>(WaveMask mask, T value) { return WaveActiveAllEqual(value); }
T WaveMaskReadLaneFirst<T>(WaveMask mask, T value) { return WaveReadLaneFirst(value); }
T WaveMaskReadLaneAt<T>(WaveMask mask, T value, uint lane) { return WaveReadLaneAt(value, lane); }
T WaveMaskBroadcastLaneAt<T>(WaveMask mask, T value, uint lane) { return WaveReadLaneAt(value, lane); }
T WaveMaskShuffle<T>(WaveMask mask, T value, uint lane) { return WaveReadLaneAt(value, lane); }
void GroupMemoryBarrierWithWaveMaskSync(WaveMask mask) { GroupMemoryBarrierWithWaveSync(); }
void AllMemoryBarrierWithWaveMaskSync(WaveMask mask) { AllMemoryBarrierWithWaveSync(); }
T WaveMaskSum<T : __Numbers>(WaveMask mask, T value) { return WaveActiveSum(value); }
T WaveMaskPrefixSum<T : __Numbers>(WaveMask mask, T value) { return WavePrefixSum(value); }
T WaveMaskProduct<T : __Numbers>(WaveMask mask, T value) { return WaveActiveProduct(value); }
T WaveMaskPrefixProduct<T : __Numbers>(WaveMask mask, T value) { return WavePrefixProduct(value); }
T WaveMaskMin<T : __Numbers>(WaveMask mask, T value) { return WaveActiveMin(value); }
T WaveMaskPrefixMin<T : __Numbers>(WaveMask mask, T value) { return WavePrefixMin(value); }
T WaveMaskMax<T : __Numbers>(WaveMask mask, T value) { return WaveActiveMax(value); }
T WaveMaskPrefixMax<T : __Numbers>(WaveMask mask, T value) { return WavePrefixMax(value); }
T WaveMaskBitAnd<T : __Bits>(WaveMask mask, T value) { return WaveActiveBitAnd(value); }
T WaveMaskPrefixBitAnd<T : __Bits>(WaveMask mask, T value) { return WavePrefixBitAnd(value); }
T WaveMaskBitOr<T : __Bits>(WaveMask mask, T value) { return WaveActiveBitOr(value); }
T WaveMaskPrefixBitOr<T : __Bits>(WaveMask mask, T value) { return WavePrefixBitOr(value); }
T WaveMaskBitXor<T : __Bits>(WaveMask mask, T value) { return WaveActiveBitXor(value); }
T WaveMaskPrefixBitXor<T : __Bits>(WaveMask mask, T value) { return WavePrefixBitXor(value); }
