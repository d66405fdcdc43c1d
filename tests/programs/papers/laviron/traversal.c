/* Follows any path from the root to a constant. The twin takes a negation for a binary node. */

#include "expr.h"

static long some_leaf(const struct expr *root)
{
    SHAPECHECK_INVARIANT(is_expr(root));
    const struct expr *expr = root;
    while (expr->op != CONSTANT) { //~ uninit-read
        «¦if (expr->op == NEGATE)
            expr = expr->as.unary.operand;
        else »if (__VERIFIER_nondet_int())
            expr = expr->as.binary.left;
        else
            expr = expr->as.binary.right; //~ uninit-read
    }
    return expr->as.constant.value;
}

int main(void)
{
    struct expr *expr = parse();
    long leaf = some_leaf(expr);
    destroy(expr);
    return leaf == 0;
}
