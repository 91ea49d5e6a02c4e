// Buffers, atomic operations and barriers.

[__builtin("block")] struct ConstantBuffer<T, L = DefaultDataLayout> {}
[__builtin("block")] struct ParameterBlock<T, L = DefaultDataLayout> {}
typealias TextureBuffer<T> = ConstantBuffer<T>;

// The layout L, for elements that are matrices of a stated order.
struct __RowMajor<L> : IBufferDataLayout {}
struct __ColumnMajor<L> : IBufferDataLayout {}

// No resource is sparse, so every status is the same.
bool CheckAccessFullyMapped(uint status) { return status != 0; }
T __mapped<T>(T value, out uint status) { status = 1; return value; }

[__intrinsic("buffer_length")] uint64_t __length<B>(B buffer);
[__intrinsic("buffer_stride")] uint __stride<B>(B buffer);

interface __Elements<T> : IArray<T>
{
    int getCount() { return int(__length(this)); }
    T Load(int index) { return this[index]; }
    T Load(int index, out uint status) { return __mapped(this[index], status); }
    void GetDimensions(out uint count) { count = uint(__length(this)); }
    void GetDimensions(out uint count, out uint stride)
    {
        count = uint(__length(this));
        stride = __stride(this);
    }
}

[__builtin("buffer")] struct StructuredBuffer<T, L = DefaultDataLayout> : __Elements<T> {}
[__builtin("buffer"), __typed] struct Buffer<T = float4> : __Elements<T> {}
[__builtin("buffer"), __typed, __writable] struct RWBuffer<T = float4> : __Elements<T>, IRWArray<T> {}

// A RWStructuredBuffer whose counter is used is lowered to a pair of these.
[__builtin("buffer"), __writable] struct __Uncounted<T, L = DefaultDataLayout> : __Elements<T>, IRWArray<T> {}
[__intrinsic("counter")] __Uncounted<uint> __counter<B>(B buffer);

[__builtin("buffer"), __writable]
struct RWStructuredBuffer<T, L = DefaultDataLayout> : __Elements<T>, IRWArray<T>
{
    uint IncrementCounter() { return __atomic_add(__counter(this)[0], 1u); }
    uint DecrementCounter() { return __atomic_add(__counter(this)[0], ~0u) - 1; }
}

struct AppendStructuredBuffer<T, L = DefaultDataLayout>
{
    [__unnamed] __Uncounted<T, L> elements;
    [__counter] __Uncounted<int> counter;
    void Append(T value) { elements[__atomic_add(counter[0], 1)] = value; }
    void GetDimensions(out uint count, out uint stride) { elements.GetDimensions(count, stride); }
}

struct ConsumeStructuredBuffer<T, L = DefaultDataLayout>
{
    [__unnamed] __Uncounted<T, L> elements;
    [__counter] __Uncounted<int> counter;
    T Consume() { return elements[__atomic_add(counter[0], -1) - 1]; }
    void GetDimensions(out uint count, out uint stride) { elements.GetDimensions(count, stride); }
}

// A place, which can be written too.
[__intrinsic("raw")] T __at<T, B>(B buffer, uint offset);

interface __Bytes
{
    void GetDimensions(out uint size) { size = uint(__length(this)); }
    uint Load(uint offset) { return __at<uint>(this, offset); }
    T Load<T>(uint offset) { return __at<T>(this, offset); }
    T LoadByteOffset<T>(int offset) { return __at<T>(this, uint(offset)); }
    uint Load(uint offset, out uint status) { return __mapped(Load(offset), status); }
    uint2 Load2(uint offset, out uint status) { return __mapped(Load2(offset), status); }
    uint3 Load3(uint offset, out uint status) { return __mapped(Load3(offset), status); }
    uint4 Load4(uint offset, out uint status) { return __mapped(Load4(offset), status); }
    T LoadAligned<T>(uint offset, uint alignment = 0) { return __at<T>(this, offset); }
    uint2 Load2(uint offset) { return __at<uint2>(this, offset); }
    uint2 Load2Aligned(uint offset, uint alignment = 0) { return Load2(offset); }
    uint3 Load3(uint offset) { return __at<uint3>(this, offset); }
    uint3 Load3Aligned(uint offset, uint alignment = 0) { return Load3(offset); }
    uint4 Load4(uint offset) { return __at<uint4>(this, offset); }
    uint4 Load4Aligned(uint offset, uint alignment = 0) { return Load4(offset); }
}

