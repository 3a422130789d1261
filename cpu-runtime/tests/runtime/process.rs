//! Life in other people's processes: forks, exit handlers and signals.

use crate::support::*;

/// Long enough that helper threads join in.
fn run_a_large_launch() {
    let kernel = Kernel::new(256, "block_barrier(); draw_ticket(words);");
    assert_eq!(Kernel { blocks: 200, ..kernel }.run(Words::zeroed(1), 0), [200 * 256]);
}

fn run_in_a_fork() {
    // SAFETY: the child runs one closure and leaves without unwinding; the parent waits for it.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::_exit(std::panic::catch_unwind(run_a_large_launch).is_err().into());
        }
        let mut status = -1;
        assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
    }
}

#[test]
fn a_child_that_forks_before_the_first_launch_can_launch() {
    with(&[], || {
        ok!(hipInit(0));
        run_in_a_fork();
        run_a_large_launch();
    });
}

#[test]
fn an_exit_handler_can_compile_and_launch() {
    extern "C" fn handler() {
        run_a_large_launch();
        eprintln!("the handler ran");
    }
    let messages = with(&[], || {
        // SAFETY: the handler is part of the program.
        unsafe { libc::atexit(handler) };
        run_a_large_launch();
    });
    assert!(messages.contains("the handler ran"));
}

#[test]
fn a_host_that_ignores_its_children_can_compile() {
    with(&[], || {
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
        assert!(compile("not C++", &[]).is_err());
        run_a_large_launch();
    });
}
