# Builds and installs the C library; see docs/c.md. Go programs do not need it.
#
#   make
#   make install PREFIX=/usr/local DESTDIR=
#   make wheels   # the Python package, for PyPI; see docs/installing.md

GO ?= go
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
BUILDDIR ?= build
DISTDIR ?= dist
SYSTEM ?= $(shell uname -s)

source := cmd/libdlfft
version := $(shell sed -n 's/.*define DLFFT_VERSION "\(.*\)"/\1/p' $(source)/dlfft.h)
ifeq ($(SYSTEM),Darwin)
linkname := libdlfft.dylib
soname := libdlfft.0.dylib
link := -Wl,-install_name,@rpath/$(soname) '-Wl,-exported_symbol,_dlfft_*'
else
linkname := libdlfft.so
soname := libdlfft.so.0
link := -Wl,-soname,$(soname) '-Wl,--version-script=$(CURDIR)/$(source)/exports.map'
endif
library := $(BUILDDIR)/$(soname)

.PHONY: all install uninstall wheels clean

all: $(library)
	ln -sf $(soname) $(BUILDDIR)/$(linkname)

# With these prerequisites, `sudo make install` after `make` needs no Go.
$(library): Makefile go.mod $(shell find $(source) dlpack fft internal plan simd -type f)
	CGO_ENABLED=1 $(GO) build -buildmode=c-shared -buildvcs=false -trimpath \
		-ldflags="-w -extldflags \"$(link) $(LDFLAGS)\"" -o $@ ./$(source)
	rm -f $(basename $@).h

install: all
	$(if $(filter-out /%,$(firstword $(LIBDIR)) $(firstword $(INCLUDEDIR))),$(error PREFIX, LIBDIR and INCLUDEDIR must be absolute paths))
	install -d "$(DESTDIR)$(LIBDIR)/pkgconfig" "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 $(source)/dlfft.h "$(DESTDIR)$(INCLUDEDIR)"
	install -m 755 $(library) "$(DESTDIR)$(LIBDIR)"
	ln -sf $(soname) "$(DESTDIR)$(LIBDIR)/$(linkname)"
	sed -e 's|@VERSION@|$(version)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' -e '/dir=/s/ /\\ /g' \
		$(source)/dlfft.pc.in >"$(DESTDIR)$(LIBDIR)/pkgconfig/dlfft.pc"
	chmod 644 "$(DESTDIR)$(LIBDIR)/pkgconfig/dlfft.pc"

uninstall:
	rm -f "$(DESTDIR)$(INCLUDEDIR)/dlfft.h" "$(DESTDIR)$(LIBDIR)/$(soname)" \
		"$(DESTDIR)$(LIBDIR)/$(linkname)" "$(DESTDIR)$(LIBDIR)/pkgconfig/dlfft.pc"

wheels:
	python/build_wheels "$(BUILDDIR)/wheel-tools" "$(DISTDIR)"

clean:
	rm -f $(library) $(BUILDDIR)/$(linkname)
