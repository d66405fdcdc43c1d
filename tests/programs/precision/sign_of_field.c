/* A proof that needs the sign of a field assumes no overflow, and says so. */

#include "make.h"

struct frame {
    struct frame *below;
    int depth;
};

static int depth(struct frame *frame)
{
    return frame ? frame->depth : 0;
}

int main(void)
{
    struct frame *top = NULL;
    while (any()) {
        struct frame *frame = make(sizeof *frame);
        *frame = (struct frame){ top, depth(top) + 1 };
        top = frame;
    }
    while (depth(top) > «1¦0») {
        struct frame *frame = top;
        top = frame->below;
        free(frame);
    }
}
