use bytes::{Buf, BufMut, BytesMut};
use pac_runtime::{Action, pac_adequate};

#[derive(Action, Clone, Copy, Debug)]
pub(super) enum Op {
    PutU8,
    PutU32,
    Extend(#[action(values = [3, 20])] usize),
    GetU8,
    GetU16,
    GetU64,
    SplitTo(#[action(values = [1, 5, 30])] usize),
    Truncate(#[action(values = [2, 10])] usize),
    TryReclaim(#[action(values = [4, 64])] usize),
    Reserve,
    Clear,
}

pub(super) type System = BytesMut;

#[pac_adequate]
#[ignore = "a benchmark"]
pub(super) fn driver(buffer: &mut System, op: Op) -> bool {
    match op {
        Op::PutU8 => buffer.put_u8(b'a'),
        Op::PutU32 => buffer.put_u32(0x6263_6465),
        Op::Extend(count) => buffer.put_bytes(b'f', count),
        Op::GetU8 => return buffer.try_get_u8().is_ok(),
        Op::GetU16 => return buffer.try_get_u16().is_ok(),
        Op::GetU64 => return buffer.try_get_u64().is_ok(),
        Op::SplitTo(at) if at > buffer.len() => return false,
        Op::SplitTo(at) => _ = buffer.split_to(at),
        Op::Truncate(len) => buffer.truncate(len),
        Op::TryReclaim(more) => return buffer.try_reclaim(more),
        Op::Reserve => buffer.reserve(16),
        Op::Clear => buffer.clear(),
    }
    true
}
