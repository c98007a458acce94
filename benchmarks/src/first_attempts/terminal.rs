use pac_runtime::{Action, pac_adequate};
use vte::{Params, Parser, Perform};

#[derive(Default)]
struct Log(Vec<String>);
impl Perform for Log {
    fn print(&mut self, c: char) {
        self.0.push(format!("print {c:?}"))
    }
    fn execute(&mut self, b: u8) {
        self.0.push(format!("execute {b}"))
    }
    fn hook(&mut self, p: &Params, i: &[u8], ig: bool, c: char) {
        self.0.push(format!("hook {p:?} {i:?} {ig} {c}"))
    }
    fn put(&mut self, b: u8) {
        self.0.push(format!("put {b}"))
    }
    fn unhook(&mut self) {
        self.0.push("unhook".into())
    }
    fn osc_dispatch(&mut self, p: &[&[u8]], bell: bool) {
        self.0.push(format!("osc {p:?} {bell}"))
    }
    fn csi_dispatch(&mut self, p: &Params, i: &[u8], ig: bool, c: char) {
        self.0.push(format!("csi {p:?} {i:?} {ig} {c}"))
    }
    fn esc_dispatch(&mut self, i: &[u8], ig: bool, b: u8) {
        self.0.push(format!("esc {i:?} {ig} {b}"))
    }
}

#[derive(Action, Clone, Copy, Debug)]
pub(super) enum Op {
    Byte(
        #[action(values = [0x1b, b'[', b']', b'P', b'X', b'\\', b'1', b';', b':', b'?', b' ', b'm', 0x07, 0x18, 0x7f, 0x9c, 0xc3, 0xa9])]
         u8,
    ),
}

#[pac_adequate(observe = debug)]
#[ignore = "a benchmark"]
pub(super) fn driver(p: &mut Parser, Op::Byte(b): Op) -> Result<Vec<String>, ()> {
    let mut log = Log::default();
    p.advance(&mut log, &[b]);
    Ok(log.0)
}
