//! Stands between a program and whoever started it, passing signals one way and its end the other.

use std::io;
use std::mem::zeroed;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};

use libc::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int, sigset_t};
use rustix::process::{Resource, Rlimit, Signal, set_parent_process_death_signal, setrlimit};

/// Those that users and batch systems send to a job.
const PASSED_ON: [c_int; 9] =
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, libc::SIGURG, libc::SIGXCPU];

// As shells have them.
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;
const FIRST_SIGNAL_STATUS: u8 = 128;

/// Runs `command` to its end. This process must have no other thread, which would get the signals.
pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
    let awaited = set_of(PASSED_ON.into_iter().chain([SIGCHLD]));
    let inherited = change_mask(libc::SIG_BLOCK, &awaited);
    // SAFETY: no handler is installed, and the closure makes only system calls.
    unsafe {
        // A parent may have left it ignored, and then no child could be waited for.
        libc::signal(SIGCHLD, libc::SIG_DFL);
        command.pre_exec(move || {
            change_mask(libc::SIG_SETMASK, &inherited);
            // Nobody can catch this one, so the kernel passes it on.
            Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
        });
    }
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        // SAFETY: it writes one `siginfo_t`. The child has not been reaped, so its id is its own.
        unsafe {
            let mut origin = zeroed::<libc::siginfo_t>();
            let signal = libc::sigwaitinfo(&awaited, &mut origin);
            // The terminal sends its keys' signals to the program too.
            let is_key = matches!(signal, SIGINT | SIGQUIT) && origin.si_code == libc::SI_KERNEL;
            if PASSED_ON.contains(&signal) && !is_key {
                libc::kill(child.id() as libc::pid_t, signal);
            }
        }
    }
}

/// Gives the program's exit code, or dies of the signal that killed it.
pub fn end_alike(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8));
    };
    // Our core would overwrite the program's.
    _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    // SAFETY: no handler is installed.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    change_mask(libc::SIG_UNBLOCK, &set_of([signal]));
    // A container's first process cannot signal itself.
    ExitCode::from(FIRST_SIGNAL_STATUS + signal as u8)
}

pub fn explain_failure_to_start(command: &Command, cause: &io::Error) -> ExitCode {
    let (advice, code) = match cause.kind() {
        io::ErrorKind::NotFound => ("give its path, as in ./program, or put it on PATH", NOT_FOUND),
        _ => ("check that it is a program and that you may execute it", NOT_EXECUTABLE),
    };
    eprintln!("rosehip: cannot run {}: {cause}; {advice}", command.get_program().display());
    code.into()
}

fn set_of(signals: impl IntoIterator<Item = c_int>) -> sigset_t {
    // SAFETY: both calls write only the set.
    unsafe {
        let mut set = zeroed();
        libc::sigemptyset(&mut set);
        signals.into_iter().for_each(|signal| _ = libc::sigaddset(&mut set, signal));
        set
    }
}

/// Gives the mask as it was before.
fn change_mask(how: c_int, signals: &sigset_t) -> sigset_t {
    let mut before = set_of([]);
    // SAFETY: it reads one set and writes another.
    unsafe { libc::sigprocmask(how, signals, &mut before) };
    before
}
