//! Changes which function the running program calls for a name that it imports.
//!
//! A program calls each function of a shared library through a slot in its global offset table,
//! which the loader fills in. The program's relocations say which slot is for which name. See
//! `man 5 elf`.

use libc::{Elf64_Phdr, Elf64_Sym, c_int, c_void};
use std::ffi::CStr;
use std::io;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};

/// Tags of the dynamic section.
const DT_NULL: usize = 0;
const DT_PLTRELSZ: usize = 2;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;
/// The types of relocation that fill a slot with a function's address: `GLOB_DAT` and `JUMP_SLOT`.
const SLOT_TYPES: [usize; 2] = if cfg!(target_arch = "x86_64") { [6, 7] } else { [1025, 1026] };

/// An `Elf64_Rela`.
#[repr(C)]
struct Relocation {
    offset: usize,
    /// The symbol's number in the upper half, and the type in the lower.
    info: usize,
    addend: isize,
}

/// The program itself, as it is loaded.
struct Program {
    base: usize,
    segments: &'static [Elf64_Phdr],
}

impl Program {
    fn running() -> Self {
        unsafe extern "C" fn take_first(
            info: *mut libc::dl_phdr_info,
            _: usize,
            program: *mut c_void,
        ) -> c_int {
            // SAFETY: the loader gives a valid `info`. The first is the program's, whose headers
            // stay mapped for good. `program` is the one that `running` passes.
            unsafe {
                let segments =
                    std::slice::from_raw_parts((*info).dlpi_phdr, (*info).dlpi_phnum.into());
                *program.cast() = Program { base: (*info).dlpi_addr as usize, segments };
            }
            1
        }

        let mut program = Self { base: 0, segments: &[] };
        // SAFETY: the callback writes only to `program`, and only during this call.
        unsafe { libc::dl_iterate_phdr(Some(take_first), (&raw mut program).cast()) };
        program
    }

    /// Where the segment of this type lies in memory.
    fn segment(&self, kind: u32) -> Option<std::ops::Range<usize>> {
        let segment = self.segments.iter().find(|segment| segment.p_type == kind)?;
        let start = self.base + segment.p_vaddr as usize;
        Some(start..start + segment.p_memsz as usize)
    }

    /// The value of an entry of the dynamic section.
    fn entry(&self, tag: usize) -> Option<usize> {
        let section = self.segment(libc::PT_DYNAMIC)?;
        let count = section.len() / size_of::<[usize; 2]>();
        // SAFETY: the section is mapped, and is a list of tags and values.
        let entries =
            unsafe { std::slice::from_raw_parts(section.start as *const [usize; 2], count) };
        entries
            .iter()
            .take_while(|entry| entry[0] != DT_NULL)
            .find(|it| it[0] == tag)
            .map(|it| it[1])
    }

    /// An entry that is an address. The loader has added the base to it, unless the section is read-only.
    fn address(&self, tag: usize) -> Option<usize> {
        self.entry(tag).map(|value| if value < self.base { self.base + value } else { value })
    }

    /// Each imported name, with the address of its slot.
    fn slots(&self) -> Option<Vec<(&'static CStr, usize)>> {
        let (names, symbols) = (self.address(DT_STRTAB)?, self.address(DT_SYMTAB)?);
        let mut slots = Vec::new();
        for (table, size) in [(DT_RELA, DT_RELASZ), (DT_JMPREL, DT_PLTRELSZ)] {
            let Some((table, size)) = self.address(table).zip(self.entry(size)) else { continue };
            let count = size / size_of::<Relocation>();
            // SAFETY: the loader has read this table, at this address and of this size.
            let relocations =
                unsafe { std::slice::from_raw_parts(table as *const Relocation, count) };
            for it in relocations.iter().filter(|it| SLOT_TYPES.contains(&(it.info & 0xffff_ffff)))
            {
                // SAFETY: such a relocation has the number of a symbol, and a symbol has the place
                // of its name, which ends in a zero. The loader has followed both.
                let name = unsafe {
                    let symbol = &*(symbols as *const Elf64_Sym).add(it.info >> 32);
                    CStr::from_ptr((names + symbol.st_name as usize) as *const _)
                };
                slots.push((name, self.base + it.offset));
            }
        }
        Some(slots)
    }

    /// Sets the protection of the pages that the loader made read-only once it had filled the slots.
    fn protect_slots(&self, protection: c_int) -> io::Result<()> {
        let Some(segment) = self.segment(libc::PT_GNU_RELRO) else { return Ok(()) };
        // SAFETY: this call takes no pointers.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let [start, end] = [segment.start, segment.end].map(|address| address / page * page);
        // SAFETY: these are the pages that the loader protected, rounded as it rounds them. They
        // stay readable throughout, and nothing else writes to them.
        match unsafe { libc::mprotect(start as *mut c_void, end - start, protection) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

/// The `count` coverage counters that the program's file has at `address`. `Err` if no such memory is there.
pub fn counters(address: usize, count: usize) -> Result<&'static [AtomicU64], String> {
    let Program { base, segments } = Program::running();
    let end = address.saturating_add(count.saturating_mul(size_of::<AtomicU64>()));
    let holds = |it: &Elf64_Phdr| {
        let is_data = it.p_type == libc::PT_LOAD && it.p_flags & libc::PF_W != 0;
        is_data && it.p_vaddr as usize <= address && end <= (it.p_vaddr + it.p_memsz) as usize
    };
    if !segments.iter().any(holds) || !address.is_multiple_of(align_of::<AtomicU64>()) {
        return Err("the running program is not the one that was instrumented".to_owned());
    }
    // SAFETY: the words are aligned, and lie in the program's own data, which stays mapped for good. They
    // are only ever loaded from, and any bits are a valid count.
    Ok(unsafe { std::slice::from_raw_parts((base + address) as *const AtomicU64, count) })
}

/// From now on, the program calls `replacement(name)` in place of each import that has one.
///
/// # Safety
/// A replacement must be the address of a function that is safe to call wherever the import is.
pub unsafe fn redirect(replacement: fn(&CStr) -> Option<usize>) -> io::Result<()> {
    let program = Program::running();
    let slots = program.slots().ok_or_else(|| io::Error::other("it has none"))?;
    program.protect_slots(libc::PROT_READ | libc::PROT_WRITE)?;
    for (name, slot) in slots {
        if let Some(function) = replacement(name) {
            // SAFETY: a slot is an aligned word, and is writable now. The store is atomic, so a
            // thread that calls through it meanwhile gets the old function or the new one.
            unsafe { AtomicUsize::from_ptr(slot as *mut usize) }.store(function, SeqCst);
        }
    }
    program.protect_slots(libc::PROT_READ)
}
