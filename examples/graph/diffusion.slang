// Heat flows between neighbours, the more the nearer they are.
float flow(float3 d, float uj, float ui, float reach) { return (1 - length(d) / reach) * (uj - ui); }

float advance(float inflow, float ui, float dt) { return ui + dt * inflow; }
