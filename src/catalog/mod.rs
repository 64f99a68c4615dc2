//! Every core by name, and event strings.
