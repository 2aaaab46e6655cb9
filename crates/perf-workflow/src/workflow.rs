//! What every workflow shares: how files are decoded, and where diagnostics go.

use input_file::Decoding;

/// The entry to every workflow.
pub struct Workflow<'a> {
    pub(crate) decoding: Decoding,
    listener: Box<dyn Fn(Diagnostic) + 'a>,
}

/// Something that the user should be told, and that does not stop the work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Diagnostic {
    /// What was done.
    Note(String),
    /// What was left out, or was read in spite of a doubt.
    Warning(String),
    /// A file or a row that is at fault.
    Error(String),
}

impl<'a> Workflow<'a> {
    /// Reads files with `decoding`, and gives each diagnostic to `listener` as it arises.
    pub fn new(decoding: Decoding, listener: impl Fn(Diagnostic) + 'a) -> Self {
        let listener = Box::new(listener);
        Self { decoding, listener }
    }

    pub(crate) fn note(&self, message: impl ToString) {
        (self.listener)(Diagnostic::Note(message.to_string()));
    }

    pub(crate) fn warn(&self, message: impl ToString) {
        (self.listener)(Diagnostic::Warning(message.to_string()));
    }

    pub(crate) fn error(&self, message: impl ToString) {
        (self.listener)(Diagnostic::Error(message.to_string()));
    }
}
