    use std::cmp::Ordering;
    use std::fmt;
    use std::hash::{BuildHasher, Hash, Hasher};
    use std::marker::PhantomData;
    use std::ops::Deref;

    /// These stand for type parameters. Comparisons go by the key.
    pub struct Owning(Box<u8>);
    #[derive(Copy)]
    pub struct Plain(u8);
    #[derive(Copy)]
    #[repr(align(256))]
    pub struct Large(u8);
    #[derive(Copy)]
    pub struct Empty;

    impl Drop for Owning {
        fn drop(&mut self) {
            may_panic()
        }
    }

    impl Deref for Owning {
        type Target = u8;
        fn deref(&self) -> &u8 {
            &self.0
        }
    }

    fn may_panic() {
        if happens(Fault::Panic, 1).is_some() {
            std::panic::panic_any(Fault::Panic)
        }
    }

    /// One of the other answers, or else the lawful one.
    fn perhaps<T: Copy + PartialEq>(lawful: T, all: &[T]) -> T {
        may_panic();
        let others = all.iter().filter(|it| **it != lawful);
        happens(Fault::Lie, others.clone().count()).and_then(|it| others.cloned().nth(it)).unwrap_or(lawful)
    }

    macro_rules! stand_in {
        ($name:ident, |$key:ident| $make:expr, |$this:ident| $read:expr) => {
            impl $name {
                pub fn new($key: u8) -> $name {
                    $make
                }
                fn key(&self) -> u8 {
                    let $this = self;
                    $read
                }
            }
            impl Clone for $name {
                fn clone(&self) -> $name {
                    $name::new(perhaps(self.key(), KEYS))
                }
            }
            impl Eq for $name {}
            impl PartialEq for $name {
                fn eq(&self, other: &$name) -> bool {
                    perhaps(self.key() == other.key(), &[false, true])
                }
            }
            impl PartialOrd for $name {
                fn partial_cmp(&self, other: &$name) -> Option<Ordering> {
                    let all = [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None];
                    perhaps(Some(self.key().cmp(&other.key())), &all)
                }
            }
            impl Ord for $name {
                fn cmp(&self, other: &$name) -> Ordering {
                    perhaps(self.key().cmp(&other.key()), &[Ordering::Less, Ordering::Equal, Ordering::Greater])
                }
            }
            impl Hash for $name {
                fn hash<H: Hasher>(&self, state: &mut H) {
                    state.write_u8(perhaps(self.key(), KEYS))
                }
            }
            impl Hasher for $name {
                fn write(&mut self, bytes: &[u8]) {
                    inspect(&(self.key(), bytes));
                    may_panic()
                }
                fn finish(&self) -> u64 {
                    perhaps(0, &[0, u64::MAX])
                }
            }
            impl BuildHasher for $name {
                type Hasher = Owning;
                fn build_hasher(&self) -> Owning {
                    self.key();
                    reply()
                }
            }
            impl Default for $name {
                fn default() -> $name {
                    reply()
                }
            }
            impl fmt::Debug for $name {
                fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                    write!(out, "{}", self.key())
                }
            }
            impl fmt::Display for $name {
                fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                    write!(out, "{}", self.key())
                }
            }
            impl Answer for $name {
                fn make() -> $name {
                    $name::new(answer())
                }
            }
        };
    }

    stand_in!(Owning, |key| Owning(Box::new(key)), |this| *this.0);
    stand_in!(Plain, |key| Plain(key), |this| this.0);
    stand_in!(Large, |key| Large(key), |this| this.0);
    stand_in!(Empty, |key| Empty, |this| 0);

    /// What the call that is running has left to choose, and what each later one chooses.
    static ANSWERS: Mutex<(&[u128], &[&[u128]])> = Mutex::new((&[], &[]));

    /// Gives the choices of each of the next calls of closures and iterators.
    pub fn answers(calls: &'static [&'static [u128]]) {
        *ANSWERS.lock().unwrap() = (&[], calls);
    }

    fn next_call() {
        let mut all = ANSWERS.lock().unwrap();
        *all = all.1.split_first().map_or((&[][..], &[][..]), |(first, rest)| (*first, rest));
    }

    pub fn reply<T: Answer>() -> T {
        next_call();
        may_panic();
        answer()
    }

    pub fn answer<T: Answer>() -> T {
        T::make()
    }

    pub trait Answer {
        fn make() -> Self;
    }

    impl Answer for u128 {
        fn make() -> u128 {
            let mut all = ANSWERS.lock().unwrap();
            let Some((first, rest)) = all.0.split_first() else { return 0 };
            all.0 = rest;
            *first
        }
    }

    macro_rules! answers {
        ($([$($parameter:ident),*] $ty:ty => $value:expr;)*) => {$(
            impl<$($parameter: Answer),*> Answer for $ty {
                fn make() -> Self {
                    $value
                }
            }
        )*};
        ($($ty:ident)*) => { answers! { $([] $ty => answer::<u128>() as $ty;)* } };
    }

    answers!(u8 u16 u32 u64 usize i8 i16 i32 i64 i128 isize);
    answers! {
        [] () => ();
        [] bool => answer::<u128>() != 0;
        [] Ordering => answer::<u8>().cmp(&1);
        [T] &'static T => Box::leak(Box::new(answer()));
        [T] Option<T> => if answer() { Some(answer()) } else { None };
        [T, E] Result<T, E> => if answer() { Err(answer()) } else { Ok(answer()) };
        [A] (A,) => (answer(),);
        [A, B] (A, B) => (answer(), answer());
    }

    pub struct Items<T>(PhantomData<T>);
    pub struct Iterable<T>(PhantomData<T>);

    impl<T> Items<T> {
        pub fn new() -> Items<T> {
            Items(PhantomData)
        }
    }
    impl<T> Iterable<T> {
        pub fn new() -> Iterable<T> {
            Iterable(PhantomData)
        }
    }
    impl<T: Answer> Iterator for Items<T> {
        type Item = T;
        fn next(&mut self) -> Option<T> {
            reply()
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            reply()
        }
    }
    impl<T: Answer> IntoIterator for Iterable<T> {
        type Item = T;
        type IntoIter = Items<T>;
        fn into_iter(self) -> Items<T> {
            reply::<()>();
            Items::new()
        }
    }
