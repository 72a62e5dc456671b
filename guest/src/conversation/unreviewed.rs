//! Marks a conversation that has turns which no reflection has seen, so that the background need not read every one.

use super::Conversation;
use crate::model::Timestamp;
use crate::store::{Transaction, Versioned, keys};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Unreviewed {
    /// The key of the conversation's record.
    pub conversation: String,
    pub touched: Timestamp,
}

impl Unreviewed {
    /// Makes the mark match a conversation that is being saved.
    pub fn update(transaction: &mut Transaction, conversation: &Versioned<Conversation>) {
        let key = keys::open(conversation.value.context.id());
        if conversation.value.is_open() {
            transaction.put(key, &Self { conversation: conversation.key.clone(), touched: conversation.value.touched });
        } else {
            transaction.delete(key);
        }
    }
}
