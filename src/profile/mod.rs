//! Named regions and sampling.
