    /// That this compiles is the fault.
    pub fn is_sent<T: ?Sized + Send>() {
        require(false, "what is not thread-safe can be sent to another thread")
    }

    pub fn is_shared<T: ?Sized + Sync>() {
        require(false, "what is not thread-safe can be shared with another thread")
    }

    #[derive(Clone, Copy)]
    pub struct NotSend(u8, std::marker::PhantomData<std::sync::MutexGuard<'static, u8>>);
    #[derive(Clone, Copy)]
    pub struct NotSync(u8, std::marker::PhantomData<std::cell::Cell<u8>>);

    keyed!(NotSend, |key| NotSend(key, std::marker::PhantomData), |it| it.0);
    keyed!(NotSync, |key| NotSync(key, std::marker::PhantomData), |it| it.0);
