//! `Borrow`, `ToOwned` and `Cow`.

pub trait Borrow<T: ?Sized> {
    fn borrow(&self) -> &T;
}
pub trait BorrowMut<T: ?Sized>: Borrow<T> {
    fn borrow_mut(&mut self) -> &mut T;
}

impl<T: ?Sized> Borrow<T> for T {
    fn borrow(&self) -> &T {
        self
    }
}

impl<T: ?Sized> Borrow<T> for &T {
    fn borrow(&self) -> &T {
        self
    }
}

impl<T: ?Sized> Borrow<T> for &mut T {
    fn borrow(&self) -> &T {
        self
    }
}

impl<T: ?Sized> BorrowMut<T> for T {
    fn borrow_mut(&mut self) -> &mut T {
        self
    }
}

pub trait ToOwned {
    type Owned: core::borrow::Borrow<Self>;
    fn to_owned(&self) -> Self::Owned;
}

impl<T: Clone> ToOwned for T {
    type Owned = T;
    fn to_owned(&self) -> T {
        self.clone()
    }
}

pub enum Cow<'a, B: ?Sized + real::borrow::ToOwned> {
    Borrowed(&'a B),
    Owned(<B as real::borrow::ToOwned>::Owned),
}

impl<B: ?Sized + real::borrow::ToOwned> Cow<'_, B> {
    pub fn into_owned(self) -> <B as real::borrow::ToOwned>::Owned {
        match self {
            Cow::Borrowed(value) => B::to_owned(value),
            Cow::Owned(value) => value,
        }
    }
}

impl<B: ?Sized + real::borrow::ToOwned> core::ops::Deref for Cow<'_, B> {
    type Target = B;
    fn deref(&self) -> &B {
        match self {
            Cow::Borrowed(value) => value,
            Cow::Owned(value) => core::borrow::Borrow::borrow(value),
        }
    }
}
