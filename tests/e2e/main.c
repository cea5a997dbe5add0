#include "tests/support/scenario.h"

/* Criterion's workers write a jump over the start of main(), so it must not be a one-liner: the
 * jump would spill into the next function. */
int main(int argc, char **argv)
{
    scenario_play_if_asked(argc, argv);
    struct criterion_test_set *tests = criterion_initialize();
    bool passed = !criterion_handle_args(argc, argv, true) || criterion_run_all_tests(tests);
    criterion_finalize(tests);
    return !passed;
}
