//! Ways to measure, for any monitor.
