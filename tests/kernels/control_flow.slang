// Lanes that go separate ways. A group of 40 leaves its last wave part full at most wave sizes.
//! dispatch 3
//! bind input=random:120:0:50
//! bind output=zeros:120
StructuredBuffer<uint> input;
RWStructuredBuffer<uint> output;

uint work(uint i, uint x);

[shader("compute")]
[numthreads(40, 1, 1)]
void main(uint i : SV_DispatchThreadID) {
    output[i] += work(i, input[i]);
}

//! case nested_ifs
uint work(uint i, uint x) {
    uint r = 1;
    if (x < 25) {
        if (i % 2 == 0) r = x * 3;
        else if (x > 10) output[i] = 1000;
    } else {
        r = input[x];
    }
    return r;
}

//! case short_circuit_skips_side_effects
bool note(uint i, uint x) {
    output[i] += 100;
    return x % 3 == 0;
}
uint work(uint i, uint x) {
    return (x > 20 && note(i, x)) || (x < 5 || note(i, x + 1)) ? 1 : 2;
}

//! case collatz
//! expect output=[0, 1, 7, 2, 5, 8, 16, 3, 19, 6]
uint work(uint i, uint x) {
    uint steps = 0;
    for (uint n = i + 1; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++steps;
    return steps;
}

//! case counter_outlives_a_divergent_loop
uint work(uint i, uint x) {
    uint k = 0;
    for (; k < 60; ++k) {
        if (input[k] == x) break;
    }
    return k;
}

//! case break_continue_and_return_in_nested_loops
uint work(uint i, uint x) {
    uint sum = 0;
    for (uint a = 0; a < x % 7; ++a) {
        if ((a + i) % 3 == 0) continue;
        for (uint b = 0; b < 9; ++b) {
            if (a * b > x) return sum + 5000;
            if (b == i % 11) break;
            if (b % 2 == x % 2) continue;
            sum += a * 10 + b;
        }
        sum *= 2;
    }
    return sum;
}

//! case uniform_break_after_a_divergent_continue
uint work(uint i, uint x) {
    uint k = 0;
    for (; k < 20; ++k) {
        if (k < x % 13) continue;
        if (k % 4 == 3) break;
    }
    return k;
}

//! case labelled_break
uint work(uint i, uint x) {
    uint found = 0;
    search: for (uint a = 1; a < 8; ++a) {
        for (uint b = a; b < 8; ++b) {
            found = a * 10 + b;
            if (a * b == x) break search;
        }
    }
    return found;
}

//! case do_while_tests_after_continue
uint work(uint i, uint x) {
    uint k = 0, sum = 0;
    do {
        ++k;
        if (k % 3 == i % 3) continue;
        sum += k;
    } while (k < x % 9);
    return sum;
}

//! case switch_with_fall_through_in_a_loop
uint work(uint i, uint x) {
    uint r = 0;
    for (uint k = 0; k < 4; ++k) {
        switch ((x + k) % 7) {
        case 0: r += 1;
        case 1:
        case 2: r += 10; break;
        default: r += 100;
        case 4: if (i % 2 == 0) continue; r *= 2; break;
        case 5: return r + 7000;
        }
        r += 3;
    }
    return r;
}

//! case a_loop_that_no_lane_enters_never_spins
uint work(uint i, uint x) {
    if (x > 1000) {
        while (input[0] < 1000) output[i] += 1;
    }
    return x;
}

//! case local_array_sorted_in_each_lane
uint work(uint i, uint x) {
    uint a[6];
    for (uint k = 0; k < 6; ++k) {
        uint v = input[(i + k * x) % 120];
        uint j = k;
        for (; j > 0 && a[j - 1] > v; --j) a[j] = a[j - 1];
        a[j] = v;
    }
    return a[x % 6] * 100 + a[0];
}

//! case array_written_by_only_some_lanes
uint work(uint i, uint x) {
    uint a[4] = {1, 2, 3, 4};
    if (x % 2 == 0) a[input[0] % 4] = 9;
    return a[input[0] % 4] * 10 + a[input[1] % 4];
}

//! case a_different_buffer_in_each_lane
//! bind other=iota:7
StructuredBuffer<uint> other;
uint work(uint i, uint x) {
    StructuredBuffer<uint> source = other;
    if (x % 2 == 0) source = input;
    return source[x / 4];
}