[__builtin("raw_buffer")] struct ByteAddressBuffer : __Bytes {}

[__builtin("raw_buffer"), __writable]
struct RWByteAddressBuffer : __Bytes
{
    void Store(uint offset, uint value) { __at<uint>(this, offset) = value; }
    void Store<T>(uint offset, T value, uint alignment = 0) { __at<T>(this, offset) = value; }
    void StoreByteOffset<T>(int offset, T element) { __at<T>(this, uint(offset)) = element; }
    void StoreAligned<T>(uint offset, T value) { __at<T>(this, offset) = value; }
    void Store2(uint offset, uint2 value, uint alignment = 0) { __at<uint2>(this, offset) = value; }
    void Store2Aligned(uint offset, uint2 value) { Store2(offset, value); }
    void Store3(uint offset, uint3 value, uint alignment = 0) { __at<uint3>(this, offset) = value; }
    void Store3Aligned(uint offset, uint3 value) { Store3(offset, value); }
    void Store4(uint offset, uint4 value, uint alignment = 0) { __at<uint4>(this, offset) = value; }
    void Store4Aligned(uint offset, uint4 value) { Store4(offset, value); }

    uint InterlockedAdd(uint offset, uint value) { return __atomic_add(__at<uint>(this, offset), value); }
    void InterlockedAdd(uint offset, uint value, out uint before) { before = InterlockedAdd(offset, value); }
    T InterlockedAdd64<T : IBitAtomicable>(uint offset, T value) { return __atomic_add(__at<T>(this, offset), value); }
    void InterlockedAdd64<T : IBitAtomicable>(uint offset, T value, out T before) { before = InterlockedAdd64(offset, value); }
    uint64_t InterlockedAddU64(uint offset, uint64_t value) { return __atomic_add(__at<uint64_t>(this, offset), value); }
    void InterlockedAddU64(uint offset, uint64_t value, out uint64_t before) { before = InterlockedAddU64(offset, value); }
    uint InterlockedMin(uint offset, uint value) { return __atomic_min(__at<uint>(this, offset), value); }
    void InterlockedMin(uint offset, uint value, out uint before) { before = InterlockedMin(offset, value); }
    T InterlockedMin64<T : IBitAtomicable>(uint offset, T value) { return __atomic_min(__at<T>(this, offset), value); }
    void InterlockedMin64<T : IBitAtomicable>(uint offset, T value, out T before) { before = InterlockedMin64(offset, value); }
    uint64_t InterlockedMinU64(uint offset, uint64_t value) { return __atomic_min(__at<uint64_t>(this, offset), value); }
    void InterlockedMinU64(uint offset, uint64_t value, out uint64_t before) { before = InterlockedMinU64(offset, value); }
    uint InterlockedMax(uint offset, uint value) { return __atomic_max(__at<uint>(this, offset), value); }
    void InterlockedMax(uint offset, uint value, out uint before) { before = InterlockedMax(offset, value); }
    T InterlockedMax64<T : IBitAtomicable>(uint offset, T value) { return __atomic_max(__at<T>(this, offset), value); }
    void InterlockedMax64<T : IBitAtomicable>(uint offset, T value, out T before) { before = InterlockedMax64(offset, value); }
    uint64_t InterlockedMaxU64(uint offset, uint64_t value) { return __atomic_max(__at<uint64_t>(this, offset), value); }
    void InterlockedMaxU64(uint offset, uint64_t value, out uint64_t before) { before = InterlockedMaxU64(offset, value); }
    uint InterlockedAnd(uint offset, uint value) { return __atomic_and(__at<uint>(this, offset), value); }
    void InterlockedAnd(uint offset, uint value, out uint before) { before = InterlockedAnd(offset, value); }
    T InterlockedAnd64<T : IBitAtomicable>(uint offset, T value) { return __atomic_and(__at<T>(this, offset), value); }
    void InterlockedAnd64<T : IBitAtomicable>(uint offset, T value, out T before) { before = InterlockedAnd64(offset, value); }
    uint64_t InterlockedAndU64(uint offset, uint64_t value) { return __atomic_and(__at<uint64_t>(this, offset), value); }
    void InterlockedAndU64(uint offset, uint64_t value, out uint64_t before) { before = InterlockedAndU64(offset, value); }
    uint InterlockedOr(uint offset, uint value) { return __atomic_or(__at<uint>(this, offset), value); }
    void InterlockedOr(uint offset, uint value, out uint before) { before = InterlockedOr(offset, value); }
    T InterlockedOr64<T : IBitAtomicable>(uint offset, T value) { return __atomic_or(__at<T>(this, offset), value); }
    void InterlockedOr64<T : IBitAtomicable>(uint offset, T value, out T before) { before = InterlockedOr64(offset, value); }
    uint64_t InterlockedOrU64(uint offset, uint64_t value) { return __atomic_or(__at<uint64_t>(this, offset), value); }
    void InterlockedOrU64(uint offset, uint64_t value, out uint64_t before) { before = InterlockedOrU64(offset, value); }
    uint InterlockedXor(uint offset, uint value) { return __atomic_xor(__at<uint>(this, offset), value); }
    void InterlockedXor(uint offset, uint value, out uint before) { before = InterlockedXor(offset, value); }
    T InterlockedXor64<T : IBitAtomicable>(uint offset, T value) { return __atomic_xor(__at<T>(this, offset), value); }
    void InterlockedXor64<T : IBitAtomicable>(uint offset, T value, out T before) { before = InterlockedXor64(offset, value); }
    uint64_t InterlockedXorU64(uint offset, uint64_t value) { return __atomic_xor(__at<uint64_t>(this, offset), value); }
    void InterlockedXorU64(uint offset, uint64_t value, out uint64_t before) { before = InterlockedXorU64(offset, value); }
    uint InterlockedExchange(uint offset, uint value) { return __atomic_exchange(__at<uint>(this, offset), value); }
    void InterlockedExchange(uint offset, uint value, out uint before) { before = InterlockedExchange(offset, value); }
    T InterlockedExchange64<T : IBitAtomicable>(uint offset, T value) { return __atomic_exchange(__at<T>(this, offset), value); }
    void InterlockedExchange64<T : IBitAtomicable>(uint offset, T value, out T before) { before = InterlockedExchange64(offset, value); }
    uint64_t InterlockedExchangeU64(uint offset, uint64_t value) { return __atomic_exchange(__at<uint64_t>(this, offset), value); }
    void InterlockedExchangeU64(uint offset, uint64_t value, out uint64_t before) { before = InterlockedExchangeU64(offset, value); }
    int64_t InterlockedAddI64(uint offset, int64_t value) { return __atomic_add(__at<int64_t>(this, offset), value); }
    void InterlockedAddI64(uint offset, int64_t value, out int64_t before) { before = InterlockedAddI64(offset, value); }
    half InterlockedAddF16(uint offset, half value) { return __atomic_add(__at<half>(this, offset), value); }
    void InterlockedAddF16(uint offset, half value, out half before) { before = InterlockedAddF16(offset, value); }
    half InterlockedAddF16Emulated(uint offset, half value) { return __atomic_add(__at<half>(this, offset), value); }
    void InterlockedAddF16Emulated(uint offset, half value, out half before) { before = InterlockedAddF16Emulated(offset, value); }
    float InterlockedAddF32(uint offset, float value) { return __atomic_add(__at<float>(this, offset), value); }
    void InterlockedAddF32(uint offset, float value, out float before) { before = InterlockedAddF32(offset, value); }
    double InterlockedAddF64(uint offset, double value) { return __atomic_add(__at<double>(this, offset), value); }
    void InterlockedAddF64(uint offset, double value, out double before) { before = InterlockedAddF64(offset, value); }
    float InterlockedExchangeFloat(uint offset, float value) { return __atomic_exchange(__at<float>(this, offset), value); }
    void InterlockedExchangeFloat(uint offset, float value, out float before) { before = InterlockedExchangeFloat(offset, value); }
    void InterlockedCompareExchange(uint offset, uint expected, uint value, out uint before)
    {
        before = __atomic_compare_exchange(__at<uint>(this, offset), expected, value);
    }
    void InterlockedCompareStore(uint offset, uint expected, uint value)
    {
        __atomic_compare_exchange(__at<uint>(this, offset), expected, value);
    }
    void InterlockedCompareExchange64<T : IBitAtomicable>(uint offset, T expected, T value, out T before)
    {
        before = __atomic_compare_exchange(__at<T>(this, offset), expected, value);
    }
    void InterlockedCompareStore64<T : IBitAtomicable>(uint offset, T expected, T value)
    {
        __atomic_compare_exchange(__at<T>(this, offset), expected, value);
    }
    void InterlockedCompareExchangeU64(uint offset, uint64_t expected, uint64_t value, out uint64_t before)
    {
        before = __atomic_compare_exchange(__at<uint64_t>(this, offset), expected, value);
    }
    void InterlockedCompareStoreU64(uint offset, uint64_t expected, uint64_t value)
    {
        __atomic_compare_exchange(__at<uint64_t>(this, offset), expected, value);
    }
    void InterlockedCompareExchangeFloatBitwise(uint offset, float expected, float value, out float before)
    {
        before = __atomic_compare_exchange(__at<float>(this, offset), expected, value);
    }
    void InterlockedCompareStoreFloatBitwise(uint offset, float expected, float value)
    {
        __atomic_compare_exchange(__at<float>(this, offset), expected, value);
    }
}

