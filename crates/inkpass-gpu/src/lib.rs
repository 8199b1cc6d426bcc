//! GPU targets, and the passes that lower SYCL and OpenCL kernels for them.
