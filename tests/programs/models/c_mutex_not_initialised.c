/* A lock from `malloc` holds whatever was there before. */

#include <pthread.h>
#include <stdlib.h>

int main(void)
{
    pthread_mutex_t *lock = malloc(sizeof *lock);
    if (!lock)
        return 1;
    «¦pthread_mutex_init(lock, NULL);»
    pthread_mutex_lock(lock); //~ uninit-read
    pthread_mutex_unlock(lock);
    free(lock);
    return 0;
}
