// The place of this work-item's pixel in an image that is `width` wide.
static inline size_t pixel(size_t width) { return get_global_id(1) * width + get_global_id(0); }
