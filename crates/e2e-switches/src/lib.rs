//! The switches of an end-to-end operator test run, and what they resolve to.
