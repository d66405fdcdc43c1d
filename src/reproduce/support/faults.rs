    use std::sync::Mutex;

    /// Something that safe code may do to the code under test.
    #[derive(Clone, Copy, PartialEq)]
    pub enum Fault {
        /// A destructor, a trait method or a closure panics.
        Panic,
        /// A comparison, a hash or a clone gives an unlawful answer.
        Lie,
        /// An allocation fails.
        NoMemory,
        /// A formatter's writer gives an error.
        FailedWrite,
        /// A destructor, a trait method or a closure runs the code that `meanwhile` was given.
        CallBack,
    }

    struct State {
        /// For each fault that is armed, in order: at which chance it happens, and with which answer.
        plan: Vec<usize>,
        fired: Vec<bool>,
        /// Each with its place in the plan, and the chances that it has let pass.
        pending: Vec<(Fault, usize, usize)>,
        /// The key of each callback that has been called.
        calls: Vec<usize>,
    }

    static STATE: Mutex<State> = Mutex::new(State { plan: Vec::new(), fired: Vec::new(), pending: Vec::new(), calls: Vec::new() });

    const MOST_RUNS: usize = 20_000;

    /// Until `disarm`, the faults happen one after the other.
    pub fn arm(faults: &[Fault]) {
        let mut state = STATE.lock().unwrap();
        for &fault in faults {
            let place = state.fired.len();
            state.fired.push(false);
            state.pending.push((fault, place, 0));
        }
    }

    pub fn disarm() {
        STATE.lock().unwrap().pending.clear();
    }

    /// Whether the fault happens here, and if so which of `answers` it gives.
    pub fn happens(fault: Fault, answers: usize) -> Option<usize> {
        let mut state = STATE.try_lock().ok()?;
        let (kind, place, passed) = *state.pending.first()?;
        if kind != fault || std::thread::panicking() {
            return None;
        }
        let choice = state.plan.get(place).cloned().unwrap_or(0);
        if choice >= passed + answers {
            state.pending[0].2 += answers;
            return None;
        }
        state.pending.remove(0);
        state.fired[place] = true;
        if ISOLATED {
            eprintln!("fired {}.", place);
        }
        Some(choice - passed)
    }

    /// No fault happens in this code.
    pub fn quietly<T, F: FnOnce() -> T>(code: F) -> T {
        let _state = STATE.try_lock();
        code()
    }

    pub fn panic() -> ! {
        std::panic::panic_any(Fault::Panic)
    }

    pub fn may_panic() {
        may_call_back();
        happens(Fault::Panic, 1).into_iter().for_each(|_| panic())
    }

    /// How often the callback with this key has been called before.
    pub fn turn(key: usize) -> usize {
        may_call_back();
        let mut state = STATE.lock().unwrap();
        state.calls.push(key);
        state.calls.iter().filter(|it| **it == key).count() - 1
    }

    std::thread_local!(static HOOK: std::cell::Cell<Option<*mut dyn FnMut()>> = std::cell::Cell::new(None));

    /// Lets the story's types and closures run `hook` during `call`, as if they held its borrows.
    pub fn meanwhile<T, H: FnMut(usize), F: FnOnce() -> T>(mut hook: H, call: F) -> T {
        struct Guard(Option<*mut dyn FnMut()>);
        impl Drop for Guard {
            fn drop(&mut self) {
                HOOK.with(|it| it.set(self.0))
            }
        }
        let mut turns = 0..;
        let hook: &mut dyn FnMut() = &mut || hook(turns.next().unwrap());
        let _guard = Guard(HOOK.with(|it| it.replace(Some(unsafe { std::mem::transmute(hook) }))));
        call()
    }

    pub fn may_call_back() {
        let Some(hook) = HOOK.with(|it| it.take()) else { return };
        while happens(Fault::CallBack, 1).is_some() {
            unsafe { (*hook)() }
        }
        HOOK.with(|it| it.set(Some(hook)))
    }

    /// For a fault that no sanitizer sees. A panic would fail no test.
    pub fn require(holds: bool, fault: &str) {
        if !holds {
            let _ = std::io::Write::write_fmt(&mut std::io::stderr(), std::format_args!("unsound: {}\n", fault));
            std::process::abort()
        }
    }

    /// Runs the code, and goes on if it panics.
    pub fn caught<F: FnOnce()>(code: F) {
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(code));
    }

    /// Runs the story once for each moment at which its faults can happen, since the real library
    /// need not make the calls that its model does. A panic is safe, so it fails no test.
    pub fn explore(story: fn()) {
        // An abort must still say why.
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |info| {
            if !info.payload().is::<Fault>() {
                usual(info)
            }
        }));
        if let Ok(plan) = std::env::var("SHAPECHECK_PLAN") {
            run_here(story, plan.split_whitespace().map(|it| it.parse().unwrap()).collect());
            return;
        }
        let mut plan = Vec::new();
        for _ in 0..MOST_RUNS {
            let fired = if ISOLATED { run_apart(&plan) } else { run_here(story, plan.clone()) };
            let Some(last) = fired.iter().rposition(|&it| it) else { return };
            plan.resize(last + 1, 0);
            plan[last] += 1;
        }
    }

    fn run_here(story: fn(), plan: Vec<usize>) -> Vec<bool> {
        *STATE.lock().unwrap() = State { plan, fired: Vec::new(), pending: Vec::new(), calls: Vec::new() };
        caught(story);
        disarm();
        STATE.lock().unwrap().fired.clone()
    }

    /// It is right to abort when memory runs out, so such a run needs a process of its own.
    fn run_apart(plan: &[usize]) -> Vec<bool> {
        let output = std::process::Command::new(std::env::current_exe().unwrap())
            .args(&[std::thread::current().name().unwrap_or(""), "--nocapture"])
            .env("SHAPECHECK_PLAN", plan.iter().map(|it| format!("{} ", it)).collect::<String>())
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() || text.contains("memory allocation of"), "{}", text);
        (0..16).map(|place| text.contains(&format!("fired {}.", place))).collect()
    }
