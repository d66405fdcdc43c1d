/* Inserts into an AVL tree. The twin reads the root of a tree that may be empty. */

#include "avl.h"

int main(void)
{
    struct node *root = NULL;
    while (__VERIFIER_nondet_int())
        root = avl_insert(root, __VERIFIER_nondet_int());
    int balance = «root->balance¦root ? root->balance : 0»; //~ null-deref
    destroy(root);
    return balance;
}
