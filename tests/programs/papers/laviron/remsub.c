/* Rewrites `a - b` as `a + -b` along any path. The twin negates the wrong operand. */

#include "expr.h"

static void remove_subtractions(struct expr *root)
{
    SHAPECHECK_INVARIANT(is_expr(root)); //~ broken-invariant
    struct expr *expr = root;
    while (expr->op != CONSTANT) {
        if (expr->op == SUBTRACT) {
            expr->as.binary.right = negate(expr->as.binary.«left¦right»);
            expr->op = ADD;
        }
        if (expr->op == NEGATE)
            expr = expr->as.unary.operand;
        else
            expr = __VERIFIER_nondet_int() ? expr->as.binary.left : expr->as.binary.right;
    }
}

int main(void)
{
    struct expr *expr = parse();
    remove_subtractions(expr);
    destroy(expr);
    return 0;
}
