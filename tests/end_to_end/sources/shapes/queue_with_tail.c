/* A queue with a tail. The twin's jobs are not ready. */

#include <shapecheck.h>
#include <stddef.h>

#include "prelude.h"

struct job {
    struct job *next;
    int ready;
};

// CHECKERS

int main(void)
{
    struct job *head = NULL, *tail = NULL;
    while (any()) {
        struct job *job = or_abort(malloc(sizeof *job));
        *job = (struct job){ NULL, «0¦1» };
        if (tail)
            tail->next = job;
        else
            head = job;
        tail = job;
    }
    SHAPECHECK_CHECK(is_job(head)); //~ broken-invariant
    SHAPECHECK_CHECK(is_job_up_to(head, tail));
    while (head != tail) {
        struct job *next = head->next;
        free(head);
        head = next;
    }
    free(tail);
}
