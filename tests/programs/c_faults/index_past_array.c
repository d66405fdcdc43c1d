/* A loop must stop before the end of its array. */

int main(void)
{
    int a[3];
    for (int i = 0; i «<=¦<» 3; i++)
        a[i] = 0; //~ out-of-bounds
}
