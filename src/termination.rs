//! What happens when this process ends before its check does.

/// An abort, as when memory runs out, ends with the status of a check that could not run. Rust has
/// named the cause by then.
///
/// When a CI job or an editor tells this process to end, cargo and the compilers end too. An
/// interrupt from the terminal reaches them all by itself.
#[cfg(unix)]
pub fn watch_signals() {
    use signal_hook::consts::{SIGABRT, SIGTERM};

    let always = std::sync::Arc::new(true.into());
    _ = signal_hook::flag::register_conditional_shutdown(SIGABRT, 2, always);
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGTERM]) else { return };
    _ = std::thread::Builder::new().spawn(move || {
        if signals.forever().next().is_some() {
            kill_descendants();
            _ = signal_hook::low_level::emulate_default_handler(SIGTERM);
        }
    });
}

#[cfg(not(unix))]
pub fn watch_signals() {}

#[cfg(unix)]
fn kill_descendants() {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, Signal, System};

    // Each is stopped before its own children are looked for, so that none starts another unseen.
    let Ok(mut system) = System::new() else { return };
    let mut family = vec![Pid::from_u32(std::process::id())];
    loop {
        let wanted = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let is_new = |it: &&sysinfo::Process| {
            !family.contains(&it.pid()) && it.parent().is_some_and(|it| family.contains(&it))
        };
        let children: Vec<_> = system.processes().values().filter(is_new).collect();
        if children.is_empty() {
            break;
        }
        children.iter().for_each(|child| _ = child.kill_with(Signal::Stop));
        family.extend(children.iter().map(|child| child.pid()));
    }
    // The youngest end first. Once cargo has ended, this process may exit at any moment.
    family[1..].iter().rev().filter_map(|&pid| system.process(pid)).for_each(|it| _ = it.kill());
}
