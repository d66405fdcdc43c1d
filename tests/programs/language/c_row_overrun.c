/* A row index runs past its row of a matrix. */

int main(void)
{
    int grid[3][4] = { { 0 } };
    for (int i = 0; i «<=¦<» 4; i++)
        grid[0][i] = 1; //~ out-of-bounds
    return grid[1][0];
}
