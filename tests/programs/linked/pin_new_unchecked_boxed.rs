//! A future is polled in place and then handed back by value, so it moves after being pinned.
//@ known-miss: missed: `Waker::noop` has no model

use std::{
    future::Future,
    pin::Pin,
    task::{Context, Poll, Waker},
};

pub fn poll_once<F: Future>(mut future: F) -> Result<F::Output, F> {
    let mut cx = Context::from_waker(Waker::noop());
    match unsafe { Pin::new_unchecked(&mut future) }.poll(&mut cx) { //~ use-after-scope|use-after-free
        Poll::Ready(v) => Ok(v),
        Poll::Pending => Err(future),
    }
}
