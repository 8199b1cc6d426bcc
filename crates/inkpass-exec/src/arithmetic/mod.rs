//! What each operation makes of its operands, lane by lane.
//!
//! Given operands with unknown bits, a function here errs towards more unknown bits, or poison.

pub(crate) mod cast;
pub(crate) mod float;
pub(crate) mod float_functions;
pub(crate) mod integer;
pub(crate) mod integer_functions;
pub(crate) mod wide;
