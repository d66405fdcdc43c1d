    /// The linker sends C's allocations here, so that they can fail.
    macro_rules! failing {
        ($($wrapper:ident $real:ident($($name:ident: $ty:ty),*);)*) => {$(
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $wrapper($($name: $ty),*) -> *mut u8 {
                unsafe extern "C" {
                    fn $real($($name: $ty),*) -> *mut u8;
                }
                if happens(Fault::NoMemory, 1).is_some() { std::ptr::null_mut() } else { $real($($name),*) }
            }
        )*};
    }

    failing! {
        __wrap_malloc __real_malloc(size: usize);
        __wrap_calloc __real_calloc(count: usize, size: usize);
        __wrap_realloc __real_realloc(block: *mut u8, size: usize);
        __wrap_strdup __real_strdup(text: *const u8);
    }
