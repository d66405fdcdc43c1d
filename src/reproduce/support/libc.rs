    std::thread_local!(static ANSWERED: std::cell::RefCell<Option<Answered>> = std::cell::RefCell::new(None));

    /// The wrappers that have been called, and the blocks that they have made.
    #[derive(Default)]
    struct Answered(Vec<&'static str>, Vec<usize>);

    /// While one lives, the wrappers answer for the C library on this thread.
    pub struct Answers;

    pub fn answer_for_libc() -> Answers {
        ANSWERED.with(|it| *it.borrow_mut() = Some(Answered::default()));
        Answers
    }

    impl Drop for Answers {
        fn drop(&mut self) {
            ANSWERED.with(|it| *it.borrow_mut() = None)
        }
    }

    /// How often the wrapper has been called before, if it is to answer.
    pub fn calls_of(wrapper: &'static str) -> Option<usize> {
        let count = |answered: &mut Answered| {
            answered.0.push(wrapper);
            answered.0.iter().filter(|it| **it == wrapper).count() - 1
        };
        ANSWERED.try_with(|it| it.borrow_mut().as_mut().map(count)).ok()?
    }

    /// The linker sends a function's calls to its wrapper. An answer of `None` passes the call on.
    macro_rules! answers {
        ($wrapper:ident, $real:ident, $args:ident: $($answer:block)*) => {
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $wrapper(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> usize {
                unsafe extern "C" {
                    fn $real(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> usize;
                }
                let answers: &[fn([usize; 6]) -> Option<usize>] = &[$(|$args| $answer),*];
                let answer = calls_of(stringify!($wrapper)).and_then(|count| answers.get(count));
                answer.and_then(|it| it([a, b, c, d, e, f])).unwrap_or_else(|| $real(a, b, c, d, e, f))
            }
        };
    }

    unsafe extern "C" {
        #[link_name = "malloc"]
        fn c_block(size: usize) -> *mut u8;
        fn __errno_location() -> *mut i32;
    }

    pub fn make_block(number: usize, size: usize) {
        ANSWERED.with(|it| {
            let mut answered = it.borrow_mut();
            let blocks = &mut answered.as_mut().unwrap().1;
            blocks.resize(blocks.len().max(number + 1), 0);
            blocks[number] = unsafe { c_block(size) } as usize;
        })
    }

    pub fn block(number: usize) -> usize {
        ANSWERED.with(|it| it.borrow().as_ref().unwrap().1[number])
    }

    pub fn put<T>(address: usize, value: T) {
        unsafe { (address as *mut T).write_unaligned(value) }
    }

    /// To `EIO`, which no caller takes for a reason to try again.
    pub fn set_errno() {
        unsafe { *__errno_location() = 5 }
    }
