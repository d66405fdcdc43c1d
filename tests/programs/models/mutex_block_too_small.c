/* The block for a mutex has the size of a pointer. */

#include <pthread.h>
#include <stdlib.h>

int main(void)
{
    pthread_mutex_t *lock = calloc(1, sizeof «¦*»lock);
    if (!lock)
        return 1;
    pthread_mutex_lock(lock); //~ out-of-bounds
    pthread_mutex_unlock(lock);
    free(lock);
    return 0;
}