[__intrinsic("atomic_add")] T __atomic_add<T>(__ref T place, T value, MemoryOrder order = MemoryOrder.Relaxed);
[__intrinsic("atomic_min")] T __atomic_min<T>(__ref T place, T value, MemoryOrder order = MemoryOrder.Relaxed);
[__intrinsic("atomic_max")] T __atomic_max<T>(__ref T place, T value, MemoryOrder order = MemoryOrder.Relaxed);
[__intrinsic("atomic_and")] T __atomic_and<T>(__ref T place, T value, MemoryOrder order = MemoryOrder.Relaxed);
[__intrinsic("atomic_or")] T __atomic_or<T>(__ref T place, T value, MemoryOrder order = MemoryOrder.Relaxed);
[__intrinsic("atomic_xor")] T __atomic_xor<T>(__ref T place, T value, MemoryOrder order = MemoryOrder.Relaxed);
[__intrinsic("atomic_exchange")] T __atomic_exchange<T>(__ref T place, T value, MemoryOrder order = MemoryOrder.Relaxed);
[__intrinsic("atomic_compare_exchange")] T __atomic_compare_exchange<T>(__ref T place, T expected, T value, MemoryOrder order = MemoryOrder.Relaxed);

[__intrinsic("atomic_add")] T InterlockedAdd<T : IArithmeticAtomicable>(__ref T place, T value);
void InterlockedAdd<T : IArithmeticAtomicable>(__ref T place, T value, out T before) { before = InterlockedAdd(place, value); }
[__intrinsic("atomic_min")] T InterlockedMin<T : IArithmeticAtomicable>(__ref T place, T value);
void InterlockedMin<T : IArithmeticAtomicable>(__ref T place, T value, out T before) { before = InterlockedMin(place, value); }
[__intrinsic("atomic_max")] T InterlockedMax<T : IArithmeticAtomicable>(__ref T place, T value);
void InterlockedMax<T : IArithmeticAtomicable>(__ref T place, T value, out T before) { before = InterlockedMax(place, value); }
[__intrinsic("atomic_and")] T InterlockedAnd<T : IBitAtomicable>(__ref T place, T value);
void InterlockedAnd<T : IBitAtomicable>(__ref T place, T value, out T before) { before = InterlockedAnd(place, value); }
[__intrinsic("atomic_or")] T InterlockedOr<T : IBitAtomicable>(__ref T place, T value);
void InterlockedOr<T : IBitAtomicable>(__ref T place, T value, out T before) { before = InterlockedOr(place, value); }
[__intrinsic("atomic_xor")] T InterlockedXor<T : IBitAtomicable>(__ref T place, T value);
void InterlockedXor<T : IBitAtomicable>(__ref T place, T value, out T before) { before = InterlockedXor(place, value); }
[__intrinsic("atomic_exchange")] T InterlockedExchange<T : IAtomicable>(__ref T place, T value);
void InterlockedExchange<T : IAtomicable>(__ref T place, T value, out T before) { before = InterlockedExchange(place, value); }
[__intrinsic("atomic_compare_exchange")] T InterlockedCompareStore<T : IAtomicable>(__ref T place, T expected, T value);
[__intrinsic("atomic_compare_exchange")] float InterlockedCompareStoreFloatBitwise(__ref float place, float expected, float value);

