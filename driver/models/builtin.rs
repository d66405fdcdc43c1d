//! The operations that the driver lowers itself, by name. Their bodies are never read.

macro_rules! builtins {
    ($($(#[$doc:meta])* fn $name:ident[$($generics:tt)*]($($ty:ty),*) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        pub const fn $name<$($generics)*>($(_: $ty),*) $(-> $result)? {
            loop {}
        }
    )*};
}

builtins! {
    fn size_of[T]() -> usize;
    fn align_of[T]() -> usize;
    fn size_of_val[T: ?Sized](*const T) -> usize;
    fn align_of_val[T: ?Sized](*const T) -> usize;
    /// The same two as the user's code gets them. A proof knows that they would differ for another type argument.
    fn measured_size[T: ?Sized](*const T) -> usize;
    fn measured_alignment[T: ?Sized](*const T) -> usize;
    /// Such a number, for the type argument at hand.
    fn unmeasured[](usize) -> usize;
    /// The first number, which is a multiple of whatever the second is one of.
    fn measured_like[](usize, usize) -> usize;
    fn needs_drop[T: ?Sized]() -> bool;
    /// What the user's code is told of that.
    fn admits_destructor[T: ?Sized]() -> bool;
    /// Whether every value of the type holds one of a type parameter.
    fn holds_parameter[T]() -> bool;
    /// Whether some value of the type does, outside any union.
    fn has_parameter[T]() -> bool;
    fn is_eq[T: ?Sized]() -> bool;
    fn has_trusted_length[T]() -> bool;
    fn has_random_access[T]() -> bool;
    /// Whether an impl of `FusedIterator` is known.
    fn is_fused[T]() -> bool;
    /// Whether it has no size, and a destructor of a parameter that some type holds without mentioning it.
    fn is_hidden_token[T: ?Sized]() -> bool;
    fn same_type[A: ?Sized, B: ?Sized]() -> bool;
    /// Whether it holds a `dyn` or a function pointer that borrows. All such parts count as one type.
    fn is_blurred[T: ?Sized]() -> bool;
    /// A number that no other type has, unless both are blurred.
    fn type_number[T: ?Sized]() -> u32;
    /// The same, but stand-ins that have the same model count as one.
    fn shape_number[T: ?Sized]() -> u32;
    /// 1 for a type parameter, 2 for a type that mentions one, and 0 for any other.
    fn parameter_use[T: ?Sized]() -> u8;
    /// Takes a variant and a field.
    fn offset_of[T](u32, u32) -> usize;
    fn discriminant[T](*const T) -> isize;
    /// The length of a slice or a string.
    fn length[T: ?Sized](*const T) -> usize;
    /// The second word of a wide pointer, and 0 for a thin one.
    fn metadata[T: ?Sized](*const T) -> usize;
    /// A pointer to a slice, or to a type that ends in one.
    fn with_length[T: ?Sized](*const u8, usize) -> *mut T;

    /// Reads a value, which must be initialised.
    fn read[T](*const T) -> T;
    /// The same, where the value is probably moved.
    fn read_out[T](*const T) -> T;
    /// Reads a byte of a text, which is probably only copied.
    fn pass_on[](*const u8) -> u8;
    /// Says that so many values have probably been moved out.
    fn vacate[T](*const T, usize);
    /// For a proof, turns a pointer into a byte that names the same block, or back.
    fn label[T, U](T) -> U;
    /// Whether one of two types, by their numbers, is a stand-in that another case replaces with the other, or
    /// with one like it.
    fn is_tried_as[](u32, u32) -> bool;
    /// Moves an element out of its array.
    fn take[T](*const T) -> T;
    /// Reads bytes as they are.
    fn read_bytes[T](*const T) -> T;
    fn write[T](*mut T, T);
    fn copy[T](*const T, *mut T, usize);
    /// The same, where elements probably move along their array.
    fn shift[T](*const T, *mut T, usize);
    /// After a copy, faults if its two ranges overlap.
    fn require_apart[T](*const T, *mut T, usize);
    fn fill[T](*mut T, u8, usize);
    /// Faults as making a reference would.
    fn touch[T: ?Sized](*const T);
    /// For proofs alone. The second says whether the bytes are known to be UTF-8.
    fn assume_text[](&[u8]);
    fn is_text[](&[u8]) -> bool;
    /// The same, but no proof starts to follow text for its sake.
    fn is_followed_text[](&[u8]) -> bool;
    fn require_aligned[T: ?Sized](*const T);
    /// These fault unless so many elements after the pointer, or before it, lie in its block.
    fn require_ahead[T, N](*const T, N);
    fn require_behind[T, N](*const T, N);
    /// Moves a pointer by a number of bytes, which wraps.
    fn offset[T: ?Sized](*const T, usize) -> *mut T;
    /// A pointer to that address, with the provenance and the metadata of the first.
    fn with_address[T: ?Sized](*const T, usize) -> *mut T;
    /// The address in a pointer of any kind.
    fn address[P](P) -> *const u8;
    /// These two do what `as` does in a user's code.
    fn expose[](*const u8) -> usize;
    fn without_provenance[T](usize) -> *mut T;
    fn with_exposed_provenance[T](usize) -> *mut T;
    /// Notes that memory of the type may hold any bytes from now on.
    fn pun[T: ?Sized]();
    /// Whether that is so anywhere in the program.
    fn is_punned[T: ?Sized]() -> bool;
    fn uninit[T]() -> T;
    fn forget[T](T);
    fn drop_in_place[T: ?Sized](*mut T);
    /// The same bytes as another type, unchecked.
    fn reinterpret[A, B](A) -> B;
    /// The same bytes as another type, of which they must be a valid value.
    fn assume_valid[A, B](A) -> B;

    /// These take a size and an alignment, and never fail.
    fn allocate[](usize, usize) -> *mut u8;
    fn allocate_zeroed[](usize, usize) -> *mut u8;
    fn free[](*mut u8, usize, usize);
    fn allocate_custom[](usize, usize) -> *mut u8;
    fn free_custom[](*mut u8, usize, usize);
    /// For a block that never counts as a leak.
    fn allocate_lent[](usize, usize) -> *mut u8;
    fn free_lent[](*mut u8, usize, usize);
    fn disown[T: ?Sized](*const T);
    fn excuse_leaks[]();

    /// These take the first block of a list, whose blocks each begin with their link.
    fn list_length[T](*mut T) -> usize;
    /// For a proof, any of the blocks, or null. For a run, null.
    fn list_pick[T](*mut T) -> *mut T;
    /// 1 if the second block is in the list, and else 0.
    fn list_holds[T](*mut T, *mut T) -> usize;

    /// Either answer. `true` is a failure, `again` goes round a loop, `either` has no bias.
    fn fails[]() -> bool;
    fn allocation_fails[]() -> bool;
    fn again[]() -> bool;
    fn either[]() -> bool;
    /// False in a run and true in a proof, whose branch must cover all that the other does.
    fn is_proof[]() -> bool;
    /// Any value that safe code could make.
    fn any[T]() -> T;
    /// Reads all that safe code could reach from the value.
    fn observe[T: ?Sized](&T);
    /// An integer that is not modelled.
    fn unknown[T]() -> T;
    fn approximate[]();
    fn assumption[](&'static str);
    /// Adds a line to the story of a run.
    fn narrate[](&'static str);
    /// Tells the story of a run that the types with these numbers are one type.
    fn identify[](u32, u32);
    fn assume[](bool);
    /// Faults with `invalid-value` and the message, unless the condition holds.
    fn require[](bool, &'static str);
    /// The same, with `out-of-bounds`.
    fn require_in_bounds[](bool, &'static str);
    fn require_owned[](bool, &'static str);
    fn unsupported[](&'static str) -> !;
    fn panic[]() -> !;
    fn halt[]() -> !;
    /// Calls the function on the pointer, and says whether it unwound.
    fn unwinds[T](fn(*mut T), *mut T) -> bool;

    fn is_signed[T]() -> bool;
    fn min_value[T]() -> T;
    fn max_value[T]() -> T;
    /// As `as` does.
    fn cast[A, B](A) -> B;
    fn eq[T](T, T) -> bool;
    fn lt[T](T, T) -> bool;
    fn le[T](T, T) -> bool;
    /// Arithmetic wraps.
    fn add[T](T, T) -> T;
    fn sub[T](T, T) -> T;
    fn mul[T](T, T) -> T;
    fn div[T](T, T) -> T;
    fn rem[T](T, T) -> T;
    fn and[T](T, T) -> T;
    fn or[T](T, T) -> T;
    fn xor[T](T, T) -> T;
    fn shl[T](T, u32) -> T;
    fn shr[T](T, u32) -> T;
    fn not[T](T) -> T;
    fn add_overflows[T](T, T) -> bool;
    fn sub_overflows[T](T, T) -> bool;
    fn mul_overflows[T](T, T) -> bool;
    fn count_ones[T](T) -> T;
    fn leading_zeros[T](T) -> T;
    fn trailing_zeros[T](T) -> T;
    fn swap_bytes[T](T) -> T;
}
