# Installing and packaging. docs/install.md describes the targets.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib/redial

quoted = '$(subst ','\'',$(1))'
PACKAGING_ENV = BUILD=$(call quoted,$(BUILD)) VERSION=$(VERSION)
INSTALL_ENV = $(PACKAGING_ENV) DESTDIR=$(call quoted,$(DESTDIR)) PREFIX=$(call quoted,$(PREFIX)) \
	LIBDIR=$(call quoted,$(LIBDIR))
PORTS := dist musl aarch64

.PHONY: install uninstall deb deb-needs test-packages $(PORTS)
install: all
	@$(INSTALL_ENV) tools/packaging/install-files install

uninstall:
	@$(INSTALL_ENV) tools/packaging/install-files uninstall

deb: all
	@$(PACKAGING_ENV) tools/packaging/make-deb

# Not a second make, which would race with this one in `make -j install deb`.
ifneq ($(filter deb,$(MAKECMDGOALS)),)
$(CORE_OBJECTS) $(SHIM_OBJECTS) $(TOOL_OBJECTS): | deb-needs
endif
deb-needs:
	@tools/setup/install-missing build man deb

$(PORTS):
	@tools/setup/install-missing build $@ $(if $(filter dist,$@),man)
	+@$(PACKAGING_ENV) MAKE='$(MAKE)' tools/packaging/make-$@

test-packages:
	@tools/setup/install-missing build demo man musl packages
	@$(MAKE) --no-print-directory all $(FAULT_SERVER)
	@$(PACKAGING_ENV) tools/packaging/checks/run $(ONLY)
