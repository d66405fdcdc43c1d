// Only the native program has this. It runs each case on all its inputs, and then again for each
// step at which an argument can panic or lie. It prints a line for each run.

mod explore {
    use std::fmt::Write;
    use std::sync::Mutex;

    use super::{CASES, HAS_STARTED, LIES, PANICS, run_plan};

    static LOG: Mutex<String> = Mutex::new(String::new());
    /// For each step, whether it can panic and whether it can lie.
    static STEPS: Mutex<Vec<(bool, bool)>> = Mutex::new(Vec::new());

    pub fn record(name: &[u8], number: u64) {
        write!(LOG.lock().unwrap(), "\t{} {number}", std::str::from_utf8(name).unwrap()).unwrap();
    }

    pub fn step(can_lie: bool) {
        // A second panic would abort.
        STEPS.lock().unwrap().push((!std::thread::panicking(), can_lie));
    }

    fn run(plan: u64, description: &str) -> Vec<(bool, bool)> {
        unsafe { HAS_STARTED = false };
        // A new thread has new thread-locals, as each run of the interpreter does.
        std::thread::spawn(move || run_plan(plan)).join().unwrap();
        let log = std::mem::take(&mut *LOG.lock().unwrap());
        println!("{}\t{plan}\t{}\t{description}{log}", plan as u16, plan >> 40 != 0);
        std::mem::take(&mut STEPS.lock().unwrap())
    }

    pub fn all() {
        // To make a hook's argument, std formats the message.
        std::panic::set_hook(Box::new(|_| {}));
        for (case, &(ranges, is_disturbed)) in (0..).zip(CASES) {
            for mut rest in 0..ranges.iter().map(|&range| range as u64).product() {
                let (mut plan, mut inputs) = (case, String::new());
                for (index, (range, name)) in ranges.into_iter().zip("abcij".chars()).enumerate() {
                    let value = rest % range as u64;
                    rest /= range as u64;
                    plan |= value << (16 + 4 * index);
                    if range > 1 {
                        write!(inputs, "{name} = {value}, ").unwrap();
                    }
                }
                let steps = run(plan, &format!("{inputs}undisturbed"));
                for (step, (can_panic, can_lie)) in (0..).zip(steps).filter(|_| is_disturbed) {
                    for (is_possible, how) in [(can_panic, PANICS), (can_lie, LIES)] {
                        if is_possible {
                            let plan = plan | (how as u64) << 40 | step << 48;
                            run(plan, &format!("{inputs}disturbed at step {step}"));
                        }
                    }
                }
            }
        }
    }
}

fn main() {
    explore::all()
}