void InterlockedCompareExchange<T : IAtomicable>(__ref T place, T expected, T value, out T before)
{
    before = InterlockedCompareStore(place, expected, value);
}

void InterlockedCompareExchangeFloatBitwise(__ref float place, float expected, float value, out float before)
{
    before = InterlockedCompareStore(place, expected, value);
}

void InterlockedAddF16Emulated(half* place, half value, out half before) { before = __atomic_add(*place, value); }
void InterlockedAddF16x2(half2* place, half2 value, out half2 before) { before = __atomic_add(*place, value); }

enum MemoryOrder { Relaxed, Acquire, Release, AcquireRelease, SeqCst }

[__builtin("atomic")]
struct Atomic<T : IAtomicable>
{
    [constref, __intrinsic("atomic_load")] T load(MemoryOrder order = MemoryOrder.Relaxed);
    [mutating, __intrinsic("atomic_store")] void store(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating, __intrinsic("atomic_exchange")] T exchange(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating, __intrinsic("atomic_compare_exchange")] T compareExchange(T expected, T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating] T compareExchange(T expected, T value, MemoryOrder success, MemoryOrder failure) { return compareExchange(expected, value, MemoryOrder.SeqCst); }
}

extension<T : IArithmeticAtomicable> Atomic<T>
{
    [mutating, __intrinsic("atomic_add")] T add(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating, __intrinsic("atomic_add")] T reduceAdd(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating, __intrinsic("atomic_min")] T min(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating, __intrinsic("atomic_min")] T reduceMin(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating, __intrinsic("atomic_max")] T max(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating, __intrinsic("atomic_max")] T reduceMax(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating] T sub(T value, MemoryOrder order = MemoryOrder.Relaxed) { return order == MemoryOrder.Relaxed ? add(-value) : add(-value, MemoryOrder.SeqCst); }
    [mutating] T reduceSub(T value, MemoryOrder order = MemoryOrder.Relaxed) { return order == MemoryOrder.Relaxed ? add(-value) : add(-value, MemoryOrder.SeqCst); }
}

