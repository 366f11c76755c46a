# Builds and installs the C libraries; see docs/c.md and docs/fftw.md. Go programs do not need them.
#
#   make             libdlfft.so, libdlfft.a and libdlfft_fftw3.so, in build/
#   make install     those, the headers, and files for pkg-config and CMake
#   make uninstall
#   make wheels      the Python package, for PyPI; see docs/installing.md
#
# PREFIX, LIBDIR and INCLUDEDIR are absolute paths, and DESTDIR stages an install. The soname is
# libdlfft.so.0, and both forms of libdlfft export only the dlfft_ names. libdlfft_fftw3.so needs
# libdlfft.so in its own folder.
#
# `go build -buildmode=c-shared -o libdlfft.so ./cmd/libdlfft` also gives a working library, with no
# soname and with the Go runtime's symbols visible. Ignore the header that it writes.

GO ?= go
OBJCOPY ?= objcopy
CFLAGS ?= -O2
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
go_sources := Makefile go.mod $(shell find $(source) dlpack fft internal nufft plan simd -type f)
go_build := CGO_ENABLED=1 $(GO) build -buildvcs=false -trimpath

# These two are for Linux only.
archive := $(BUILDDIR)/libdlfft.a
fftw_name := libdlfft_fftw3.so
fftw := $(BUILDDIR)/$(fftw_name).0
linux = $(if $(filter Darwin,$(SYSTEM)),,$(1))

lib := $(DESTDIR)$(LIBDIR)
headers := $(DESTDIR)$(INCLUDEDIR)

# $(call fill,FILE,FOLDER) installs FILE.in under the library's folder. Only pkg-config wants spaces escaped.
fill = sed -e 's|@VERSION@|$(version)|' -e 's|@SONAME@|$(soname)|' -e 's|@LIBDIR@|$(LIBDIR)|' \
	-e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' -e '/dir=/s/ /\\ /g' $(source)/$(1).in >"$(lib)/$(2)/$(1)" && chmod 644 "$(lib)/$(2)/$(1)"

.PHONY: all shared fftw install install-shared install-linux uninstall wheels clean

all: shared $(call linux,fftw $(archive))

shared: $(library)
	ln -sf $(soname) $(BUILDDIR)/$(linkname)

fftw: $(fftw)
	ln -sf $(fftw_name).0 $(BUILDDIR)/$(fftw_name)

# With these prerequisites, `sudo make install` after `make` needs no Go.
$(library): $(go_sources)
	$(go_build) -buildmode=c-shared -ldflags="-w -extldflags \"$(link) $(LDFLAGS)\"" -o $@ ./$(source)
	rm -f $(basename $@).h

# The archive is one object, in which all but dlfft's own names are local. Otherwise its malloc,
# mmap and pthread_create would replace the program's, and Go's names clash with another Go library's.
$(archive): $(go_sources)
	$(go_build) -buildmode=c-archive -tags dlfft_archive -ldflags=-w -o $(BUILDDIR)/parts.a ./$(source)
	$(CC) -r -nostdlib -o $(BUILDDIR)/dlfft.o -Wl,-d,--whole-archive $(BUILDDIR)/parts.a -Wl,--no-whole-archive
	$(OBJCOPY) --strip-debug --wildcard --keep-global-symbol='dlfft_*' --redefine-sym pthread_create=create_for_go \
		--redefine-sym linked_pthread_create=pthread_create $(BUILDDIR)/dlfft.o
	rm -f $@ && $(AR) rcs $@ $(BUILDDIR)/dlfft.o
	rm -f $(BUILDDIR)/parts.a $(BUILDDIR)/parts.h $(BUILDDIR)/dlfft.o

# It opens libdlfft at the first plan, and finds that in its own folder.
$(fftw): Makefile $(source)/dlfft.h $(wildcard $(source)/fftw/*)
	mkdir -p $(BUILDDIR)
	$(CC) -std=c11 -shared -fPIC -I $(source)/fftw $(CPPFLAGS) $(CFLAGS) -o $@ $(source)/fftw/*.c $(LDFLAGS) -ldl -lpthread -lm \
		-Wl,-soname,$(fftw_name).0,--version-script=$(source)/fftw/exports.map,-Bsymbolic-functions '-Wl,-rpath,$$ORIGIN'

install: install-shared $(call linux,install-linux)

install-shared: all
	$(if $(filter-out /%,$(firstword $(LIBDIR)) $(firstword $(INCLUDEDIR))),$(error PREFIX, LIBDIR and INCLUDEDIR must be absolute paths))
	install -d "$(lib)/pkgconfig" "$(lib)/cmake/dlfft" "$(headers)"
	install -m 644 $(source)/dlfft.h $(source)/dlfft_dlpack.h "$(headers)"
	install -m 755 $(library) "$(lib)"
	ln -sf $(soname) "$(lib)/$(linkname)"
	$(call fill,dlfft.pc,pkgconfig)
	$(call fill,dlfft-config.cmake,cmake/dlfft)
	$(call fill,dlfft-config-version.cmake,cmake/dlfft)

# fftw3.h has a folder of its own, so that it never hides FFTW's.
install-linux: install-shared
	install -d "$(headers)/dlfft"
	install -m 644 $(source)/fftw/fftw3.h "$(headers)/dlfft"
	install -m 644 $(archive) "$(lib)"
	install -m 755 $(fftw) "$(lib)"
	ln -sf $(fftw_name).0 "$(lib)/$(fftw_name)"
	$(call fill,dlfft_fftw3.pc,pkgconfig)

uninstall:
	rm -f "$(headers)/dlfft.h" "$(headers)/dlfft_dlpack.h" "$(headers)/dlfft/fftw3.h" \
		"$(lib)/$(soname)" "$(lib)/$(linkname)" "$(lib)/libdlfft.a" "$(lib)/$(fftw_name)" "$(lib)/$(fftw_name).0" \
		"$(lib)/pkgconfig/dlfft.pc" "$(lib)/pkgconfig/dlfft_fftw3.pc" \
		"$(lib)/cmake/dlfft/dlfft-config.cmake" "$(lib)/cmake/dlfft/dlfft-config-version.cmake"
	rmdir "$(headers)/dlfft" "$(lib)/cmake/dlfft" 2>/dev/null || true

wheels:
	python/build_wheels "$(BUILDDIR)/wheel-tools" "$(DISTDIR)"

clean:
	rm -f $(library) $(BUILDDIR)/$(linkname) $(archive) $(fftw) $(BUILDDIR)/$(fftw_name)
