//! Merge and gate the performance results of accelerator models.
