//! Reads what LLVM puts into an instrumented binary, and the counts that a process of it leaves.

use super::names::FunctionName;
use crate::paths::real;
use anyhow::{Context, Result, anyhow};
use llvm_profparser::coverage::coverage_mapping::read_object_file;
use llvm_profparser::{Counter, CounterType, ExprKind, Expression, FunctionRecordV3, RegionKind};
use object::read::archive::ArchiveFile;
use object::{Architecture, BinaryFormat, Endianness, Object, ObjectSection, SectionKind, write};
use pac_engine::coverage::{RegionTable, Term};
use pac_engine::panics::catch_panic;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// Any version from this one on lists files as every supported Rust does.
const FORMAT_VERSION: u64 = 6;
const COUNTER_BYTES: u64 = 8;

/// A line and a column, both from 1.
pub type Place = (u32, u32);

/// A stretch of source that runs as a whole.
pub struct Region {
    pub start: Place,
    pub end: Place,
    /// Its count, in terms of its function's own counters.
    terms: Vec<Term>,
}

/// LLVM's hashes of a function's name and of its body.
type FunctionId = (u64, u64);

/// A function, a closure, or one instance of a generic one.
pub struct Function {
    id: FunctionId,
    pub name: FunctionName,
    /// The body of an `async fn` is one too.
    pub is_closure: bool,
    pub file: PathBuf,
    pub regions: Vec<Region>,
}

/// The instrumented functions of one binary.
pub struct Mapping {
    pub functions: Vec<Function>,
    /// Where the counters are, and the place of each function's first among them. Only an ELF file gives it.
    layout: Option<(usize, HashMap<FunctionId, u32>)>,
}

/// The values of each function's counters.
#[derive(Default)]
pub struct Counts(HashMap<FunctionId, Vec<u64>>);

/// The library panics at a format that it does not know, as a newer Rust may write.
fn parsed<T>(mut parse: impl FnMut() -> Result<T>) -> Result<T> {
    let mut result = None;
    let _ = catch_panic(&mut || result = Some(parse()));
    result.unwrap_or_else(|| Err(anyhow!("its format is not known; a newer cargo-pac may read it")))
}

impl Mapping {
    pub fn read(binary: &Path) -> Result<Self> {
        let functions = Self::functions_in(binary)?;
        Ok(Self { layout: layout(binary, &functions), functions })
    }

    /// Adds the functions of a library that the binary lacks. A linker leaves out each object that nothing calls
    /// into, and with it the records of generic functions that were never used. Those would then not be missed.
    pub fn add_library(&mut self, rlib: &Path) -> Result<()> {
        let Some(records) = records_of(&std::fs::read(rlib)?)? else { return Ok(()) };
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, records)?;
        let mut known = BTreeSet::from_iter(self.functions.iter().map(|it| it.id));
        self.functions
            .extend(Self::functions_in(file.path())?.into_iter().filter(|it| known.insert(it.id)));
        Ok(())
    }

    fn functions_in(binary: &Path) -> Result<Vec<Function>> {
        let info = parsed(|| read_object_file(binary, FORMAT_VERSION))
            .context("the test binary's table of regions could not be read")?;
        let mut files = HashMap::new();
        let function = |FunctionRecordV3 { header, regions, expressions }: &FunctionRecordV3| {
            let (name, is_closure) = FunctionName::of(info.prof_names.get(&header.name_hash)?);
            let file_id = regions.first()?.file_id;
            let file = info.cov_map.get(&header.filenames_ref)?.get(file_id)?;
            let file = files.entry(file).or_insert_with(|| real(file)).clone();
            let mut known = HashMap::new();
            let own =
                regions.iter().filter(|it| it.kind == RegionKind::Code && it.file_id == file_id);
            let regions = own.map(|it| Region {
                start: (it.loc.line_start as u32, it.loc.column_start as u32),
                end: (it.loc.line_end as u32, it.loc.column_end as u32),
                terms: terms(it.count, expressions, &mut known),
            });
            Some(Function {
                id: (header.name_hash, header.fn_hash),
                name,
                is_closure,
                file,
                regions: regions.collect(),
            })
        };
        Ok(info.cov_fun.iter().filter_map(function).collect())
    }

    /// The regions of the `wanted` functions, each once. `None` if a test can't read its own counters.
    pub fn region_table(&self, wanted: impl Fn(&Function) -> bool) -> Option<RegionTable> {
        let (address, firsts) = self.layout.as_ref()?;
        let mut regions = BTreeSet::new();
        for function in self.functions.iter().filter(|it| wanted(it)) {
            let Some(first) = firsts.get(&function.id) else { continue };
            let moved = |region: &Region| {
                Vec::from_iter(region.terms.iter().map(|it| (first + it.0, it.1)))
            };
            regions.extend(function.regions.iter().map(moved).filter(|it| !it.is_empty()));
        }
        Some(RegionTable { address: *address, regions: regions.into_iter().collect() })
    }
}

