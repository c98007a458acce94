//! What the unit tests share: a library that is made of one text, and the driver that it gets.

use crate::api::{CrateId, CrateKind, CrateSource, DefId, Expansion, Index, Method, Paths};
use crate::plan::{Choice, Planner};
use crate::print::{NewFile, Printer};
use std::io::Write;
use std::process::{Command, Stdio};
use std::rc::Rc;

/// A library, and a test that depends on it.
pub struct Library {
    pub index: Index,
    pub krate: CrateId,
    pub test: CrateId,
}

/// The source need not compile, so it may name crates that are not there.
fn expanded(source: &str) -> String {
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc
        .args(["-", "--edition=2021", "--crate-type=lib", "-Zunpretty=expanded"])
        .env("RUSTC_BOOTSTRAP", "1");
    let mut child =
        rustc.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(!output.stdout.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

impl Library {
    pub fn of(source: &str) -> Self {
        let library = CrateSource {
            name: "library".to_owned(),
            root: "lib.rs".into(),
            kind: CrateKind::Library,
            is_2015: false,
            conditions: Default::default(),
            externs: None,
            is_expanded: true,
        };
        let externs = Some([(library.name.clone(), library.root.clone())].into());
        let test = CrateSource {
            root: Default::default(),
            kind: CrateKind::Test,
            externs,
            is_expanded: false,
            ..library.clone()
        };
        let text = expanded(source);
        let expander = Rc::new(move |_: &CrateSource| {
            Ok(Expansion { text: text.clone(), externs: Default::default() })
        });
        let mut index = Index::new(Vec::new(), Some(expander));
        let (krate, test) = (index.add(library), index.add(test));
        assert_eq!(index.problems(krate), [""; 0]);
        Self { index, krate, test }
    }

    pub fn def(&self, name: &str) -> DefId {
        self.index.defs(self.krate).find(|&def| self.index.name(def) == name).unwrap()
    }

    /// The method of this name of the type `Subject`.
    pub fn method(&self, name: &str) -> Method {
        self.index.methods(self.def("Subject")).into_iter().find(|it| it.name == name).unwrap()
    }
}

/// A driver's text, with one space for each run of them.
pub struct Text(String);

impl Text {
    pub fn of(text: &str) -> Self {
        Self(Vec::from_iter(text.split_whitespace()).join(" "))
    }

    #[track_caller]
    pub fn has(self, parts: &[&str]) -> Self {
        parts.iter().for_each(|part| assert!(self.0.contains(part), "no `{part}` in:\n{}", self.0));
        self
    }

    #[track_caller]
    pub fn lacks(self, parts: &[&str]) -> Self {
        parts
            .iter()
            .for_each(|part| assert!(!self.0.contains(part), "`{part}` is in:\n{}", self.0));
        self
    }
}

/// The file that the type of this name gets.
pub fn file_of(source: &str, name: &str) -> String {
    let library = Library::of(source);
    let (index, named) =
        (&library.index, library.index.type_with_defaults(library.def(name)).unwrap());
    let paths = Paths::new(index, library.test.root(), library.krate);
    let plan = Planner::new(index, &paths, named.def().unwrap())
        .new_driver(&named, Choice::ALL[0])
        .unwrap();
    let file = NewFile {
        subject: name.to_owned(),
        function: "subject".to_owned(),
        externs: Vec::new(),
        features: Vec::new(),
    };
    file.print(Printer::new(index, &paths, &plan, "pac_runtime")).text
}

pub fn driver_of(source: &str, name: &str) -> Text {
    Text::of(&file_of(source, name))
}

/// The driver of the type `Subject`.
pub fn driver(source: &str) -> Text {
    driver_of(source, "Subject")
}

/// The driver of a type whose one method, `call`, has these `parameters`.
pub fn call(items: &str, parameters: &str) -> Text {
    driver(&format!(
        "{items} #[derive(Default)] pub struct Subject; impl Subject {{ pub fn call(&mut self, {parameters}) {{}} }}"
    ))
}
