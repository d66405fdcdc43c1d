    /// The types that stand for parameters are made of these. Comparisons go by the key.
    pub struct Owning(std::ptr::NonNull<u8>, Last);
    #[derive(Clone, Copy)]
    pub struct Plain(u8);
    #[derive(Clone, Copy)]
    #[repr(C, align(256))]
    pub struct Large(u8, u16);
    #[derive(Clone, Copy)]
    pub struct Empty;
    /// It has no room for a key, so its values are only counted.
    pub struct Token(Last);
    #[derive(Clone)]
    pub struct Wide(Owning, [usize; 2]);
    /// An `S` with the alignment of `A`, and `N` more bytes.
    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct Padded<S, A, const N: usize>(S, std::mem::MaybeUninit<[u8; N]>, [A; 0]);
    pub struct Borrowing<'a>(pub &'a u8);
    pub struct Renewable(std::cell::RefCell<Owning>);
    /// It owns what its methods have lent. With `LENDS_IN_PLACE`, the first few loans lie inside it.
    pub struct Lending(Owning, Mutex<(Vec<Loan>, [[u128; 2]; 4])>);

    macro_rules! keyed {
        ($ty:ty, |$key:ident| $make:expr, |$it:ident| $read:expr) => {
            impl $ty {
                pub fn new($key: u8) -> Self {
                    $make
                }
                pub fn key(&self) -> u8 {
                    let $it = self;
                    $read
                }
            }
        };
    }

    keyed!(Owning, |key| Owning(quietly(|| Box::leak(Box::new(key))).into(), Last), |it| unsafe { *it.0.as_ptr() });
    keyed!(Plain, |key| Plain(key), |it| it.0);
    keyed!(Large, |key| Large(key, 0x5aa5), |it| (require(it.1 == 0x5aa5, "a value is made from bytes"), it.0).1);
    keyed!(Wide, |key| Wide(Owning::new(key), [0; 2]), |it| it.0.key());
    keyed!(Empty, |key| Empty, |it| 0);
    keyed!(Token, |key| (*TOKENS.lock().unwrap().get_or_insert(0) += 1, Token(Last)).1, |it| {
        require(TOKENS.lock().unwrap().is_some(), "a value is made from nothing");
        0
    });
    keyed!(Borrowing<'_>, |key| Borrowing(Box::leak(Box::new(key))), |it| *it.0);
    keyed!(Renewable, |key| Renewable(Owning::new(key).into()), |it| it.0.borrow().key());
    keyed!(Lending, |key| Lending(Owning::new(key), Default::default()), |it| it.0.key());

    macro_rules! padded {
        ($($store:ident)*; $($name:ident $align:literal)*) => {
            $(impl<A, const N: usize> Padded<$store, A, N> {
                pub fn new(key: u8) -> Self {
                    Padded($store::new(key), std::mem::MaybeUninit::uninit(), [])
                }
                pub fn key(&self) -> u8 {
                    self.0.key()
                }
            })*
            $(#[derive(Clone, Copy)]
            #[repr(align($align))]
            pub struct $name;)*
        };
    }

    padded! {
        Owning Plain Empty Token;
        Aligned1 1 Aligned2 2 Aligned4 4 Aligned8 8 Aligned16 16 Aligned32 32 Aligned64 64 Aligned128 128 Aligned256 256
    }

    // It is a `Box` in all but name. Std would abort at `mem::uninitialized` of a real one.
    unsafe impl Send for Owning {}
    unsafe impl Sync for Owning {}

    impl Clone for Owning {
        fn clone(&self) -> Self {
            Owning::new(self.key())
        }
    }

    impl Drop for Owning {
        fn drop(&mut self) {
            inspect(&self.key());
            drop(unsafe { Box::from_raw(self.0.as_ptr()) })
        }
    }

    static TOKENS: Mutex<Option<usize>> = Mutex::new(None);

    impl Clone for Token {
        fn clone(&self) -> Self {
            Token::new(self.key())
        }
    }

    impl Drop for Token {
        fn drop(&mut self) {
            let mut count = TOKENS.lock().unwrap();
            require(count.unwrap_or(0) > 0, "more values are dropped than were made");
            *count = count.map(|it| it - 1);
        }
    }

    /// A last field, whose destructor runs when the others are gone.
    struct Last;

    impl Drop for Last {
        fn drop(&mut self) {
            may_panic()
        }
    }

    impl<'a> Drop for Borrowing<'a> {
        fn drop(&mut self) {
            inspect(&self.key());
            may_panic()
        }
    }

    impl Renewable {
        pub fn renew(&self) {
            self.0.replace(Owning::new(self.key()));
        }
    }

    pub struct Loan(Option<Box<dyn FnOnce()>>);

    /// A story has one thread.
    unsafe impl Send for Loan {}

    impl Drop for Loan {
        fn drop(&mut self) {
            self.0.take().into_iter().for_each(|free| free())
        }
    }

    impl Lending {
        pub fn lend<T: ?Sized + 'static>(&self, value: Box<T>) -> &mut T {
            let (loans, places) = &mut *self.1.lock().unwrap();
            let fits = std::mem::size_of_val::<T>(&value) <= 32 && std::mem::align_of_val::<T>(&value) <= 16;
            if let Some(place) = places.get_mut(loans.len()).filter(|_| LENDS_IN_PLACE && fits) {
                loans.push(Loan(None));
                return unsafe { &mut *relocate(value, place.as_mut_ptr() as *mut u8) };
            }
            let value = Box::into_raw(value);
            loans.push(Loan(Some(Box::new(move || drop(unsafe { Box::from_raw(value) })))));
            unsafe { &mut *value }
        }
    }

    /// One of the other answers, or else the lawful one.
    pub fn perhaps<T: Copy + PartialEq>(lawful: T, all: &[T]) -> T {
        may_panic();
        let others = all.iter().filter(|it| **it != lawful);
        happens(Fault::Lie, others.clone().count()).and_then(|it| others.cloned().nth(it)).unwrap_or(lawful)
    }

    macro_rules! stand_in {
        ($name:ident, Borrowing) => {
            pub struct $name<'a>(Borrowing<'a>);
            stand_in!($name<'_>, $name, Borrowing);
        };
        ($name:ident, $base:ty) => {
            pub struct $name($base);
            stand_in!($name, $name, $base);
        };
        ($ty:ty, $name:ident, $base:ty) => {
            keyed!($ty, |key| $name(<$base>::new(key)), |it| it.0.key());
            impl Inspect for $ty {
                fn read_all(&self) {
                    inspect(&self.key())
                }
            }
        };
    }

    /// Impls that keep their laws, unless a fault is armed.
    macro_rules! lawful {
        (Copy for $ty:ty) => {
            impl Copy for $ty {}
            lawful!(Clone for $ty);
        };
        (Clone for $ty:ty) => {
            impl Clone for $ty {
                fn clone(&self) -> Self {
                    Self::new(perhaps(self.key(), KEYS))
                }
            }
        };
        (Default for $ty:ty) => {
            impl Default for $ty {
                fn default() -> Self {
                    Self::new(0)
                }
            }
        };
        (Eq for $ty:ty) => {
            impl Eq for $ty {}
        };
        (PartialEq<$other:ty> for $ty:ty) => {
            impl PartialEq<$other> for $ty {
                fn eq(&self, other: &$other) -> bool {
                    perhaps(self.key() == other.key(), &[false, true])
                }
            }
        };
        (PartialOrd<$other:ty> for $ty:ty) => {
            impl PartialOrd<$other> for $ty {
                fn partial_cmp(&self, other: &$other) -> Option<std::cmp::Ordering> {
                    let all = [Some(0.cmp(&1)), Some(0.cmp(&0)), Some(1.cmp(&0)), None];
                    perhaps(Some(self.key().cmp(&other.key())), &all)
                }
            }
        };
        (Ord for $ty:ty) => {
            impl Ord for $ty {
                fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                    perhaps(self.key().cmp(&other.key()), &[0.cmp(&1), 0.cmp(&0), 1.cmp(&0)])
                }
            }
        };
        (Hash for $ty:ty) => {
            impl std::hash::Hash for $ty {
                fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                    state.write_u8(perhaps(self.key(), KEYS))
                }
            }
        };
        (Hasher for $ty:ty) => {
            impl std::hash::Hasher for $ty {
                fn write(&mut self, bytes: &[u8]) {
                    inspect(&(self.key(), bytes));
                    may_panic()
                }
                fn finish(&self) -> u64 {
                    perhaps(0, &[0, u64::MAX])
                }
            }
        };
        (BuildHasher<$hasher:ty> for $ty:ty) => {
            impl std::hash::BuildHasher for $ty {
                type Hasher = $hasher;
                fn build_hasher(&self) -> $hasher {
                    may_panic();
                    <$hasher>::new(self.key())
                }
            }
        };
    }
