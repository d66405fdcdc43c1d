/* Moves negations towards the root along any path, through a pointer to the link that holds the
 * current node. The twin reads an operand out of a negation that it has freed. */

#include "expr.h"

/* Frees a negation, and returns its operand. */
static struct expr *strip(struct expr *negation)
{
    «free(negation);¦»
    struct expr *operand = negation->as.unary.operand; //~ use-after-free
    «¦free(negation);»
    return operand;
}

static void move_negations_up(struct expr **root)
{
    SHAPECHECK_INVARIANT(is_expr(*root));
    struct expr **link = root;
    while ((*link)->op != CONSTANT) {
        struct expr *expr = *link;
        if (expr->op == NEGATE) {
            if (expr->as.unary.operand->op == NEGATE)
                *link = strip(strip(expr));
            else
                link = &expr->as.unary.operand;
            continue;
        }
        bool is_negated = false;
        if (expr->as.binary.left->op == NEGATE) {
            /* -a * b is -(a * b), and -a + b is -(a - b). */
            expr->as.binary.left = strip(expr->as.binary.left);
            is_negated = true;
            if (expr->op != MULTIPLY)
                expr->op = expr->op == ADD ? SUBTRACT : ADD;
        }
        if (expr->as.binary.right->op == NEGATE) {
            /* a * -b is -(a * b), and a + -b is a - b. */
            expr->as.binary.right = strip(expr->as.binary.right);
            if (expr->op == MULTIPLY)
                is_negated = !is_negated;
            else
                expr->op = expr->op == ADD ? SUBTRACT : ADD;
        }
        if (is_negated)
            *link = negate(expr);
        link = __VERIFIER_nondet_int() ? &expr->as.binary.left : &expr->as.binary.right;
    }
}

int main(void)
{
    struct expr *expr = parse();
    move_negations_up(&expr);
    destroy(expr);
    return 0;
}