extension<T : IBitAtomicable> Atomic<T>
{
    [mutating, __intrinsic("atomic_and")] T and(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating, __intrinsic("atomic_and")] T reduceAnd(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating, __intrinsic("atomic_or")] T or(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating, __intrinsic("atomic_or")] T reduceOr(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating, __intrinsic("atomic_xor")] T xor(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating, __intrinsic("atomic_xor")] T reduceXor(T value, MemoryOrder order = MemoryOrder.Relaxed);
    [mutating] T increment(MemoryOrder order = MemoryOrder.Relaxed) { return order == MemoryOrder.Relaxed ? add(T(1)) : add(T(1), MemoryOrder.SeqCst); }
    [mutating] T reduceInc(MemoryOrder order = MemoryOrder.Relaxed) { return order == MemoryOrder.Relaxed ? add(T(1)) : add(T(1), MemoryOrder.SeqCst); }
    [mutating] T decrement(MemoryOrder order = MemoryOrder.Relaxed) { return order == MemoryOrder.Relaxed ? add(T(-1)) : add(T(-1), MemoryOrder.SeqCst); }
    [mutating] T reduceDec(MemoryOrder order = MemoryOrder.Relaxed) { return order == MemoryOrder.Relaxed ? add(T(-1)) : add(T(-1), MemoryOrder.SeqCst); }
}

T operator+= <T : IArithmeticAtomicable>(__ref Atomic<T> place, T value) { return place.add(value) + value; }
T operator-= <T : IArithmeticAtomicable>(__ref Atomic<T> place, T value) { return place.sub(value) - value; }
T operator&= <T : IBitAtomicable>(__ref Atomic<T> place, T value) { return place.and(value) & value; }
T operator|= <T : IBitAtomicable>(__ref Atomic<T> place, T value) { return place.or(value) | value; }
T operator^= <T : IBitAtomicable>(__ref Atomic<T> place, T value) { return place.xor(value) ^ value; }

[__intrinsic("fence", 1)] void GroupMemoryBarrier();
[__intrinsic("barrier", 1)] void GroupMemoryBarrierWithGroupSync();
[__intrinsic("fence", 2)] void DeviceMemoryBarrier();
[__intrinsic("barrier", 2)] void DeviceMemoryBarrierWithGroupSync();
[__intrinsic("fence", 3)] void AllMemoryBarrier();
[__intrinsic("barrier", 3)] void AllMemoryBarrierWithGroupSync();
[__intrinsic("wave_barrier", 1)] void GroupMemoryBarrierWithWaveSync();
[__intrinsic("wave_barrier", 3)] void AllMemoryBarrierWithWaveSync();

T workgroupUniformLoad<T>(__ref T place)
{
    GroupMemoryBarrierWithGroupSync();
    let value = place;
    GroupMemoryBarrierWithGroupSync();
    return value;
}
