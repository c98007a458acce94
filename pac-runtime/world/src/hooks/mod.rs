//! Stand-ins for the C functions through which a program learns about the world.
//!
//! Each one calls the real function, unless its thread is in a [`World`](crate::World) that has
//! another answer. They are put in place at run time, when a test first needs them. So they add no
//! symbol to a user's binary, and any test can run an experiment with the date.

mod imports;
mod process;
mod random;
mod time;

pub use imports::counters;

use crate::{Clock, Settings, Shared, thread::Thread};
use libc::{c_char, c_int, c_long, c_void, clockid_t, timespec};
use std::ffi::CStr;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

/// `pthread_exit` unwinds through it.
type ThreadStart = extern "C-unwind" fn(*mut c_void) -> *mut c_void;

/// Declares the hooked functions, each with the hook that stands in for it.
macro_rules! hooked {
    ($($module:ident::$name:ident: fn($($input:ty),*) -> $output:ty;)*) => {
        /// The C library's own functions. A hook that called `libc::..` would call itself.
        struct Real {
            $($name: unsafe extern "C" fn($($input),*) -> $output,)*
        }

        impl Real {
            fn find() -> Option<Self> {
                Some(Self {
                    $($name: {
                        let address = next_definition(concat!(stringify!($name), "\0"))?;
                        // SAFETY: this is the C library's function of that name, and the
                        // declaration gives its signature.
                        unsafe {
                            std::mem::transmute::<*mut c_void, unsafe extern "C" fn($($input),*) -> $output>(address)
                        }
                    },)*
                })
            }
        }

        /// The address of the hook for the function of this name.
        fn hook_for(name: &CStr) -> Option<usize> {
            match name.to_str().ok()? {
                $(stringify!($name) => {
                    let hook: unsafe extern "C" fn($($input),*) -> $output = $module::$name;
                    Some(hook as usize)
                })*
                // It makes the system call itself, since an old C library has no such function.
                "getrandom" => Some(random::getrandom as *const () as usize),
                _ => None,
            }
        }
    };
}

hooked! {
    time::clock_gettime: fn(clockid_t, *mut timespec) -> c_int;
    time::clock_nanosleep: fn(clockid_t, c_int, *const timespec, *mut timespec) -> c_int;
    time::nanosleep: fn(*const timespec, *mut timespec) -> c_int;
    time::epoll_wait: fn(c_int, *mut libc::epoll_event, c_int, c_int) -> c_int;
    process::getenv: fn(*const c_char) -> *mut c_char;
    process::getpid: fn() -> libc::pid_t;
    process::pthread_create:
        fn(*mut libc::pthread_t, *const libc::pthread_attr_t, ThreadStart, *mut c_void) -> c_int;
    process::pthread_join: fn(libc::pthread_t, *mut *mut c_void) -> c_int;
    // It is variadic, but Linux on these architectures passes such integers as it does any others.
    self::syscall: fn(c_long, usize, usize, usize, usize, usize, usize) -> c_long;
}

fn next_definition(name: &str) -> Option<*mut c_void> {
    let name = CStr::from_bytes_with_nul(name.as_bytes()).ok()?;
    // SAFETY: `name` ends in a zero.
    let address = unsafe { libc::dlsym(libc::RTLD_NEXT, name.as_ptr()) };
    (!address.is_null()).then_some(address)
}

static REAL: OnceLock<Real> = OnceLock::new();

/// Only hooks call this, and none is in place before `REAL` is set.
fn real() -> &'static Real {
    REAL.get().expect("a hook runs only once the real functions are known")
}

/// Puts the hooks in place, once. `Err` says why they can't be.
pub fn install() -> Result<(), String> {
    static RESULT: OnceLock<Result<(), String>> = OnceLock::new();
    let install = || {
        let real = Real::find().ok_or("the C library is linked statically")?;
        REAL.get_or_init(|| real);
        // SAFETY: each hook has the signature of the function that it replaces, and its contract.
        unsafe { imports::redirect(hook_for) }
            .map_err(|error| format!("the test binary's imports could not be changed: {error}"))?;
        match is_clock_hooked() {
            true => Ok(()),
            false => Err("the test binary does not read the clock through the C library. A sanitizer, a simulator such as madsim, or linking `std` dynamically has that effect".to_owned()),
        }
    };
    RESULT.get_or_init(install).clone()
}

/// Not inlined, so that no import is read before it was redirected.
#[inline(never)]
fn is_clock_hooked() -> bool {
    let settings = Settings { clock: Clock::Simulated, ..Settings::default() };
    let world = Arc::new(Shared { settings, ..Shared::default() });
    Thread::driving(world).enter(|| SystemTime::now() == crate::clock::now())
}

/// `std` waits on a futex through this, and getrandom 0.2 draws through it.
unsafe extern "C" fn syscall(
    number: c_long,
    a: usize,
    b: usize,
    c: usize,
    d: usize,
    e: usize,
    f: usize,
) -> c_long {
    // SAFETY: the caller gives the arguments that this system call takes, and they are passed on
    // with their meanings.
    unsafe {
        let answer = match number {
            libc::SYS_futex => time::futex(a, b as c_int, c, d as *const timespec),
            libc::SYS_getrandom => random::fill(a as *mut u8, b, c as u32),
            _ => None,
        };
        answer.unwrap_or_else(|| (real().syscall)(number, a, b, c, d, e, f))
    }
}
