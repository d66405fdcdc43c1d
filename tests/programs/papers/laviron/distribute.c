/* Rewrites `k * (a + b)` as `k * a + k * b` along any path. The twin shares `k` between the two
 * products. */

#include "expr.h"

static void distribute(struct expr *root)
{
    SHAPECHECK_INVARIANT(is_expr(root)); //~ broken-invariant
    struct expr *expr = root;
    while (expr->op != CONSTANT) {
        if (expr->op == NEGATE) {
            expr = expr->as.unary.operand;
            continue;
        }
        struct expr *factor = expr->as.binary.left, *sum = expr->as.binary.right;
        if (expr->op == MULTIPLY && factor->op == CONSTANT && sum->op == ADD) {
            expr->op = ADD;
            expr->as.binary.left = binary(MULTIPLY, factor, sum->as.binary.left);
            sum->op = MULTIPLY;
            sum->as.binary.left = «factor¦constant(factor->as.constant.value)»;
        }
        expr = __VERIFIER_nondet_int() ? expr->as.binary.left : expr->as.binary.right;
    }
}

int main(void)
{
    struct expr *expr = parse();
    distribute(expr);
    destroy(expr);
    return 0;
}
