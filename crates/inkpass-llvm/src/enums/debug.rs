//! Of debug information and globals.

shared_enums! {}
