/* Contracts that `cargo shapecheck` proves.
 *
 * A condition usually calls a checker: a plain function that reads memory and says whether it has
 * some shape. The compiler type-checks conditions, but no build runs them.
 *
 *     struct node *reverse(struct node *list)
 *     {
 *         SHAPECHECK_REQUIRES(is_list(list));
 *         SHAPECHECK_ENSURES_RESULT(struct node *result, is_list(result));
 *         ...
 *     }
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */

#ifndef SHAPECHECK_H
#define SHAPECHECK_H

/* A precondition: it must hold at each call. Put it at the top of the function. */
#define SHAPECHECK_REQUIRES(condition) \
    SHAPECHECK_NOW_("the precondition `" #condition "`", condition)

/* A postcondition: it must hold whenever the function returns. Put it at the top of the function.
 * Variables keep the values that they have here, and what they point to is read after the return. */
#define SHAPECHECK_ENSURES(condition) \
    SHAPECHECK_ON_RETURN_("the postcondition `" #condition "`", condition)

/* A postcondition on the returned value, which `declaration` names: `struct node *result`. */
#define SHAPECHECK_ENSURES_RESULT(declaration, condition) \
    SHAPECHECK_ON_RESULT_("the postcondition `" #condition "`", declaration, condition)

/* An assertion: it must hold whenever a run gets here. */
#define SHAPECHECK_CHECK(condition) SHAPECHECK_NOW_("the assertion `" #condition "`", condition)

/* An invariant that the function keeps: both a precondition and a postcondition. */
#define SHAPECHECK_INVARIANT(condition)                          \
    (SHAPECHECK_NOW_("the invariant `" #condition "`", condition), \
     SHAPECHECK_ON_RETURN_("the invariant `" #condition "`", condition))

/* Gives contracts to a function of the same translation unit without editing it. The function's
 * parameters follow, then a block of contracts:
 *
 *     SHAPECHECK_CONTRACT(reverse)(struct node *list)
 *     {
 *         SHAPECHECK_REQUIRES(is_list(list));
 *     }
 */
#ifdef __GNUC__
#define SHAPECHECK_CONTRACT(function) \
    __attribute__((__unused__)) static void shapecheck_contract_of_##function
#else
#define SHAPECHECK_CONTRACT(function) static void shapecheck_contract_of_##function
#endif

#ifdef __SHAPECHECK__

void __shapecheck_now(const char *subject, int condition);
void __shapecheck_on_return(const char *subject, int condition);
void __shapecheck_on_result(const char *subject, int condition);

#define SHAPECHECK_NOW_(subject, condition) __shapecheck_now(subject, !!(condition))
#define SHAPECHECK_ON_RETURN_(subject, condition) __shapecheck_on_return(subject, !!(condition))
#define SHAPECHECK_ON_RESULT_(subject, declaration, condition) \
    do {                                                       \
        declaration;                                           \
        __shapecheck_on_result(subject, !!(condition));        \
    } while (0)

#else

/* Unlike `sizeof`, a branch that is never taken counts as a use of the checkers that it calls. */
#define SHAPECHECK_NOW_(subject, condition) ((void)(0 && (condition)))
#define SHAPECHECK_ON_RETURN_(subject, condition) ((void)(0 && (condition)))
#define SHAPECHECK_ON_RESULT_(subject, declaration, condition) \
    do {                                                       \
        if (0) {                                               \
            declaration;                                       \
            (void)!(condition);                                \
        }                                                      \
    } while (0)

#endif

#endif
