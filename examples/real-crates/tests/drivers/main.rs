//! One driver a crate. `docs/real-code.md` explains the techniques.

mod http2;
mod noise;
mod oneshot;
mod sqlite;
mod websocket;
