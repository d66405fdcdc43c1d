//! A ring of links embedded in the middle of their owners, as kernels keep them. The twin frees a
//! task that is still on the ring.
//@ contracts

use std::mem::offset_of;
use std::ptr;

struct ListHead {
    next: *mut ListHead,
    prev: *mut ListHead,
}

const UNLINKED: ListHead = ListHead { next: ptr::null_mut(), prev: ptr::null_mut() };

#[repr(C)]
struct Task {
    priority: i32,
    link: ListHead,
}

unsafe fn task_of(link: *mut ListHead) -> *mut Task {
    unsafe { link.byte_sub(offset_of!(Task, link)).cast() }
}

unsafe fn is_ring(link: *mut ListHead, prev: *mut ListHead, head: *mut ListHead) -> bool {
    unsafe { (*link).prev == prev && (link == head || is_ring((*link).next, link, head)) }
}

unsafe fn unlink(link: *mut ListHead) {
    unsafe {
        let ListHead { next, prev } = link.replace(UNLINKED);
        (*prev).next = next;
        (*next).prev = prev;
    }
}

pub struct RunQueue {
    head: *mut ListHead,
}

impl RunQueue {
    pub fn new() -> RunQueue {
        let head = Box::into_raw(Box::new(UNLINKED));
        unsafe { *head = ListHead { next: head, prev: head } };
        RunQueue { head }
    }

    pub fn spawn(&mut self, priority: i32) {
        shapecheck::ensures!(is_ring((*self.head).next, self.head, self.head));
        unsafe {
            let link = ListHead { next: self.head, prev: (*self.head).prev };
            let task = Box::into_raw(Box::new(Task { priority, link }));
            let link = &raw mut (*task).link;
            (*(*link).prev).next = link;
            (*self.head).prev = link;
        }
    }

    pub fn cancel_below(&mut self, priority: i32) {
        shapecheck::ensures!(is_ring((*self.head).next, self.head, self.head)); //~ broken-invariant
        unsafe {
            let mut link = (*self.head).next;
            while link != self.head {
                let (task, next) = (task_of(link), (*link).next);
                if (*task).priority < priority {
                    «¦unlink(link);»
                    drop(Box::from_raw(task));
                }
                link = next;
            }
        }
    }
}

impl Drop for RunQueue {
    fn drop(&mut self) {
        unsafe {
            while (*self.head).prev != self.head {
                let link = (*self.head).prev;
                unlink(link);
                drop(Box::from_raw(task_of(link)));
            }
            drop(Box::from_raw(self.head));
        }
    }
}
