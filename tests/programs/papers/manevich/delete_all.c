/* Deletes every node of a list. The twin frees a node before it reads its link. */

#include "list.h"

static void delete_all(struct node **list)
{
    SHAPECHECK_REQUIRES(is_list(*list));
    SHAPECHECK_ENSURES(*list == NULL);
    while (*list) {
        struct node *node = *list;«
        free(node);¦»
        *list = node->next; //~ use-after-free«¦
        free(node);»
    }
}

int main(void)
{
    struct node *list = any_list(NULL);
    delete_all(&list);
    return 0;
}
