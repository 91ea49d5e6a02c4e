// A page passes its rank on in equal shares.
float share(float rank, float links) { return rank / links; }

float damp(float received, float damping, float pages) { return (1 - damping) / pages + damping * received; }
