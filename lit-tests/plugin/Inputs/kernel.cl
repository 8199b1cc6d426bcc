size_t place(void) { return get_global_id(0); }

kernel void fill(global int *out) { out[place()] = 1; }
