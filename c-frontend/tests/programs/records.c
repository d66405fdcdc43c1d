/* Layouts, unions, bit-fields and whole-struct values. */
#include <stddef.h>
#include <stdlib.h>

void observe(long long);

struct bits { signed a : 3; unsigned b : 9; _Bool c : 1; int : 0; long long d : 40; unsigned long long e : 33; char f; };
struct __attribute__((packed)) packed { char a; int b; short c : 11; long d; };
struct nested { char tag; union { struct { short x, y; }; unsigned char bytes[4]; }; long double real; struct nested *next; };
struct flexible { short count; long long items[]; };
#pragma pack(push, 2)
struct tight { char a; long long b; };
#pragma pack(pop)
struct link { struct link *next; };
struct owner { int key; struct link link; _Alignas(32) char aligned; };
struct pair { int a[2]; };

#define LAYOUT(T, member) (observe(sizeof(T)), observe(_Alignof(T)), observe(offsetof(T, member)))

static struct pair make(int value) { return (struct pair){ { value, value + 1 } }; }

void test(void)
{
    LAYOUT(struct bits, f); LAYOUT(struct packed, d); LAYOUT(struct nested, next);
    LAYOUT(struct flexible, items); LAYOUT(struct tight, b); LAYOUT(struct owner, aligned);
    observe((size_t)&((struct nested *)0)->y);

    struct bits bits;
    observe(bits.a = 13); observe(bits.b = -1); observe(bits.c = 4); bits.d = -5; bits.e = -1;
    observe(bits.a); observe(bits.b++); observe(bits.b); observe(bits.b - 1); observe(bits.a -= 3);
    observe(bits.c); observe(bits.d); observe(bits.d >>= 1); observe(bits.e); observe(++bits.e);
    struct packed packed = { 1, 2, -3, 4 }, *p = &packed;
    p->c *= 100;
    observe(p->b + p->c + p->d);

    struct nested nested = { .x = 0x1234, .y = -2 };
    for (int i = 0; i < 4; i++) observe(nested.bytes[i]);

    struct flexible *flexible = malloc(offsetof(struct flexible, items[nested.y + 5]));
    if (!flexible) abort();
    flexible->items[2] = 9;
    observe(flexible->items[2]);
    free(flexible);

    struct owner owner = { 42 };
    struct link *link = &owner.link;
    observe(((struct owner *)((char *)link - offsetof(struct owner, link)))->key);

    struct pair one = make(1), two, three;
    three = two = one;
    one = (struct pair){ { one.a[1], one.a[0] } };
    observe(one.a[0] * 10 + one.a[1]); observe(three.a[1]); observe(make(7).a[1]);
    observe((one.a[0] ? two : make(9)).a[0]); observe((two = make(5)).a[1]); observe((0, two).a[0]);
    observe(({ struct pair inner = make(20); inner; }).a[1]);
}
