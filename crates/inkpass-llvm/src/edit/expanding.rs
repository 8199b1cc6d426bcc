//! Turning scalar evolution's expressions into instructions.
