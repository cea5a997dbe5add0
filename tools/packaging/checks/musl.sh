# shellcheck shell=sh
# The library builds for musl, with every import resolved, and loads in a musl program.
. "$SOURCE/tools/packaging/checks/support.sh"

make_target musl
cat >probe.c <<'SOURCE'
#include <dlfcn.h>
int main(int argc, char **argv) { return !dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD); }
SOURCE
musl-gcc probe.c -o probe
library=$BUILD/musl/libredial.so
if ./probe "$library"; then exit 1; fi
silently env LD_PRELOAD="$library" ./probe "$library"
