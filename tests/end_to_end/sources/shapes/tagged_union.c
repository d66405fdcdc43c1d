/* A tagged union. The twin has another tag. */

#include <shapecheck.h>
#include <stddef.h>

#include "prelude.h"

struct expr {
    int tag;

    union {
        long value;

        struct {
            struct expr *left, *right;
        } sum;
    } as;
};

// CHECKERS

static struct expr *build(void)
{
    struct expr *expr = or_abort(malloc(sizeof *expr));
    if (any()) {
        expr->tag = 2;
        expr->as.sum.left = build();
        expr->as.sum.right = build();
    } else {
        expr->tag = «3¦1»;
        expr->as.value = any();
    }
    return expr;
}

static void destroy(struct expr *expr)
{
    if (expr->tag == 2) {
        destroy(expr->as.sum.left);
        destroy(expr->as.sum.right);
    }
    free(expr);
}

int main(void)
{
    struct expr *expr = build();
    SHAPECHECK_CHECK(is_expr(expr)); //~ broken-invariant
    destroy(expr);
}
