/* Succeeds if the library that it is given was loaded before it started. */
#include <dlfcn.h>

int main(int argc, char **argv)
{
    return argc != 2 || !dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD);
}
