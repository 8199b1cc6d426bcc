//! Setting what a global says about itself.
