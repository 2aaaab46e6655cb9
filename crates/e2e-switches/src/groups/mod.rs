//! The options, by subject. Each module defines its options with their help (`...Options`), what
//! they resolve to, and the step from one to the other.
//!
//! A value that `ttk e2e` checks only after parsing is kept as text until that step, so that a
//! syntax error anywhere comes before it.

pub(crate) mod checking;
pub(crate) mod data;
pub(crate) mod execution;
pub(crate) mod extras;
pub(crate) mod files;
pub(crate) mod machine;
pub(crate) mod selection;
pub(crate) mod simulator;
pub(crate) mod timing;
