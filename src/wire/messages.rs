//! Messages between a game's two seats.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::lists;
use crate::domain::message::{self, Conversation};
use crate::domain::rules::Kind;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"text": "Good luck!"})))]
pub struct MessageRequest {
    /// Plain text. Line breaks and tabs are the only control characters that it may have.
    #[schema(min_length = 1, max_length = 400)]
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Message {
    /// Counts from 1 in each game.
    pub number: u32,
    /// The sender's.
    #[schema(value_type = lists::KnownSide)]
    pub side: String,
    /// As a player typed it, so escape it before you show it.
    pub text: String,
    #[schema(format = DateTime)]
    pub at: String,
}

impl Message {
    pub fn new(kind: Kind, message: &message::Message) -> Message {
        Message {
            number: message.number,
            side: kind.side_name(message.side).into(),
            text: message.text.clone(),
            at: message.at.to_string(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MessageList {
    /// The oldest first.
    pub messages: Vec<Message>,
    /// The numbers of the messages that have been removed, whatever `after` is.
    pub removed: Vec<u32>,
    /// Whether you have muted the game. The other side's messages are then left out.
    pub muted: bool,
}

impl MessageList {
    pub fn new(kind: Kind, conversation: Conversation) -> MessageList {
        let messages = conversation.messages.iter();
        MessageList {
            messages: messages.map(|one| Message::new(kind, one)).collect(),
            removed: conversation.removed,
            muted: conversation.is_muted,
        }
    }
}
