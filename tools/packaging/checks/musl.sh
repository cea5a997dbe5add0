# shellcheck shell=sh
# The library builds for musl, with every import resolved, and loads in a musl program.
. "$SOURCE/tools/packaging/checks/support.sh"

make_target musl
cat >probe.c <<'SOURCE'
#include <dlfcn.h>
int main(void) { return !dlsym(dlopen(0, RTLD_NOW), "curl_easy_perform"); }
SOURCE
musl-gcc probe.c -o probe
if ./probe; then exit 1; fi
silently env LD_PRELOAD="$BUILD/musl/libredial.so" ./probe
