// Which lanes take part in a wave operation. These run at several wave sizes.
//! dispatch 2
//! bind input=random:144:0:50
//! bind output=zeros:144
StructuredBuffer<uint> input;
RWStructuredBuffer<uint> output;

uint work(uint t, uint x);

[shader("compute")]
[numthreads(72, 1, 1)]
void main(uint t : SV_GroupIndex, uint i : SV_DispatchThreadID) {
    output[i] = work(t, input[i]);
}

//! case positions
uint work(uint t, uint x) {
    return WaveGetLaneIndex() + 100 * WaveGetLaneCount() + (WaveIsFirstLane() ? 10000 : 0);
}

//! case reductions
uint work(uint t, uint x) {
    uint r = WaveActiveSum(x) + 3 * WaveActiveProduct(x % 2 + 1) + 5 * WaveActiveMax(x);
    r += 7 * uint(WaveActiveMin(int(x) - 20)) + 11 * WaveActiveBitXor(x);
    r += 13 * WaveActiveBitAnd(x | 48) + 17 * WaveActiveBitOr(x & 9);
    return r + uint(WaveActiveSum(float(x)) + WaveActiveMax(-float(x)));
}

//! case prefixes_skip_the_lanes_that_are_off
uint work(uint t, uint x) {
    if (x % 3 == 0) return 0;
    return WavePrefixSum(x) + 10000 * WavePrefixCountBits(x > 20) + WavePrefixProduct(x % 2 + 1) +
           uint(WavePrefixSum(float(x)));
}

//! case votes
uint work(uint t, uint x) {
    if (t % 4 == 1) return 0;
    uint4 ballot = WaveActiveBallot(x > 25);
    return ballot.x + 3 * ballot.y + (WaveActiveAnyTrue(x == 7) ? 1 : 0) +
           (WaveActiveAllTrue(t % 4 != 1) ? 2 : 0) + (WaveActiveAllEqual(t / 16) ? 4 : 0);
}

//! case shuffles
uint work(uint t, uint x) {
    uint lane = WaveGetLaneIndex();
    return WaveReadLaneAt(x, 3) + 100 * WaveReadLaneAt(x, lane ^ 5) +
           10000 * WaveReadLaneAt(x, x % 8);
}

//! case each_side_of_a_branch_then_both
uint work(uint t, uint x) {
    uint r;
    if (x % 2 == 0) r = WaveActiveSum(1u);
    else r = 100 * WaveReadLaneFirst(x);
    return r + 10000 * WaveActiveSum(1u);
}

//! case lanes_rejoin_on_each_trip
uint work(uint t, uint x) {
    uint r = 0;
    for (uint k = 0; k < x % 6; ++k) {
        r = r * 7 + WaveActiveSum(1u);
        if ((t + k) % 3 == 0) continue;
        r += WaveActiveMax(x);
    }
    return r + WaveActiveMin(x);
}

//! case one_trip_for_each_distinct_value
uint work(uint t, uint x) {
    uint key = x % 5;
    uint r = 0;
    for (bool done = false; !done;) {
        if (WaveReadLaneFirst(key) == key) {
            r = 100 * WaveActiveCountBits(true) + WavePrefixCountBits(true);
            done = true;
        }
    }
    return r;
}

//! case in_a_callee
[noinline] uint rank(uint x) { return WavePrefixSum(1u) + 100 * WaveActiveSum(x); }
uint work(uint t, uint x) { return x > 20 ? rank(x) : rank(1); }

//! case group_scan
groupshared uint totals[72];
uint work(uint t, uint x) {
    uint wave = t / WaveGetLaneCount();
    uint below = WavePrefixSum(x);
    uint total = WaveActiveSum(x);
    if (WaveIsFirstLane()) totals[wave] = total;
    GroupMemoryBarrierWithGroupSync();
    for (uint k = 0; k < wave; ++k) below += totals[k];
    return below;
}

//! case branches_at_and_beside_the_edges_of_waves
uint work(uint t, uint x) {
    uint r = 0;
    if (t < 32) r += WaveActiveSum(x);
    if (t <= 32) r += 3 * WaveActiveSum(x);
    if (t > 63) r += 5 * WavePrefixSum(x);
    if (t >= 63) r += 7 * WavePrefixSum(x);
    if (t / WaveGetLaneCount() == 1) r += 11 * WaveActiveMax(x);
    if (t / 48 == 1) r += 13 * WaveActiveMax(x);
    if (int(t) >> 5 == 1) r += WaveIsFirstLane() ? 17 : 0;
    if (t >> 4 == 1) r += WaveIsFirstLane() ? 19 : 0;
    if (t >= WaveGetLaneCount()) return r;
    return r + WavePrefixProduct(x % 2 + 1) + WaveActiveCountBits(true);
}
