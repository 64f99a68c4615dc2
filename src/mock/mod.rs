//! Register-level models of the monitors, for host tests.
