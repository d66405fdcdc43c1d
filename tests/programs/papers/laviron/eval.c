/* Evaluates in place, with two loops: the inner one finds an operator whose operands are constants,
 * which then becomes one. The twin stores the value over the link that it is about to free. */

#include "expr.h"

static struct expr *find_redex(struct expr *expr)
{
    for (;;) {
        if (expr->op == NEGATE) {
            if (expr->as.unary.operand->op == CONSTANT)
                return expr;
            expr = expr->as.unary.operand;
        } else if (expr->as.binary.left->op != CONSTANT) {
            expr = expr->as.binary.left;
        } else if (expr->as.binary.right->op != CONSTANT) {
            expr = expr->as.binary.right;
        } else {
            return expr;
        }
    }
}

static long eval(struct expr *root)
{
    SHAPECHECK_INVARIANT(is_expr(root));
    SHAPECHECK_ENSURES(root->op == CONSTANT);
    while (root->op != CONSTANT) {
        struct expr *expr = find_redex(root);
        if (expr->op == NEGATE) {
            struct expr *operand = expr->as.unary.operand;
            expr->as.constant.value = -operand->as.constant.value;
            free(«expr->as.unary.operand¦operand»); //~ invalid-free
        } else {
            struct expr *left = expr->as.binary.left, *right = expr->as.binary.right;
            long a = left->as.constant.value, b = right->as.constant.value;
            expr->as.constant.value = expr->op == ADD ? a + b : expr->op == SUBTRACT ? a - b : a * b;
            free(left);
            free(right);
        }
        expr->op = CONSTANT;
    }
    return root->as.constant.value;
}

int main(void)
{
    struct expr *expr = parse();
    long value = eval(expr);
    destroy(expr);
    return value == 0;
}
