//! What happens across games: the outbox, the streams that read it, and who has one open.

mod calls;
mod fresh;
mod outbox;
mod presence;
mod stream;

pub use outbox::Outbox;
pub use presence::Presence;
pub use stream::{Audience, Item, NewsStream, Next, Streams};
