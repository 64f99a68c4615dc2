//! The family's cores, one file each.