/// One object file with the coverage sections of all those in `archive`, joined as a linker would. `None` if
/// there are none, as under link-time optimisation, which leaves nothing out of the binary.
fn records_of(archive: &[u8]) -> Result<Option<Vec<u8>>> {
    // Each with its name on Windows, and its alignment.
    const SECTIONS: [(&str, &str, u64); 3] = [
        ("__llvm_covfun", ".lcovfun", 8),
        ("__llvm_covmap", ".lcovmap", 8),
        ("__llvm_prf_names", ".lprfn", 1),
    ];
    let mut joined =
        write::Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    let ids =
        SECTIONS.map(|(name, ..)| joined.add_section(Vec::new(), name.into(), SectionKind::Other));
    for member in ArchiveFile::parse(archive)?.members() {
        let Ok(object) = object::File::parse(member?.data(archive)?) else { continue };
        for section in object.sections() {
            let name = section.name()?;
            if let Some(nth) = SECTIONS.iter().position(|it| name == it.0 || name.starts_with(it.1))
            {
                joined.append_section_data(ids[nth], section.data()?, SECTIONS[nth].2);
            }
        }
    }
    Ok((!joined.section(ids[0]).data().is_empty()).then(|| joined.write()).transpose()?)
}

/// `known` has the expressions that were worked out before, since many share their parts.
fn terms(
    counter: Counter,
    expressions: &[Expression],
    known: &mut HashMap<u64, Vec<Term>>,
) -> Vec<Term> {
    match (counter.kind, expressions.get(counter.id as usize)) {
        (CounterType::ProfileInstrumentation, _) => vec![(counter.id as u32, 1)],
        (CounterType::Expression(_), _) if known.contains_key(&counter.id) => {
            known[&counter.id].clone()
        }
        (CounterType::Expression(kind), Some(expression)) => {
            let mut sum = BTreeMap::from_iter(terms(expression.lhs, expressions, known));
            for (own, factor) in terms(expression.rhs, expressions, known) {
                *sum.entry(own).or_default() +=
                    if kind == ExprKind::Add { factor } else { -factor };
            }
            known
                .entry(counter.id)
                .or_insert(sum.into_iter().filter(|it| it.1 != 0).collect())
                .clone()
        }
        _ => Vec::new(),
    }
}

/// A function's record in `__llvm_prf_data` starts with its two hashes and the distance to its counters. The rest
/// of it changes between versions of LLVM, so the records are found by those hashes.
fn layout(binary: &Path, functions: &[Function]) -> Option<(usize, HashMap<FunctionId, u32>)> {
    let cache = object::ReadCache::new(std::fs::File::open(binary).ok()?);
    let file = object::File::parse(&cache).ok()?;
    let is_supported =
        file.format() == BinaryFormat::Elf && file.is_64() && file.is_little_endian();
    let counters = file.section_by_name("__llvm_prf_cnts").filter(|_| is_supported)?.address();
    let records = file.section_by_name("__llvm_prf_data")?;
    let words =
        Vec::from_iter(records.data().ok()?.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it)));
    let ids = BTreeSet::from_iter(functions.iter().map(|it| it.id));
    let found = words
        .windows(3)
        .zip((records.address()..).step_by(8))
        .filter(|(it, _)| ids.contains(&(it[0], it[1])));
    let first = |(it, record): (&[u64], u64)| {
        ((it[0], it[1]), (record.wrapping_add(it[2]).wrapping_sub(counters) / COUNTER_BYTES) as u32)
    };
    Some((counters as usize, found.map(first).collect()))
}

impl Counts {
    pub fn read(profile: &Path) -> Result<Self> {
        let profile = parsed(|| Ok(llvm_profparser::parse(profile)?))
            .context("the test's counts could not be read")?;
        let each = profile
            .records()
            .iter()
            .filter_map(|it| Some(((it.name_hash?, it.hash?), it.counts().to_vec())));
        Ok(Self(each.collect()))
    }

    pub fn add(&mut self, other: Self) {
        for (id, counts) in other.0 {
            let own = self.0.entry(id).or_insert_with(|| vec![0; counts.len()]);
            own.iter_mut().zip(counts).for_each(|(own, other)| *own = own.saturating_add(other));
        }
    }

    pub fn has_run(&self, function: &Function) -> bool {
        self.0.get(&function.id).is_some_and(|counts| counts.iter().any(|&it| it > 0))
    }

    /// How often the region ran. A panic that leaves a function halfway can make the sum negative.
    pub fn of(&self, function: &Function, region: &Region) -> u64 {
        let Some(counts) = self.0.get(&function.id) else { return 0 };
        let share = |&(counter, factor): &Term| {
            counts.get(counter as usize).map_or(0, |&it| i128::from(it) * i128::from(factor))
        };
        region.terms.iter().map(share).sum::<i128>().try_into().unwrap_or(0)
    }
}
