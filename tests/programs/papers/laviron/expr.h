/* Arithmetic expressions: a tag, and a union of nested structs in which a number overlaps a link. */

#include "common.h"

enum op { CONSTANT, NEGATE, ADD, SUBTRACT, MULTIPLY };

struct expr {
    enum op op;
    union {
        struct { long value; } constant;
        struct { struct expr *operand; } unary;
        struct { struct expr *left, *right; } binary;
    } as;
};

static bool is_expr(const struct expr *expr)
{
    if (!expr)
        return false;
    switch (expr->op) {
    case CONSTANT:
        return true;
    case NEGATE:
        return is_expr(expr->as.unary.operand);
    case ADD:
    case SUBTRACT:
    case MULTIPLY:
        return is_expr(expr->as.binary.left) && is_expr(expr->as.binary.right);
    }
    return false;
}

static struct expr *constant(long value)
{
    struct expr *expr = xmalloc(sizeof *expr);
    expr->op = CONSTANT;
    expr->as.constant.value = value;
    return expr;
}

static struct expr *negate(struct expr *operand)
{
    struct expr *expr = xmalloc(sizeof *expr);
    expr->op = NEGATE;
    expr->as.unary.operand = operand;
    return expr;
}

static struct expr *binary(enum op op, struct expr *left, struct expr *right)
{
    struct expr *expr = xmalloc(sizeof *expr);
    expr->op = op;
    expr->as.binary.left = left;
    expr->as.binary.right = right;
    return expr;
}

/* Reads any expression, in prefix form. */
static struct expr *parse(void)
{
    int token = __VERIFIER_nondet_int();
    if (token == NEGATE)
        return negate(parse());
    if (token != ADD && token != SUBTRACT && token != MULTIPLY)
        return constant(token);
    struct expr *left = parse();
    return binary(token, left, parse());
}

static void destroy(struct expr *expr)
{
    if (expr->op == NEGATE) {
        destroy(expr->as.unary.operand);
    } else if (expr->op != CONSTANT) {
        destroy(expr->as.binary.left);
        destroy(expr->as.binary.right);
    }
    free(expr);
}
