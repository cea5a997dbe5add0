# make test-versions                  the end-to-end tests against other builds of libcurl
# make test-versions VERSIONS=7.61.1  against one; ONLY and TEST_FLAGS work as for test-e2e
# "gnutls" is the system's GnuTLS flavour. The others come from conda-forge, once, into BUILD.

VERSIONS ?= 7.61.1 7.68.0 7.79.1 8.7.1 8.16.0 newest gnutls

.PHONY: test-versions
test-versions: e2e-programs
	@tests/versions/run '$(abspath $(BUILD))' '$(VERSIONS)' $(CRITERION_FLAGS)
