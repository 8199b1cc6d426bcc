//! What a global says about itself.
