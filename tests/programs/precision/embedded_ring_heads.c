/* The heads of rings may be embedded in the blocks of a list. The twin stops before the last
 * item. */

#include "make.h"

struct hook {
    struct hook *next, *prev;
};

struct group {
    struct hook link, items;
};

struct item {
    long value;
    struct hook link;
};

#define ITEM(hook) ((struct item *)((char *)(hook) - sizeof(long)))

static void start(struct hook *head)
{
    head->next = head->prev = head;
}

static void append(struct hook *head, struct hook *hook)
{
    *hook = (struct hook){ head, head->prev };
    head->prev->next = hook;
    head->prev = hook;
}

int main(void)
{
    struct hook groups;
    start(&groups);
    while (any()) {
        struct group *group = make(sizeof *group);
        start(&group->items);
        while (any()) {
            struct item *item = make(sizeof *item);
            item->value = 1;
            append(&group->items, &item->link);
        }
        append(&groups, &group->link);
    }
    for (struct hook *at = groups.next; at != &groups;) {
        struct group *group = (struct group *)at;
        at = at->next;
        for (struct hook *hook = group->items.next; hook != «group->items.prev¦&group->items»;) {
            struct item *item = ITEM(hook);
            hook = hook->next;
            free(item);
        }
        free(group);
    }
}
