//! Declares the iterators of the collections.

/// An iterator that lends the items of a list, each as the given expression. More methods may follow.
macro_rules! lending {
    ($name:ident[$($param:ident),*] $stored:ty, $item:ident => $result:ty: $view:expr $(, $($more:tt)*)?) => {
        pub struct $name<'a, $($param),*>(
            pub(crate) $crate::collections::list::Cursor<$stored>,
            pub(crate) core::marker::PhantomData<&'a $stored>,
        );

        impl<'a, $($param),*> $crate::iter::Iterator for $name<'a, $($param),*> {
            type Item = $result;
            fn next(&mut self) -> Option<$result> {
                match self.0.step() { Some($item) => Some($view), None => None }
            }
            fn size_hint(&self) -> (usize, Option<usize>) { $crate::iter::exactly(self.0.left) }
            $($($more)*)?
        }

        impl<$($param),*> $crate::iter::ExactSizeIterator for $name<'_, $($param),*> {}
    };
    (shared $name:ident[$($param:ident),*] $($rest:tt)*) => {
        $crate::collections::views::lending!($name[$($param),*] $($rest)*);

        impl<$($param),*> Clone for $name<'_, $($param),*> {
            fn clone(&self) -> Self { $name(self.0.copy(), core::marker::PhantomData) }
        }
    };
}
pub(crate) use lending;

/// An iterator that owns a list, and gives its items away.
macro_rules! giving {
    (
        $name:ident[$($life:lifetime)?][$($param:ident),*] $list:ty,
        $item:ident => $result:ty: $view:expr $(, $($more:tt)*)?
    ) => {
        pub struct $name<$($life,)? $($param,)* A = $crate::alloc::Global>(
            pub(crate) $list,
            pub(crate) core::marker::PhantomData<$(&$life)? A>,
        );

        impl<$($life,)? $($param),*> $crate::iter::Iterator for $name<$($life,)? $($param),*> {
            type Item = $result;
            fn next(&mut self) -> Option<$result> {
                match self.0.pop() { Some($item) => Some($view), None => None }
            }
            fn size_hint(&self) -> (usize, Option<usize>) { $crate::iter::exactly(self.0.len()) }
            $($($more)*)?
        }

        impl<$($life,)? $($param),*> $crate::iter::ExactSizeIterator
            for $name<$($life,)? $($param),*> {}
    };
}
pub(crate) use giving;

/// The methods of an iterator whose items are in order, so that it need not compare them.
macro_rules! sorted {
    () => {
        fn min(mut self) -> Option<Self::Item> {
            self.next()
        }
        fn max(mut self) -> Option<Self::Item> {
            $crate::iter::DoubleEndedIterator::next_back(&mut self)
        }
    };
}
pub(crate) use sorted;

/// Lets an iterator go backwards, by the given method of what it holds.
macro_rules! reversible {
    ($([$($generics:tt)*] $ty:ty, $method:ident $item:ident => $view:expr;)*) => {$(
        impl<$($generics)*> $crate::iter::DoubleEndedIterator for $ty {
            fn next_back(&mut self) -> Option<<Self as $crate::iter::Iterator>::Item> {
                match self.0.$method() { Some($item) => Some($view), None => None }
            }
        }
    )*};
}
pub(crate) use reversible;

/// Lets `for` take a collection, or a reference to one.
macro_rules! iterable {
    ($([$($generics:tt)*] $ty:ty => $iterator:ty, $this:ident => $body:expr;)*) => {$(
        impl<$($generics)*> $crate::iter::IntoIterator for $ty {
            type Item = <$iterator as $crate::iter::Iterator>::Item;
            type IntoIter = $iterator;
            fn into_iter($this) -> $iterator { $body }
        }
    )*};
}
pub(crate) use iterable;
