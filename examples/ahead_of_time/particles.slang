struct Particle {
    float3 position;
    float3 velocity;
};

RWStructuredBuffer<Particle> particles;
uniform float3 gravity;
uniform float seconds;

// An invocation past the end of the buffer writes nothing.
[shader("compute")]
[numthreads(64, 1, 1)]
void advance(uint i : SV_DispatchThreadID) {
    Particle p = particles[i];
    p.position += (p.velocity + 0.5 * seconds * gravity) * seconds;
    p.velocity += gravity * seconds;
    particles[i] = p;
}
