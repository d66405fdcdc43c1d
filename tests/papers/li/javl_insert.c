/* Inserts into an AVL tree. The twin forgets that a rotation can change the root. */

#include "avl.h"

int main(void)
{
    struct node *root = avl_insert(NULL, __VERIFIER_nondet_int());
    while (__VERIFIER_nondet_int())
        «¦root = »avl_insert(root, __VERIFIER_nondet_int()); //~ memory-leak
    destroy(root);
    return 0;
}
