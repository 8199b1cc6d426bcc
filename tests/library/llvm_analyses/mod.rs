//! Scalar evolution, known bits, frequencies, uniformity and the target.
