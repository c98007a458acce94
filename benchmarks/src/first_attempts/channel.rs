use async_channel::{Receiver, Sender, bounded};
use pac_runtime::{Action, pac_adequate};

#[derive(Action, Clone, Copy, Debug)]
pub(super) enum Op {
    TrySend,
    TryRecv,
    ForceSend,
    Close,
    CloneSender,
    DropSender,
    DropReceiver,
}

pub(super) struct Chan {
    tx: Vec<Sender<u8>>,
    rx: Option<Receiver<u8>>,
}

fn open() -> Chan {
    let (tx, rx) = bounded(2);
    Chan { tx: vec![tx], rx: Some(rx) }
}

#[pac_adequate(init = open)]
#[ignore = "a benchmark"]
pub(super) fn driver(c: &mut Chan, op: Op) -> Option<Result<(), ()>> {
    Some(match op {
        Op::TrySend => c.tx.first()?.try_send(1).map_err(drop),
        Op::TryRecv => c.rx.as_ref()?.try_recv().map(drop).map_err(drop),
        Op::ForceSend => c.tx.first()?.force_send(2).map(drop).map_err(drop),
        Op::Close => c.tx.first()?.close().then_some(()).ok_or(()),
        Op::CloneSender => {
            let tx = c.tx.first()?.clone();
            c.tx.push(tx);
            Ok(())
        }
        Op::DropSender => c.tx.pop().map(|_| Ok(()))?,
        Op::DropReceiver => c.rx.take().map(|_| Ok(()))?,
    })
}
