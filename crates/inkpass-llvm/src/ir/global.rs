//! What a function, variable, alias or `ifunc` says about itself.
