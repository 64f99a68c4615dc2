//! Metrics, tables and log records.
