//! The IPU planner.
