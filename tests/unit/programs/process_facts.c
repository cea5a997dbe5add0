/* Does to itself what servers do, then prints what redial knows of the process. With "setgid" or
 * "restart" it first executes itself again. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shim/process/process.h"

static const char *config_in_constructor;

/* Runs before redial's own. */
__attribute__((constructor(101))) static void ask_early(void)
{
    if (getenv("ASK_EARLY"))
        config_in_constructor = process_variable(VARIABLE_CONFIG);
}

static void overwrite(char **strings)
{
    for (; *strings; strings++)
        memset(*strings, 'x', strlen(*strings));
}

int main(int argc, char **argv)
{
    bool as_setgid = argc > 1 && strcmp(argv[1], "setgid") == 0;
    if (as_setgid && setegid(getgid() + 1) != 0)
        return 77;
    if (as_setgid || (argc > 1 && strcmp(argv[1], "restart") == 0))
        return execl("/proc/self/exe", "disguise", NULL);

    overwrite(argv);
    overwrite(environ);
    if (clearenv() != 0 || chdir("/") != 0)
        return 1;
    printf("name=%s\n", process_name());
    for (enum variable variable = 0; variable < VARIABLE_COUNT; variable++)
        printf("[%s]", process_variable(variable) ? process_variable(variable) : "unset");
    printf("\nearly=%s\n", config_in_constructor ? config_in_constructor : "unset");
    return 0;
}
