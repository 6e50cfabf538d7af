//! Messages between a game's two seats.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::lists;
use crate::domain::message::{self, Conversation};
use crate::domain::rules::Kind;

/// A message to your opponent.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"text": "Good luck!"})))]
pub struct MessageRequest {
    /// The message, as plain text. It may have line breaks and tabs, but no other control characters.
    #[schema(min_length = 1, max_length = 400)]
    pub text: String,
}

/// A message from one player of a game to the other.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Message {
    /// The message's number. The first in each game is 1.
    pub number: u32,
    /// The side that sent it.
    #[schema(value_type = lists::KnownSide)]
    pub side: String,
    /// The text as the player typed it. Escape it before you show it in HTML or a terminal.
    pub text: String,
    /// When it was sent.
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

/// A game's messages.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MessageList {
    /// The messages, the oldest first.
    pub messages: Vec<Message>,
    /// The numbers of all the messages that have been removed, even those before `after`. Delete your own
    /// copies of them.
    pub removed: Vec<u32>,
    /// Whether you have muted the game. If so, your opponent's messages are left out.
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
