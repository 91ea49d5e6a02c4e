// A group of 72 is several waves at every wave size, and as a rule ends in a part of one.
//! dispatch 2
//! bind input=random:144:0:50
//! bind output=zeros:144
StructuredBuffer<uint> input;
RWStructuredBuffer<uint> output;

static const uint kSize = 72;
groupshared uint cells[kSize];

uint work(uint group, uint t, uint x);

[shader("compute")]
[numthreads(kSize, 1, 1)]
void main(uint group : SV_GroupID, uint t : SV_GroupIndex, uint i : SV_DispatchThreadID) {
    output[i] = work(group, t, input[i]);
}

//! case reverse
//! expect output=[71, 70, 69]
uint work(uint group, uint t, uint x) {
    cells[t] = t;
    GroupMemoryBarrierWithGroupSync();
    return cells[kSize - 1 - t];
}

//! case tree_reduction
//! expect output=[2556, 2556]
uint work(uint group, uint t, uint x) {
    cells[t] = t;
    GroupMemoryBarrierWithGroupSync();
    for (uint step = 64; step > 0; step /= 2) {
        if (t < step && t + step < kSize) cells[t] += cells[t + step];
        GroupMemoryBarrierWithGroupSync();
    }
    return cells[0];
}

//! case scan_keeps_values_across_two_barriers_a_trip
uint work(uint group, uint t, uint x) {
    float scaled = float(x) * 0.5;
    bool isOdd = x % 2 == 1;
    cells[t] = x;
    for (uint step = 1; step < kSize; step *= 2) {
        GroupMemoryBarrierWithGroupSync();
        uint below = t >= step ? cells[t - step] : 0;
        GroupMemoryBarrierWithGroupSync();
        cells[t] += below;
    }
    return cells[t] + (isOdd ? uint(scaled) : 0);
}

//! case under_conditions_that_the_group_shares
uint work(uint group, uint t, uint x) {
    for (uint k = 0; k < 5; ++k) {
        if (input[k + group] % 2 == 0) continue;
        cells[t] = x;
        GroupMemoryBarrierWithGroupSync();
        x += cells[(t + 1 + k) % kSize];
        GroupMemoryBarrierWithGroupSync();
        if (group == 1 && k == 3) break;
    }
    return x;
}

//! case condition_that_only_turns_out_to_be_shared
uint work(uint group, uint t, uint x) {
    cells[t] = 3;
    GroupMemoryBarrierWithGroupSync();
    uint rounds = cells[(t * t) % kSize];
    for (uint k = 0; k < rounds; ++k) {
        GroupMemoryBarrierWithGroupSync();
        cells[t] = x;
        GroupMemoryBarrierWithGroupSync();
        x += cells[(t + 5) % kSize];
    }
    return x;
}

//! case in_callees
[noinline] uint rotate(uint t, uint x, uint by) {
    cells[t] = x;
    GroupMemoryBarrierWithGroupSync();
    uint other = cells[(t + by) % kSize];
    GroupMemoryBarrierWithGroupSync();
    return other;
}
[noinline] uint blur(uint t, uint x) { return x + rotate(t, x, 1) + rotate(t, x, kSize - 1); }
uint work(uint group, uint t, uint x) {
    for (uint k = 0; k < 2 + group; ++k) x = blur(t, x);
    return rotate(t, x, 33);
}

//! case local_array_lives_across
uint work(uint group, uint t, uint x) {
    uint counts[8] = {};
    for (uint k = 0; k < 4; ++k) {
        cells[t] = x + k * t;
        GroupMemoryBarrierWithGroupSync();
        counts[cells[(t + 17) % kSize] % 8] += k + 1;
        GroupMemoryBarrierWithGroupSync();
    }
    return counts[x % 8] + 100 * counts[3];
}

//! case after_some_invocations_have_returned
//! skip spirv Vulkan leaves this undefined
uint work(uint group, uint t, uint x) {
    cells[t] = x;
    if (t < 35 || t % 5 == 0) return 1;
    GroupMemoryBarrierWithGroupSync();
    return cells[t - 35] + cells[t - t % 5];
}

//! case orders_buffer_accesses
//! bind staging=zeros:144
RWStructuredBuffer<uint> staging;
uint work(uint group, uint t, uint x) {
    staging[group * kSize + t] = x;
    DeviceMemoryBarrierWithGroupSync();
    return staging[group * kSize + (t + 40) % kSize];
}
