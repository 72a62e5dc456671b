//! Passes on the codes of the component's messages, for a program that translates them.

use serde::Deserialize;

/// The code and values of one English text in a call's result, fault or notices. It is `coded-message` in the WIT.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct CodedMessage {
    /// The text, as it stands there.
    pub text: String,
    /// Names the message, whatever its values are.
    pub code: String,
    /// What fills the blanks of its template.
    pub values: Vec<MessageValue>,
}

/// One value of a [`CodedMessage`].
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct MessageValue {
    /// The name of its blank.
    pub name: String,
    /// It may be the text of another coded message.
    pub text: String,
}

/// Receives coded messages. Both methods run on the thread that makes a call, while every other call waits.
pub trait MessageSink: Send {
    /// Whether the messages of the current call are wanted. Reading them takes one more entry into the component.
    fn is_listening(&self) -> bool;

    /// Called after each entry into the component, whether it gave a result or a fault.
    fn receive(&self, messages: Vec<CodedMessage>);
}
